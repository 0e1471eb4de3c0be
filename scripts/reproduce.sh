#!/usr/bin/env bash
# Regenerates results/: the records, the page, the chart and the summary. It takes about two hours,
# during which the machine should be idle, and needs jq, and what the scripts that it calls need.
set -euo pipefail
root=$(dirname "$(dirname "$(readlink -f "$0")")")
cd "$root"
command -v jq >/dev/null || { echo "jq is missing: sudo apt-get install jq" >&2 && exit 1; }

# Everything is built first, so that nothing compiles during a measurement.
cargo build --release --locked
cargo bench --locked --no-run --bench bots --bench lanes --bench recovery --bench shapes --bench simulation
scripts/compare_peers.sh --help >/dev/null
scripts/with_quota.sh 1 true
PATH=$(realpath "${CARGO_TARGET_DIR:-target}")/release:$PATH

scratch=$(mktemp -d)
hogs=()
trap '((${#hogs[@]} == 0)) || kill "${hogs[@]}"; [[ ! -d $scratch ]] || echo "what was measured is in $scratch" >&2' EXIT
cc -O2 tests/programs/sigwait_loop.c -o "$scratch/sigwait-loop"
mkdir "$scratch/results"
# This needs the most tools, so a missing one shows at once.
scripts/race_programs.sh >"$scratch/results/programs.md"
scripts/race_machine.sh "$scratch/results"
scripts/race_primitives.sh "$scratch/results"
scripts/race_channels.sh "$scratch/results"
bench=(cargo bench --locked --quiet --bench)
"${bench[@]}" recovery >"$scratch/recovery"
"${bench[@]}" bots >"$scratch/bots"
"${bench[@]}" lanes >"$scratch/lanes"
"${bench[@]}" simulation >"$scratch/simulation"
"${bench[@]}" shapes -- --trial-time 100ms >"$scratch/idle"
"${bench[@]}" shapes -- --busy --trials 40 --trial-time 80ms >"$scratch/busy"
scripts/with_quota.sh 1 "${bench[@]}" shapes -- --trial-time 80ms >"$scratch/quota"
"${bench[@]}" shapes -- --std SCHED_FIFO "a new barrier" >"$scratch/std"
cd "$scratch/results"

paired=(--backends "pthread,adaptive,ring" --trials 20 --trial-time 200ms)
croupier bench ship --backends std,pthread,futex,adaptive,ring --json bench.json
croupier bench rwlock --json rwlock.json
croupier bench "${paired[@]}" --workloads ship --load 2 --pin --json ship-pinned.json
croupier bench --backends pthread,adaptive --trials 20 --trial-time 100ms --threads 2,8 --load 0,2 \
    --work 1us,10us,100us,1ms --json work.json
for _ in 1 2; do
    sh -c 'while :; do :; done' &
    hogs+=($!)
done
croupier bench "${paired[@]}" --workloads ship --threads 7 --load 0 --json ship-beside-processes.json
kill "${hogs[@]}"
hogs=()

"$root/scripts/compare_peers.sh" --json peers.json
"$root/scripts/compare_peers.sh" --load 2 --pin --json peers-pinned.json
"$root/scripts/compare_peers.sh" --threads 4 --load 0 --cpu-list 0 --json peers-one-core.json

croupier storm --json storm.json
million=(storm --queued --bursts 1 --burst-size 1M)
for run in 1 2 3; do
    croupier "${million[@]}" --json "storm-million-$run.json"
    PATH=$scratch:$PATH croupier "${million[@]}" --json "storm-bare-$run.json" -- sigwait-loop
done

croupier duo-tournament --seed 1 --json duo.json
croupier duo-tournament --seed 1 --pairs --json duo-pairs.json
for threads in 1 2; do
    croupier duo-tournament eager eager eager eager --seed 1 --rounds 10M --threads $threads --json "duo-speed-$threads.json"
done

croupier report peers.json bench.json work.json peers-pinned.json peers-one-core.json ship-pinned.json \
    ship-beside-processes.json rwlock.json storm.json duo.json duo-pairs.json --html report.html --markdown tables.md >/dev/null
# The first chart of the peers' page: time per round against threads, idle.
croupier report peers.json --html - | awk '/^<svg/ { charts++ } charts == 1 && !done { print } /^<\/svg>/ { done = 1 }' >chart.svg

figures() {
    local program=$1
    shift
    jq -r -L "$root/scripts" "include \"figures\"; $program" "$@"
}

# extremes NAME FILE gives a table's worst speed, and its most CPU time where it is under 1.1x as fast.
extremes() {
    awk -F ' *[|] *' -v name="$1" 'NR > 2 && $5 ~ /x$/ {
        cells++; logs += log($5 + 0); shape = " (" $2 ", " $3 " threads)"
        if (!least || $5 + 0 < least + 0) least = $5 shape
        if ($5 + 0 < 1.1 && $7 + 0 > most + 0) most = $7 shape
    } END { printf "| %s | %d | %.2fx | %s | %s |\n", name, cells, exp(logs / cells), least, most }' "../$2"
}

cat >shapes.md <<EOF
# Real programs' shapes

\`croupier::Barrier\` against a rival, from \`cargo bench --bench shapes\` on [this host](README.md). Speed and CPU time
are ours over the rival's, as geometric means of paired trials. Each trial has new threads and new barriers, so
what it takes to learn a shape is part of it.

## Idle

20 trials of 100 ms.

$(cat ../idle)

## Beside a busy thread on each core

40 trials of 80 ms.

$(cat ../busy)

## Under a quota of one core

20 trials of 80 ms, through \`scripts/with_quota.sh\`.

$(cat ../quota)

## Against std's barrier

20 trials of 50 ms, idle.

$(cat ../std)
EOF

cat >README.md <<EOF
# Results

\`scripts/reproduce.sh\` generates this folder. Each record holds the command that made it, and
[report.html](report.html) and [tables.md](tables.md) show them in full, with intervals.

$(figures '.host | "**The host has \(.cpus | length) \(if .virtualised then "shared virtual " else "" end)cores**: \(.cpu), \(.arch) Linux \(.kernel)."' bench.json)
So nothing here measures more threads than that running at once, and with them contention among many
cores, several sockets or cache domains, or hyperthreads. Other kernels, schedulers and architectures are
unmeasured too. Each table is a run of its own, and times drift between runs on a shared machine, so read the ratios
within a row. Beside busy threads even those vary severalfold with where unpinned threads land.

Speeds are geometric means of 20 paired trials of 200 ms, except where the default plan is named.
[The method](../docs/measuring.md) has the rest. Channels, thread pools, loops and locks are in [primitives.md](primitives.md),
channels with many ends in [channels.md](channels.md), reader-writer locks in [tables.md](tables.md), and queues and maps in [structures.md](structures.md).
[machine.md](machine.md) has what the hardware allows, how far the library is from that, and the simulation's error.

## Against the system's barriers

![Time per round against thread count, on an idle machine](chart.svg)

The peers are the \`pthread_barrier\` of $(getconf GNU_LIBC_VERSION), the std of Rust $(rustc --version | cut -d ' ' -f 2),
the libstdc++ and libgomp of GCC $(gcc -dumpfullversion), the libomp of LLVM $(dpkg-query -W -f '${Version}' libomp-dev | grep -oP '^(\d+:)?\K[\d.]+'),
and \`hurdles\` $(cargo pkgid --manifest-path "$root/scripts/peers/Cargo.toml" hurdles | sed 's/.*@//'). A speed near 1x may be a tie; the verdicts in [tables.md](tables.md) say which differences are clear.

$(figures 'peers_header, peers(null)' peers.json)
$(figures 'peers("beside 2 busy, pinned")' peers-pinned.json)
$(figures 'peers("on one core")' peers-one-core.json)

## My Ship Sails

Against pthread, in the default plan, with its shorter trials and unpinned workers:

$(figures 'pthread_header, against_pthread(null)' bench.json)

Other conditions:

$(figures 'pthread_header, against_pthread("beside 2 busy, pinned")' ship-pinned.json)
$(figures 'against_pthread("beside 2 busy processes")' ship-beside-processes.json)

## Up to how much work it matters

The speed of \`adaptive\` against \`pthread\`, by the work between waits, in trials of 100 ms. The first table has it with no work.

$(figures crossover work.json)

## Real programs' shapes

Stragglers, locks, sleeps, several teams and changes midway, against \`pthread\`. [shapes.md](shapes.md) has each.

| surroundings | cells | mean speed | lowest speed | most CPU time, where it is under 1.1x as fast |
| --- | --- | --- | --- | --- |
$(extremes idle idle)
$(extremes "beside 2 busy" busy)
$(extremes "under a quota" quota)

Whole programs, ours and other people's, are in [programs.md](programs.md).

## Many cores and slow wakes, simulated

**Nothing in this section was measured.** It is the output of \`cargo bench --bench simulation\`, whose
[model](../docs/barrier.md#many-cores) is first checked against the figures that the \`hurdles\` crate publishes.
"One word" has all threads arrive on the word that they poll, and "central" has the count and the release on
separate lines. The combining tree and dissemination know each thread's index, as \`Team\` does and \`Barrier\` cannot.
The generated programs mix rhythms, stragglers, locks, stalls and wake times. A program's cost is its time plus the CPU time of an average thread.

$(cat ../simulation)

## When load comes and goes

From \`cargo bench --bench recovery\`:

\`\`\`text
$(cat ../recovery)
\`\`\`

## A million queued signals

Medians of three storms each, taking turns with [a bare \`sigwait\` loop](../tests/programs/sigwait_loop.c).
SIGINT comes straight after the last signal, so a table's exit includes draining the queue.
The tables' records are [1](storm-million-1.json), [2](storm-million-2.json), [3](storm-million-3.json).
The loop's are [1](storm-bare-1.json), [2](storm-bare-2.json), [3](storm-bare-3.json).

$(figures arrivals --slurp storm-million-?.json storm-bare-?.json)

## Duo

Four \`eager\` players, 10 million rounds:

- [One thread](duo-speed-1.json): $(figures throughput duo-speed-1.json).
- [Two threads](duo-speed-2.json): $(figures throughput duo-speed-2.json).

[The strategies' page](../docs/strategies.md) has their win rates.

The tables are medians of 11 interleaved pairs, on one thread unless they say otherwise.
[Vector lanes](../docs/engines.md#vector-lanes), from \`cargo bench --bench lanes\`:

$(cat ../lanes)

Bots and linked strategies, from \`cargo bench --bench bots\`:

$(cat ../bots)
EOF

"$root/scripts/race_structures.sh" >structures.md

rm -rf "$root/results"
cp -r "$scratch/results" "$root/results"
rm -rf "$scratch"
