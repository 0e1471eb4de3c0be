#!/usr/bin/env bash
# Runs our own backends under ThreadSanitizer, on tests that pass plain memory across their waits.
# It needs a nightly toolchain: rustup toolchain install nightly
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."

# std is not rebuilt, so the sanitizer cannot see inside it and would report false races in the `std`
# backend. Naming the target keeps the flags away from build scripts and macros.
export RUSTFLAGS="-Zsanitizer=thread -Cunsafe-allow-abi-mismatch=sanitizer"
export TSAN_OPTIONS=halt_on_error=1
host=$(rustc +nightly --print host-tuple)
cargo +nightly test --locked --ignore-rust-version --target "$host" --test plain_memory
