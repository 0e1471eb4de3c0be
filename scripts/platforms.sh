#!/usr/bin/env bash
# With the oldest supported Rust: checks the harness for this machine, checks the library for macOS
# and Windows, and runs its tests for 64-bit Arm under emulation. `--all` adds FreeBSD, musl
# and Duo's lanes on Arm.
# It needs an x86-64 host with micromamba, qemu-aarch64 and aarch64-linux-gnu-gcc.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."

[[ $* == "" || $* == --all ]] || { echo "usage: $0 [--all]" >&2 && exit 2; }
for tool in micromamba qemu-aarch64 aarch64-linux-gnu-gcc; do
    command -v "$tool" >/dev/null || { echo "$tool is missing; see docs/contributing.md" >&2 && exit 1; }
done
version=$(sed -n 's/^rust-version = "\(.*\)"/\1.0/p' Cargo.toml)
arm=aarch64-unknown-linux-gnu
prebuilt=(aarch64-apple-darwin x86_64-pc-windows-msvc)

toolchain=${XDG_CACHE_HOME:-$HOME/.cache}/croupier/rust-$version
if [[ ! -e $toolchain/installed ]]; then
    micromamba create --yes --quiet --prefix "$toolchain" --channel conda-forge \
        "rust=$version" "rust-src=$version" "${prebuilt[@]/#/rust-std-}" "rust-std-$arm"
    touch "$toolchain/installed"
fi
export PATH=$toolchain/bin:$PATH CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-target}/oldest
export CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER=cc
library=(--locked --no-default-features --lib)

cargo check --locked
for target in "${prebuilt[@]}"; do
    cargo clippy "${library[@]}" --target "$target" -- -D warnings
done
if [[ $* == --all ]]; then
    # conda-forge has no std for these, and building it from source is too slow for CI.
    RUSTC_BOOTSTRAP=1 cargo check "${library[@]}" --target=x86_64-unknown-{freebsd,linux-musl} -Zbuild-std=std
fi
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER="qemu-aarch64 -L /usr/aarch64-linux-gnu"
scripts/library.sh cargo test "${library[@]}" --test released --target "$arm"
if [[ $* == --all ]]; then
    cargo test --locked --lib --target "$arm" lanes
fi
