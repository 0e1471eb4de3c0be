//! A checker finds the same faults, and no others, with our barriers as without.

use crate::common::built_by;
use crate::shell;
use tempfile::TempDir;

const THREAD_SANITIZERS: [&str; 3] = [
    "gcc -fsanitize=thread",
    "gcc -fsanitize=thread -static-libtsan",
    "clang -fsanitize=thread",
];

/// `command` runs `handover.c`, which is silent, but for a `report` when it is given `fault`.
#[track_caller]
fn assert_finds_only(folder: &TempDir, command: &str, fault: &str, report: &str) {
    let correct = shell(folder, command);
    assert_eq!((correct.code, &*correct.stderr), (0, ""), "{command}");
    let faulty = shell(folder, &format!("{command} {fault}")).stderr;
    assert!(faulty.contains(report), "{command}: {faulty}");
}

#[test]
#[ignore = "needs clang, and both compilers' sanitizers"]
fn thread_sanitizer_under_exec() {
    for compiler in THREAD_SANITIZERS {
        let folder = built_by(compiler, &["handover"]);
        assert_finds_only(&folder, "croupier exec ./handover", "race", "data race");
    }
}

#[test]
#[ignore = "needs clang, and both compilers' sanitizers"]
fn thread_sanitizer_with_the_c_library() {
    let installed = tempfile::tempdir().unwrap();
    shell(&installed, "\"$CHECKOUT/scripts/install_c.sh\" .").exits(0);
    for compiler in THREAD_SANITIZERS {
        for library in ["libcroupier.so", "libcroupier.a"] {
            let build = format!(
                "{compiler} -O1 -pthread -DCROUPIER -Iinclude \"$CHECKOUT/tests/programs/handover.c\" lib/{library}"
            );
            shell(&installed, &build).exits(0);
            assert_finds_only(
                &installed,
                "LD_LIBRARY_PATH=lib ./a.out",
                "race",
                "data race",
            );
        }
    }
}

#[test]
#[ignore = "needs clang, and both compilers' sanitizers"]
fn address_sanitizer_under_exec() {
    for (compiler, command) in [
        ("gcc", "croupier exec ./handover"),
        (
            "gcc",
            "croupier exec env ASAN_OPTIONS=detect_leaks=1 ./handover",
        ),
        ("gcc -DOWN_OPTIONS", "croupier exec ./handover"),
        ("clang", "croupier exec ./handover"),
    ] {
        let folder = built_by(&format!("{compiler} -fsanitize=address"), &["handover"]);
        assert_finds_only(&folder, command, "overflow", "heap-buffer-overflow");
    }
}

#[test]
#[ignore = "needs GCC's sanitizers"]
fn a_race_names_the_sanitizer_that_keeps_the_real_barrier() {
    let folder = built_by("gcc -fsanitize=thread", &["straggler"]);
    let race = shell(
        &folder,
        "croupier bench --load 0 --trials 1 --backends adaptive -- ./straggler",
    );
    assert!(race.exits(0).stdout.contains("ThreadSanitizer"));
}

#[test]
#[ignore = "needs valgrind"]
fn valgrind_s_race_detectors_under_exec() {
    let folder = built_by("cc", &["handover"]);
    for (tool, report) in [("helgrind", "data race"), ("drd", "Conflicting store")] {
        let command = format!("croupier exec valgrind -q --tool={tool} ./handover");
        assert_finds_only(&folder, &command, "race", report);
    }
}
