#!/usr/bin/env bash
# Builds croupier and runs `croupier storm` with the same arguments, from any folder.
set -euo pipefail

root=$(dirname "$(dirname "$(readlink -f "$0")")")
exec cargo run --release --locked --quiet --manifest-path "$root/Cargo.toml" -- storm "$@"
