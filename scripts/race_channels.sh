#!/usr/bin/env bash
# race_channels.sh FOLDER races and freezes the channels with many ends, and writes channels.md and its
# records there. It takes about a quarter of an hour on an idle machine, and needs jq.
set -euo pipefail
root=$(dirname "$(dirname "$(readlink -f "$0")")")
cd "${1:?usage: $0 FOLDER}"

race() {
    "$root/scripts/compare_peers.sh" --workloads fan-in,mpmc,request "$@" >/dev/null
}
race --threads 2,4,8 --capacity 1,64,4096 --trial-time 50ms --json channels.json
race --threads 4 --capacity 0,unbounded --trial-time 40ms --json channels-other.json
race --threads 4 --rate 1e3,1e4,1e5 --trial-time 100ms --json channels-rates.json
"$root/scripts/compare_peers.sh" freeze fan-in,mpmc --backends croupier,std,crossbeam,flume,kanal,crossfire --json channels-freeze.json >/dev/null

figures() {
    jq -r -L "$root/scripts" "include \"figures\"; $1" "$2"
}
version() {
    cargo pkgid --manifest-path "$root/scripts/peers/Cargo.toml" "$1" | sed 's/.*@//'
}

cat >channels.md <<EOF
# Channels with many ends

\`scripts/race_channels.sh\` generates this page, here on $(figures host channels.json).
Each figure comes from 20 paired trials, with unpinned threads. \`croupier report\` shows the records in full, with intervals.
The contenders are the std of Rust $(rustc --version | cut -d ' ' -f 2), crossbeam-channel $(version crossbeam-channel), flume $(version flume), kanal $(version kanal) and crossfire $(version crossfire).
std takes part where one thread receives. With 2 threads, \`fan-in\` and \`mpmc\` are the same race, so they show how far a cell varies.

## At full speed

Times are µs a round, as geometric means of trials of 50 ms ([the record](channels.json)).
$(figures tally channels.json)

$(figures 'against_the_best("mpmc")' channels.json)

With no room, and with no bound, in trials of 40 ms ([the record](channels-other.json)).
$(figures tally channels-other.json)

$(figures 'against_the_best("mpmc")' channels-other.json)

## At a set rate

The p99 latency in µs, from when a message was due, as the geometric mean of trials of 100 ms ([the record](channels-rates.json)).
It includes the sender's wake from its timer. The capacity is 1,024.
$(figures tally channels-rates.json)

$(figures 'against_the_best("mpmc")' channels-rates.json)

CPU time in the same trials, in µs a message:

$(figures cpu_times channels-rates.json)

## With a frozen thread

The freezes in which another thread's \`try_send\`, \`try_recv\` or timeout did not return ([the record](channels-freeze.json)).

$(figures blocks channels-freeze.json)
EOF
