#!/usr/bin/env bash
# Model-checks the shipped barriers, ring and stop protocol with loom. Arguments go to the test binary.
set -euo pipefail

exec "$(dirname "$(readlink -f "$0")")/test_with_cfg.sh" croupier_loom -- "${@:-loom_tests}"
