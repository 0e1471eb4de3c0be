#!/usr/bin/env bash
# Runs every test: units, the real binary, the docs' commands and snippets, and the loom models.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."

cargo test --locked
scripts/loom.sh
