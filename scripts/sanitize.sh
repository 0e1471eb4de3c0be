#!/usr/bin/env bash
# Runs our own backends under ThreadSanitizer, on the tests that pass plain memory across their waits.
# It needs a nightly toolchain: rustup toolchain install nightly
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."

# std is not rebuilt, so the sanitizer misses the ordering inside it. That rules out the `std` backend,
# and makes false races around an Arc's last drop, Once, a contended Mutex and the runner's channels.
suppressions=$(mktemp)
trap 'rm -f "$suppressions"' EXIT
printf 'race:%s\n' '>::drop_slow' 'Once>::call' 'std::sync::mpmc' 'test::event::CompletedTest' >"$suppressions"
export TSAN_OPTIONS="halt_on_error=1 suppressions=$suppressions"

# Naming the target keeps these flags away from build scripts and macros.
export RUSTFLAGS="-Zsanitizer=thread -Cunsafe-allow-abi-mismatch=sanitizer"
CROUPIER_SKIP=std cargo +nightly test --locked --target "$(rustc +nightly --print host-tuple)" --lib -- \
    --test-threads 1 contract_tests sync::tests
