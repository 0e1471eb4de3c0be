#!/usr/bin/env bash
# race_programs.sh [FLAG...] prints results/programs.md: each of 19 programs by other people is raced twice,
# with any FLAGs. It takes some 40 minutes on an idle machine, and shows each report on standard error.
#
# The PATH needs these, and a python3 with numpy, scikit-learn and polars:
#   Debian:      jq pigz xz-utils zstd graphicsmagick fontconfig fonts-dejavu-core sox par2 tesseract-ocr x264 ripgrep esbuild golang-go default-jdk-headless
#                clang libomp-dev
#   PyPI:        ruff
#   conda-forge: fd-find
#   crates.io:   oxipng
set -euo pipefail
root=$(dirname "$(dirname "$(readlink -f "$0")")")
cd "$root"
hash clang jq pigz xz zstd gm sox par2 tesseract x264 rg esbuild go gofmt javac ruff fd oxipng
python3 -c 'import numpy, sklearn, polars'
cargo build --release --locked --bin croupier --example yielding
PATH=$(realpath "${CARGO_TARGET_DIR:-target}")/release:$(realpath "${CARGO_TARGET_DIR:-target}")/release/examples:$PATH
flags=("$@")

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
ln -s "$(go env GOROOT)/src" go
ln -s "$(python3 -c 'import os, sklearn; print(os.path.dirname(sklearn.__file__))')" sklearn_source
find go/ -name '*.go' -type f -print0 | sort -z | xargs -0 cat >all.go
head -c 16M all.go >text
head -c 3M all.go >short
sox -n -c 2 tone.wav synth 90 sine 440
gm convert -size 1000x260 xc:white -font "$(fc-match -f '%{file}' DejaVuSans)" -pointsize 22 -draw "text 20,30 '$(head -c 600 "$root/LICENSE-APACHE" | tail -c 330 | tr -d \'\")'" page.png
gm convert -size 500x500 gradient:red-blue -swirl 180 -depth 8 swirl.png
head -c $((352 * 288 * 3 * 20 / 2)) all.go >video.yuv
seq 40000 | sed 's/.*/export function f&(first, second) { return first * & + second; }/' >big.js
{ echo 'class Big {' && seq 300 | sed 's/.*/int f&(int x) { return x * &; }/' && echo '}'; } >Big.java
cat >qr.py <<'EOF'
import numpy as np
a = np.random.default_rng(1).random((300, 300))
print(f"{sum(abs(np.linalg.qr(a)[1][0, 0]) for _ in range(40)):.6f}")
EOF
cat >boost.py <<'EOF'
import numpy as np
from sklearn.ensemble import HistGradientBoostingRegressor
x = np.random.default_rng(1).random((4000, 10))
model = HistGradientBoostingRegressor(max_iter=30, random_state=1).fit(x, x.sum(axis=1))
print(f"{model.predict(x).mean():.6f}")
EOF
cat >group.py <<'EOF'
import polars as pl
n = pl.int_range(0, 4_000_000, eager=True)
frame = pl.DataFrame({"key": n * 7919 % 100_003, "value": n})
for _ in range(3):
    print(frame.group_by("key").agg(pl.col("value").sum())["value"].max())
EOF

# race SOURCE LANGUAGE ARGUMENT... adds a program to `both`, with each race's record and answer.
race() {
    local source=$1 language=$2
    shift 2
    for run in 1 2; do
        croupier bench "${flags[@]}" --json $run.json --markdown $run.md "$@" </dev/null >&2
    done
    jq -c -n --arg source "$source" --arg language "$language" --arg first "$(sed -n 3p 1.md)" --arg second "$(sed -n 3p 2.md)" \
        '{$source, $language, answers: [$first, $second], records: [inputs]}' 1.json 2.json >>both
}

# Python and ruff keep caches, which a first run fills.
for script in *.py; do python3 "$script" >/dev/null; done
race Debian C -- pigz -c text
race Debian C -- xz -c -1 -T0 --block-size=1M text
race Debian C -- zstd -c -9 -T0 text
race Debian C -- sort text
race Debian C -- gm convert -size 1200x1200 gradient: -blur 0x3 -resize 50% pgm:-
race Debian C -- sox -R --multi-threaded tone.wav -t raw - rate 96k
race Debian C -- x264 --quiet --input-res 352x288 -o - video.yuv
race Debian C++ --prepare 'rm -f short*.par2' -- par2 create -qq short
race Debian C++ -- tesseract page.png -
race Debian Rust -- rg --count '\w+Error\(' go/
race Debian Go -- esbuild --minify big.js
race Debian Go -- gofmt -l go/net
race Debian Java -- javac Big.java
race PyPI 'Python, C' -- python3 qr.py
race PyPI 'Python, C' -- python3 boost.py
race PyPI 'Python, Rust' -- python3 group.py
race PyPI Rust -- ruff check --no-cache --exit-zero --statistics sklearn_source/
race conda-forge Rust -- fd --size +10k . go/
race crates.io Rust -- oxipng --quiet --stdout swirl.png

figures() { jq -r -s -L "$root/scripts" "include \"figures\"; $1"; }
figures programs <both

cc -O2 -pthread "$root/examples/c/stencil.c" -o stencil
clang -O2 -fopenmp "$root/examples/c/openmp_loop.c" -o openmp_loop
example() { croupier bench --timeout 1m --json - "$@" </dev/null; }

printf '\n## The yield guard\n\nThese are our own examples, on crossbeam, LLVM'\''s OpenMP and rayon, with 20 trials each.\n\n'
for program in 'yielding requests 4000' './openmp_loop 500' 'yielding loops 4000'; do
    # shellcheck disable=SC2086
    example --backends default,yield-guard --trials 20 -- $program
done | figures examples

printf '\n## The barrier\n\nThis is our own example too.\n\n'
example --backends pthread,adaptive -- ./stencil | figures examples

printf '\n## What the profile costs\n\nEach figure is the time of a profiled run over that of a plain one soon after, as the geometric mean of 60 pairs.\n\n'
printf '| command | the profile | the run that looks for spins |\n| --- | --- | --- |\n'
for program in 'pigz -c short' 'sox -R --multi-threaded tone.wav -n rate 96k' 'gofmt -l go/net/http' 'yielding loops 4000'; do
    # shellcheck disable=SC2086
    for _ in {1..60}; do example --backends default --load 0 --trials 1 -- $program; done | figures profile_cost
done
