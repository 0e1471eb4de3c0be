#!/usr/bin/env bash
# error_rates.sh [RUNS] measures how often `bench` and `compare` are right on this machine, for the
# tables in docs/statistics.md. With the default of 20 it takes some 30 minutes; keep the machine idle.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."
runs=${1:-20}
[[ $runs =~ ^[1-9][0-9]*$ ]] || { echo "RUNS must be a whole number above 0, not $runs" >&2 && exit 2; }

cargo build --release --locked --quiet --example planted_differences
cargo test --locked --quiet --lib --no-run
croupier=${CARGO_TARGET_DIR:-target}/release/examples/planted_differences
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset COLUMNS

# race RUNS RIVAL WINNER FLAG... counts the runs of `plain` against RIVAL that WINNER, a pattern, wins.
race() {
    local runs=$1 rival=$2 winner=$3 wins=0 start=$SECONDS
    shift 3
    for ((run = 0; run < runs; run++)); do
        "$croupier" bench --workloads barrier --backends "plain,$rival" --until-decided "$@" >"$scratch/shown"
        if grep -Eq ": ($winner) wins" "$scratch/shown"; then wins=$((wins + 1)); fi
    done
    echo "real runs, $rival, $*: $winner wins $wins of $runs, in $((SECONDS - start)) s for all"
}

race $((3 * runs)) twin 'plain|twin' --threads 4 --load 0 --max-time 1m
race "$runs" slower-10 plain --threads 4 --load 0 --max-time 1m
race $(((runs + 1) / 2)) slower-50 plain --threads 2 --load "$(nproc)"

# gate RIVAL counts the exit statuses of the gate on RIVAL against `plain`.
gate() {
    local rival=$1 statuses=(0 0 0 0) status start=$SECONDS
    for ((run = 0; run < runs; run++)); do
        status=0
        "$croupier" bench barrier --baseline plain --backends "$rival" --fail-on-regression --until-decided \
            &>/dev/null || status=$?
        statuses[status]=$((statuses[status] + 1))
    done
    echo "real runs, the gate of bench on $rival: ${statuses[0]} pass, ${statuses[3]} fail and ${statuses[1]} have no verdict, in $((SECONDS - start)) s for all"
}
gate twin
gate slower-12

for ((run = 0; run <= (runs + 3) / 4; run++)); do
    "$croupier" bench --backends std,pthread,futex,adaptive,ring --json "$scratch/$run.json" >/dev/null
done
alarms=0 pairs=0
for old in "$scratch"/*.json; do
    for new in "$scratch"/*.json; do
        [[ $old != "$new" ]] || continue
        pairs=$((pairs + 1))
        "$croupier" compare "$old" "$new" --fail-on-regression &>/dev/null || alarms=$((alarms + 1))
    done
done
echo "real runs, the gate between $run default runs of one build: fails $alarms of $pairs pairs"

# These resample real trials. A missed target is a result too, so a failure does not end the script.
RUST_BACKTRACE=0 CROUPIER_NOISE=$scratch/0.json cargo test --locked --quiet --lib noise_tests -- --nocapture --test-threads 1 || true
