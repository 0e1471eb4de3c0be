#!/usr/bin/env bash
# Prints results/structures.md: whether each queue and map is right, lock-free and fast, and how often `stress` errs.
# It takes about 20 minutes, the first five on an idle machine, and needs jq.
set -euo pipefail
root=$(dirname "$(dirname "$(readlink -f "$0")")")
cd "$root"
cargo build --release --locked --quiet --example faulty_structures
planted=$(realpath "${CARGO_TARGET_DIR:-target}")/release/examples/faulty_structures
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

peers() { scripts/compare_peers.sh "$@"; }
version() { cargo pkgid --manifest-path scripts/peers/Cargo.toml "$1" | sed 's/.*@//'; }

# A backend that gives a wrong result makes the status 1, which is a result here.
peers bench --workloads queue,map --threads 2,8 --trial-time 50ms --json "$scratch/race" >&2 || true
peers freeze --workloads queue,map --backends all --json "$scratch/freezes" >&2 || true
jq -r '.cells[] | "\(.backend) \(.workload)"' "$scratch/freezes" | while read -r backend workload; do
    peers stress --backends "$backend" --workloads "$workload" | sed -n 2p || true
done | jq -Rn '[inputs | capture("(?<key>.*?): (no fault in (?<count>\\S+)|FAILED.*busy: (?<fault>.*))")
    | .value = if .count then "no fault in \(.count)" else "**no**: \(.fault | ltrimstr("not linearizable: "))" end] | from_entries' >"$scratch/stress"

answers() {
    jq -r -L scripts --slurpfile freezes "$scratch/freezes" --slurpfile stress "$scratch/stress" \
        "include \"figures\"; three_answers(\"$1\"; \$freezes[0]; \$stress[0])" "$scratch/race"
}

# found RUNS BACKEND prints how many default runs of `stress` call it not linearizable, or otherwise faulty.
found() {
    for _ in $(seq "$1"); do "$planted" stress queue,map,counter --backends "$2" || true; done | grep -c FAILED || true
}

cat <<EOF
# Queues and maps

From \`scripts/race_structures.sh\`, on $(jq -r '.host | "\(.cpus | length) cores of \(.cpu), Linux \(.kernel)"' "$scratch/race"). [The manual](../docs/structures.md) has the method.
"Linearizable" is from one default \`stress\`, with the operations that it checked, and "lock-free" from one default \`freeze\`.
Times are nanoseconds a round over all threads, as geometric means of 20 paired trials of 50 ms. "Busy" is beside 2 busy threads.

The versions are Rust $(rustc --version | cut -d ' ' -f 2)$(for crate in crossbeam-queue crossbeam-epoch concurrent-queue scc dashmap papaya crossbeam-skiplist; do printf ', %s %s' $crate "$(version $crate)"; done).

## Queues

A round is a push and a pop, with a capacity of 1,024.

$(answers queue)

## Maps

A round is one operation, on 10,000 uniform keys.

$(answers map)

## What the harness costs

This is the CPU time of one operation on \`empty\`, with 2 idle threads.

$(jq -r -L scripts 'include "figures"; .cells[] | select(.role == "floor") | (if .reads then 1 else 2 end) as $operations
    | "- \(.workload)\(if .reads then ", \(.reads * 100)% reads" else "" end): \(.cpu_ns_per_round / $operations | digits) ns"' "$scratch/race")

## How often \`stress\` errs

These are default runs on [\`faulty_structures\`](../examples/faulty_structures/main.rs).

| planted fault | found, of 20 |
| --- | --- |
EOF
for backend in aba peek-then-pop publishes-early two-consumers overtakes false-empty false-full \
    check-then-insert get-then-remove lost-in-resize stale-read false-absent false-present racy; do
    echo "| \`$backend\` | $(found 20 $backend) |"
done
printf '\n| sound structure | accused, of 20 |\n| --- | --- |\n'
for backend in crossbeam seg-queue michael-scott one-consumer lanes vyukov dashmap papaya slots atomic; do
    echo "| \`$backend\` | $(found 20 $backend) |"
done
