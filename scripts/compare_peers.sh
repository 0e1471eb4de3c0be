#!/usr/bin/env bash
# Races croupier's primitives against the system's and other crates'. It takes the flags of
# `croupier bench`, and by default runs bare barrier rounds of 2, 4, 7 and 64 threads, idle and beside
# 2 busy threads. Any other command, such as `stress`, may come first.
#
#   scripts/compare_peers.sh --pin --json peers.json
#   scripts/compare_peers.sh --threads 4 --load 0 --cpu-list 0
#   scripts/compare_peers.sh --workloads channel,stream,fork-join
set -euo pipefail

root=$(dirname "$(dirname "$(readlink -f "$0")")")
target=$(realpath -m "${CARGO_TARGET_DIR:-$root/target}")
sources=$root/scripts/peers/drivers
export CROUPIER_DRIVERS=$target/peer-drivers
mkdir -p "$CROUPIER_DRIVERS"
backends=adaptive,pthread,std,hurdles,spin

# driver NAME PACKAGES COMMAND... builds NAME.so with COMMAND, or says how to get what it lacks.
driver() {
    local name=$1 packages=$2 output=$CROUPIER_DRIVERS/$1
    shift 2
    rm -f "$output.so"
    if "$@" -O2 -shared -fPIC -Wl,--no-undefined -o "$output.so" 2>"$output.log"; then
        backends+=,$name
    else
        echo "skipping $name; to install it: sudo apt-get install $packages (see $output.log)" >&2
    fi
}

# GCC's calls work on either runtime. Compiling and linking apart keeps libgomp out of libomp's driver.
openmp() {
    local runtime=$1 object=$CROUPIER_DRIVERS/openmp.o
    shift
    gcc -O2 -fPIC -fopenmp -c "$sources/openmp.c" -o "$object" && gcc "$object" "$runtime" "$@"
}

driver libstdc++ g++ g++ -std=c++20 "$sources/std_barrier.cpp"
driver libgomp gcc openmp -lgomp
driver libomp libomp-dev openmp -l:libomp.so.5

cargo build --release --locked --quiet --manifest-path "$root/scripts/peers/Cargo.toml" --target-dir "$target"

# Each runtime is raced at its default settings.
unset "${!OMP_@}" "${!GOMP_@}" "${!KMP_@}"

command=bench
[[ ${1:--} == -* ]] || { command=$1 && shift; }
usual=("--load=0,2")
if [[ " $* " == *" --workloads"[\ =]* ]]; then
    usual+=("--threads=2,4,7")
else
    usual+=("--backends=$backends" "--threads=2,4,7,64")
    [[ " $* " == *" --backends"[\ =]* ]] || usual+=(--workloads=barrier)
fi
[[ " $* " == *" --until-decided "* ]] || usual+=(--trials=20 --trial-time=200ms)
defaults=()
for default in "${usual[@]}"; do
    flag=${default%%=*}
    [[ $command != bench || " $* " == *" $flag"[\ =]* ]] || defaults+=("$default")
done
# Under this script's name, so that the commands which it suggests come back here.
exec -a "$0" "$target/release/croupier-peers" "$command" "${defaults[@]}" "$@"
