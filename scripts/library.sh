#!/usr/bin/env bash
# library.sh COMMAND... runs a command that builds only the library, without the harness's test dependencies.
RUSTFLAGS="${RUSTFLAGS:-} --cfg croupier_library" exec "$@"
