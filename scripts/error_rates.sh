#!/usr/bin/env bash
# error_rates.sh [RUNS] measures how often `bench` and `compare` are right on this machine, for the
# tables in docs/statistics.md. With the default of 20 it takes some 40 minutes; keep the machine idle. It needs jq.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."
runs=${1:-20}
[[ $runs =~ ^[1-9][0-9]*$ ]] || { echo "RUNS must be a whole number above 0, not $runs" >&2 && exit 2; }

cargo build --release --locked --quiet --example planted_differences --example yielding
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

# tally WHAT prints how often each exit status comes on standard input.
tally() {
    local statuses=(0 0 0 0) status start=$SECONDS
    while read -r status; do statuses[status]=$((statuses[status] + 1)); done
    echo "real runs, $1: status 0 in ${statuses[0]}, 1 in ${statuses[1]} and 3 in ${statuses[3]}, in $((SECONDS - start)) s for all"
}
status_of() { "$croupier" "$@" --fail-on-regression </dev/null &>/dev/null && echo 0 || echo $?; }

gate() {
    for ((run = 0; run < runs; run++)); do status_of bench --until-decided "$@"; done | tally "the gate of bench $*"
}
gate barrier --baseline plain --backends twin
gate barrier --baseline plain --backends slower-12
loops="${croupier%/*}/yielding loops"
gate --max-time 1m --command "old=$loops 2000" --command "new=$loops 2000"
gate --max-time 1m --command "old=$loops 2000" --command "new=$loops 2240"

# same_build KIND compares each record of that kind with each other.
same_build() {
    for old in "$scratch/$1"-*.json; do
        for new in "$scratch/$1"-*.json; do
            [[ $old == "$new" ]] || status_of compare "$old" "$new"
        done
    done | tally "compare between $1 runs of one build"
}
for ((run = 0; run <= (runs + 4) / 5; run++)); do
    "$croupier" bench --backends std,pthread,futex,adaptive,ring --json "$scratch/default-$run.json" >/dev/null
    jq '.cells |= map(select(.load == 0))' "$scratch/default-$run.json" >"$scratch/idle-$run.json"
    "$croupier" bench --load 0 --backends default --json "$scratch/program-$run.json" -- "${croupier%/*}/yielding" loops >/dev/null
done
for kind in default idle program; do same_build $kind; done

# These resample real trials. A missed target is a result too, so a failure does not end the script.
RUST_BACKTRACE=0 CROUPIER_NOISE=$scratch/default-0.json cargo test --locked --quiet --lib noise_tests -- --nocapture --test-threads 1 || true
