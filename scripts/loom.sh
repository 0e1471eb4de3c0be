#!/usr/bin/env bash
# Model-checks the shipped barriers, team, channels, ring and stop protocol with loom. Arguments go to the test binary.
set -euo pipefail

# The other unit tests cannot run on loom's atomics.
ONLY_MODULE=loom_tests exec "$(dirname "$(readlink -f "$0")")/test_with_cfg.sh" croupier_loom -- "$@"
