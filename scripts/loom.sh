#!/usr/bin/env bash
# Model-checks the shipped barriers, ring and stop protocol with loom. Arguments go to the test binary.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."

# The switch goes to this crate alone; in RUSTFLAGS it would rebuild every dependency.
tests=$(cargo rustc --lib --profile test --locked --message-format json-render-diagnostics -- --cfg croupier_loom |
    sed -n 's/.*"executable":"\([^"]*\)".*/\1/p')
exec timeout --foreground 600 "$tests" "${@:-loom_tests}"
