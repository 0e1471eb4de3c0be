#!/usr/bin/env bash
# Runs every test that needs only Rust and a C compiler: units, the real binary, the docs' commands
# and snippets, the library alone, the library as it waits on other systems, and the loom models.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."

cargo test --locked
scripts/library.sh cargo test --locked --no-default-features
scripts/library.sh scripts/test_with_cfg.sh croupier_portable --no-default-features --
scripts/loom.sh
