//! Programs that no backend would make a difference to.

use crate::common::built_by;
use crate::shell;
use tempfile::TempDir;

/// It is refused for `cause`, also behind a wrapper script, and yet runs under `exec`.
#[track_caller]
fn assert_refused(folder: &TempDir, program: &str, cause: &str) {
    for command in [program, &format!("sh -c '{program}; exit'")] {
        shell(folder, &format!("croupier bench -- {command}"))
            .refuses(1, &["nothing to race", cause]);
    }
    shell(folder, &format!("croupier exec -- {program}")).exits(0);
}

#[test]
fn a_program_that_never_waits_on_a_barrier_of_ours() {
    let folder = built_by("cc", &["straggler"]);
    assert_refused(&folder, "true", "no barrier at all");
    assert_refused(&folder, "./straggler own", "one of its own");
    assert_refused(&folder, "./straggler alone", "for one thread");
    assert_refused(&folder, "./straggler shared", "shared between processes");
    assert_refused(&folder, "env -i ./straggler", "environment cleared");
}

#[test]
#[ignore = "needs a static C library"]
fn a_static_program() {
    assert_refused(
        &built_by("cc -static", &["straggler"]),
        "./straggler",
        "statically linked",
    );
}

#[test]
#[ignore = "needs musl-gcc"]
fn a_program_of_another_c_library() {
    assert_refused(
        &built_by("musl-gcc", &["straggler"]),
        "./straggler",
        "another C library",
    );
}

#[test]
#[ignore = "needs root"]
fn a_setuid_program() {
    let folder = built_by("cc", &["straggler"]);
    shell(&folder, "chown nobody straggler; chmod u+s straggler").exits(0);
    assert_refused(&folder, "./straggler", "setuid");
}
