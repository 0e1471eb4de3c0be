#!/usr/bin/env bash
# Runs the tests that pass plain memory across waits under ThreadSanitizer.
# It needs: rustup toolchain install nightly --component rust-src
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."

# std is rebuilt, or the sanitizer would miss the ordering inside it and report false races.
# Naming the target keeps the flag away from build scripts and macros.
export RUSTFLAGS=-Zsanitizer=thread TSAN_OPTIONS=halt_on_error=1
cargo +nightly test --locked -Zbuild-std --target "$(rustc +nightly --print host-tuple)" --lib -- \
    --test-threads 1 contract_tests sync::tests
