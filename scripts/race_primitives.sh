#!/usr/bin/env bash
# race_primitives.sh FOLDER races the channels, thread pools, loops and locks, and writes primitives.md and its
# three records there. It takes about twelve minutes on an idle machine, and needs jq and libomp-dev.
set -euo pipefail
root=$(dirname "$(dirname "$(readlink -f "$0")")")
cd "${1:?usage: $0 FOLDER}"

race() {
    "$root/scripts/compare_peers.sh" --workloads channel,stream,fork-join,lock --trial-time 100ms "$@" >/dev/null
}
race --pin --json primitives-pinned.json
race --json primitives.json
"$root/scripts/compare_peers.sh" --workloads loop --threads 2,4 --trial-time 80ms --json loops.json >/dev/null

figures() {
    jq -r -L "$root/scripts" "include \"figures\"; $1" "$2"
}
version() {
    cargo pkgid --manifest-path "$root/scripts/peers/Cargo.toml" "$1" | sed 's/.*@//'
}
# shellcheck disable=SC2016 # The backticks are Markdown.
both() {
    printf 'With `--pin`:\n\n%s\n\nUnpinned:\n\n%s' "$(figures "$1" primitives-pinned.json)" "$(figures "$1" primitives.json)"
}

cat >primitives.md <<EOF
# Channels, thread pools, loops and locks

\`scripts/race_primitives.sh\` generates this page, here on $(figures host primitives.json).
Times are µs a round, as geometric means of 20 paired trials of 100 ms. \`croupier report\` shows the
[pinned](primitives-pinned.json) and [unpinned](primitives.json) records in full, with intervals and latencies.
[The backends' page](../docs/backends.md) says how each contender is called.

The contenders are the std of Rust $(rustc --version | cut -d ' ' -f 2), crossbeam-channel $(version crossbeam-channel), flume $(version flume), kanal $(version kanal),
rayon $(version rayon), parking_lot $(version parking_lot), $(getconf GNU_LIBC_VERSION), the libgomp of GCC $(gcc -dumpfullversion) and the libomp of LLVM $(dpkg-query -W -f '${Version}' libomp-dev | grep -oP '^(\d+:)?\K[\d.]+').

## Channels

$(both 'against_the_best("channel")')

## Fork-join

$(both 'against_the_best("fork-join")')

## Loops

These are unpinned, in trials of 80 ms ([the record](loops.json)). An item takes about 10 ns. Of lopsided ones, the last tenth have 78% of the work.

$(figures 'against_the_best("loop")' loops.json)

## Locks

Each cell has the time, then the fairness and the longest wait. croupier ships no mutex.

$(both locks)
EOF
