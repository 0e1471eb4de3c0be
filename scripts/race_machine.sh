#!/usr/bin/env bash
# race_machine.sh FOLDER writes machine.md and machine.json there: what waiting costs, checked against plain C, and
# the library and the simulation held against that. It takes about two minutes on two idle cores, and needs jq.
set -euo pipefail
root=$(dirname "$(dirname "$(readlink -f "$0")")")
folder=$(realpath "${1:?usage: $0 FOLDER}")
cd "$root"
cargo build --release --locked --quiet
cargo bench --locked --quiet --no-run --bench simulation
PATH=$(realpath "${CARGO_TARGET_DIR:-target}")/release:$PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cc -O2 -pthread tests/programs/machine_loops.c -o "$scratch/loops"

(cd "$folder" && croupier machine --json machine.json >"$scratch/screen")
read -r first second < <(jq -r '.cells[0].cpus | join(" ")' "$folder/machine.json")
race=(croupier bench --threads 2 --load 0 --work 0 --trials 11 --trial-time 10ms --pin)
ours=(--workloads "barrier,fork-join,channel,stream,request" --backends "adaptive,futex,croupier")
# A virtual machine's cores move within seconds, so each ratio comes from runs that are next to each other.
for turn in {1..9}; do
    "$scratch/loops" "$first" "$second" >"$scratch/c"
    croupier machine --cpu-list "$first,$second" --trials 6 --trial-time 8ms --json "$scratch/machine" &>/dev/null
    "${race[@]}" "${ours[@]}" --cpu-list "$first,$second" --json "$scratch/two" &>/dev/null
    "${race[@]}" "${ours[@]}" --cpu-list "$first" --json "$scratch/one" &>/dev/null
    cargo bench --locked --quiet --bench simulation -- --machine "$scratch/machine" "$scratch/two" >"$scratch/simulated"
    (cd "$scratch" && jq -s --rawfile c c --rawfile simulated simulated \
        '{machine: .[0], two: .[1], one: .[2], $c, $simulated}' machine two one >"turn-$turn")
done

figures() {
    jq -r -L scripts --slurp "include \"figures\"; $1" "$scratch"/turn-*
}

cat >"$folder/machine.md" <<END
# The floor, and how far the library is from it

\`scripts/race_machine.sh\` generates this page. This is the output of \`croupier machine\` ([the record](machine.json)):

\`\`\`text
$(fold -s -w 81 "$scratch/screen" | sed 's/ *$//')
\`\`\`

The tables come from nine turns, each of plain C loops, a short \`machine\`, and a pinned race of two idle threads.
Each figure is the median of the turns, and a ratio is taken within a turn.

## The library, as multiples of the floor

On two cores the floor is a cache line's round trip, and on one core that of a yield. In a barrier and a circle of channels,
both threads send at once, so a round could take half of that. A stream needs no answer, and moves many messages at a time.
The races' times include their checks, which move further lines.

$(figures over_the_floor)

## The simulation against a real race

It takes its costs from that turn's \`machine\` record. The range includes turns in which the cores moved between that and the race.

$(figures simulation_errors)

## Against plain C

[These loops](../tests/programs/machine_loops.c) use glibc's condition variable and \`pthread_kill\`.

$(figures against_c)
END
