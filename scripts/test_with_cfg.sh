#!/usr/bin/env bash
# test_with_cfg.sh CFG [CARGO_FLAG...] -- [TEST_ARGUMENT...] runs the unit tests with `--cfg CFG`.
# ONLY_MODULE narrows them further.
# The switch goes to this crate alone; in RUSTFLAGS it would rebuild every dependency.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."

cfg=$1 flags=()
while shift && [[ $1 != -- ]]; do flags+=("$1"); done
shift
tests=$(cargo rustc --lib --profile test --locked "${flags[@]}" --message-format json-render-diagnostics -- --cfg "$cfg" |
    sed -n 's/.*"executable":"\([^"]*\)".*/\1/p')
# A process to each test: loom maps stacks without pause, and the threads of one process queue for that.
"$tests" --list "$@" | sed -n "/${ONLY_MODULE:-.}/s/: test\$//p" |
    xargs -r -n 1 -P "$(nproc)" timeout --foreground 600 "$tests" --exact "$@" |
    sed '/^$/d; /^running 1 test$/d; /^test result: ok. 1 passed/d'
