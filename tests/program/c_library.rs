//! What `scripts/install_c.sh` installs.

use crate::common::built_by;
use crate::shell;

#[test]
#[ignore = "needs pkg-config, a C++ compiler and a static C library"]
fn c_and_cpp_programs_build_and_run_against_it() {
    let folder = built_by("cc", &["straggler"]);
    shell(&folder, "\"$CHECKOUT/scripts/install_c.sh\" prefix").exits(0);
    let output = |compiler: &str, source: &str, linking: &str| {
        let line = format!(
            "export PKG_CONFIG_PATH=prefix/lib/pkgconfig
            {compiler} -Wall -Wextra -Werror -pthread \"$CHECKOUT/{source}\" {linking} \
                $(pkg-config --cflags --libs {linking} croupier)
            LD_LIBRARY_PATH=prefix/lib ./a.out"
        );
        shell(&folder, &line).exits(0).stdout
    };
    for linking in ["", "--static"] {
        assert_eq!(
            output("cc -std=c99 -pedantic", "examples/c/sum.c", linking),
            "2002000\n"
        );
        let stopped = output(
            "c++ -std=c++11 -pedantic",
            "examples/c/failure.cpp",
            linking,
        );
        assert_eq!(stopped, "stopped after 100 steps\n".repeat(3));
    }
    for linking in ["-lcroupier", "-l:libcroupier.a"] {
        let line = format!(
            "cc -pthread -Iprefix/include \"$CHECKOUT/tests/programs/c_library.c\" -Lprefix/lib {linking} -lm
            LD_LIBRARY_PATH=prefix/lib ./a.out"
        );
        let provider = shell(&folder, &line).exits(0).stdout;
        assert!(!provider.contains("libcroupier"), "{provider}");
    }

    let names = "nm --extern-only --defined-only --just-symbols prefix/lib/libcroupier.a
        nm --dynamic --defined-only --just-symbols prefix/lib/libcroupier.so";
    let names = shell(&folder, names).exits(0).stdout;
    let is_ours = |name: &str| name.starts_with("croupier_barrier_");
    assert!(names.lines().all(is_ours) && !names.is_empty(), "{names}");

    let preloaded = "LD_PRELOAD=prefix/lib/libcroupier_preload.so ./straggler whose";
    assert!(
        shell(&folder, preloaded)
            .stdout
            .contains("libcroupier_preload.so")
    );
}
