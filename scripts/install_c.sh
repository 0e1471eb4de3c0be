#!/usr/bin/env bash
# install_c.sh PREFIX installs the barrier for C and C++: the header, the shared and static libraries,
# a pkg-config file, and the library that stands in for pthread_barrier_*. It needs binutils, and
# honours DESTDIR, RUSTC, LD, OBJCOPY and AR.
set -euo pipefail
[[ $# == 1 && -n $1 && $1 != -* ]] || { echo "usage: $0 PREFIX, such as ~/.local" >&2 && exit 2; }
prefix=$(realpath --canonicalize-missing --no-symlinks -- "$1")
root=$(realpath --canonicalize-missing --no-symlinks -- "${DESTDIR:-}$prefix")
mkdir -p "$root/include" "$root/lib/pkgconfig"
cd "$(dirname "$(readlink -f "$0")")/.."

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
build() { "${RUSTC:-rustc}" @src/capi/rustc.args --cfg "part=\"$1\"" "${@:2}"; }
soname=libcroupier.so.0
build library --crate-type cdylib,staticlib --out-dir "$scratch" -Clink-arg=-Wl,-soname,$soname \
    --print "native-static-libs=$scratch/system-libraries"
build preload --crate-type cdylib -o "$scratch/libcroupier_preload.so"

# rustc's archive also defines sqrt, fmod and the like, which would take the place of libm's.
mapfile -t names < <(grep -o 'croupier_barrier_[a-z_]*(' include/croupier.h | tr -d '(')
"${LD:-ld}" --relocatable --force-group-allocation --gc-sections "${names[@]/#/--require-defined=}" \
    "$scratch/libcroupier.a" -o "$scratch/croupier.o"
"${OBJCOPY:-objcopy}" "${names[@]/#/--keep-global-symbol=}" --strip-unneeded --remove-section='.llvm*' "$scratch/croupier.o"
rm "$scratch/libcroupier.a"
"${AR:-ar}" rcsD "$scratch/libcroupier.a" "$scratch/croupier.o"

# pkg-config splits its lines as a shell would.
cat >"$scratch/croupier.pc" <<EOF
prefix=$(sed -E 's/([[:space:]"'\''#\\])/\\\1/g' <<<"$prefix")
libdir=\${prefix}/lib
includedir=\${prefix}/include

Name: croupier
Description: An adaptive thread barrier
Version: $(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
Cflags: -I\${includedir}
Libs: -L\${libdir} -lcroupier
Libs.private: $(sed 's/-lgcc_s //' "$scratch/system-libraries")
EOF

install -m 644 include/croupier.h "$root/include"
install -m 644 "$scratch/libcroupier.a" "$root/lib"
install -m 755 "$scratch/libcroupier.so" "$root/lib/$soname"
ln -sf $soname "$root/lib/libcroupier.so"
install -m 755 "$scratch/libcroupier_preload.so" "$root/lib"
install -m 644 "$scratch/croupier.pc" "$root/lib/pkgconfig"
echo "Installed croupier.h, libcroupier and libcroupier_preload.so under $root"
