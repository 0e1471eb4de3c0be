#!/usr/bin/env bash
# race_programs.sh prints results/programs.md: races of the example stencil, and of programs from Debian.
# It takes about 5 minutes on an idle machine, and two of the programs need real-time priorities.
set -euo pipefail
root=$(dirname "$(dirname "$(readlink -f "$0")")")
cd "$root"
packages=(rt-tests graphicsmagick sox par2)
dpkg -s jq "${packages[@]}" >/dev/null || { echo "first: sudo apt-get install jq ${packages[*]}" >&2 && exit 1; }
cargo build --release --locked
PATH=$(realpath "${CARGO_TARGET_DIR:-target}")/release:$PATH

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cc -O2 -pthread "$root/examples/c/stencil.c" -o stencil
sox -n -c 2 tone.wav synth 30 sine 440
head -c 4M /dev/urandom >data

figures() { jq -r -L "$root/scripts" "include \"figures\"; $1"; }
race() { croupier bench --json - "$@" | figures program; }
stencil=$(croupier bench --json - --backends pthread,adaptive --same-output -- ./stencil)

cat <<EOF
# Other people's programs

From \`scripts/race_programs.sh\`, on $(figures '.host | "\(.cpus | length) cores of \(.cpu), Linux \(.kernel)"' <<<"$stencil").
Each speed is against the untouched program, as the geometric mean of paired runs, and one near 1x may be a tie.
\`bench\` advises only a backend that clearly wins. [The method](../docs/programs.md) has the rest.

$(dpkg-query -W -f '- ${Package} ${Version}\n' "${packages[@]}")

| command | load | runs of each | untouched, ms | speeds |
| --- | --- | --- | --- | --- |
EOF
figures program <<<"$stencil"
race --backends pthread,adaptive --trials 8 -- pi_stress --quiet --groups 1 --inversions 5000
race --backends pthread,adaptive --trials 6 -- rt-migrate-test --quiet --loops 5 --run-time 2 --sleep-time 2
race -- gm convert -size 1200x1200 gradient: -blur 0x3 -resize 50% null:
race -- sox --multi-threaded tone.wav -n rate 96k
race -- sh -c 'rm -f data*.par2; par2 create -qq data'
