//! Which variants a program is raced on.

use crate::common::built_by;
use crate::{backends, shell};
use serde_json::Value;
use tempfile::TempDir;

const ONCE: &str = "croupier bench --load 0 --trials 1 --json -";

fn notes(record: &Value) -> String {
    record["notes"].to_string()
}

/// Our barrier is left out for `cause`, also behind a wrapper script, and yet it runs under `exec`.
#[track_caller]
fn assert_left_out(folder: &TempDir, program: &str, cause: &str) {
    for command in [program, &format!("sh -c '{program}; exit'")] {
        let line = format!("{ONCE} --backends adaptive -- {command}");
        let record = shell(folder, &line).exits(0).json();
        assert_eq!(backends(&record), ["default"]);
        assert!(notes(&record).contains(cause), "{}", notes(&record));
    }
    shell(folder, &format!("croupier exec -- {program}")).exits(0);
}

#[test]
fn a_program_that_never_waits_on_a_barrier_of_ours() {
    let folder = built_by("cc", &["straggler"]);
    for program in [
        "true",
        "./straggler own",
        "./straggler alone",
        "env -i ./straggler",
    ] {
        assert_left_out(&folder, program, "never waits");
    }
    assert_left_out(&folder, "./straggler shared", "shared between processes");
    shell(&folder, "croupier bench --fail-on-regression -- true").refuses(1, &["no rival"]);
}

#[test]
#[ignore = "needs a static C library"]
fn a_static_program_has_a_profile_and_thread_counts() {
    let folder = built_by("cc -static", &["straggler", "planted"]);
    assert_left_out(&folder, "./straggler", "statically linked");
    let record = shell(&folder, &format!("{ONCE} -- ./planted pool"))
        .exits(0)
        .json();
    assert_eq!(backends(&record)[..2], ["default", "threads-1"]);
    assert_eq!(record["threads"][0]["name"], "worker");
}

#[test]
#[ignore = "needs musl-gcc"]
fn a_program_of_another_c_library() {
    let folder = built_by("musl-gcc", &["straggler"]);
    assert_left_out(&folder, "./straggler", "another C library");
}

#[test]
#[ignore = "needs root"]
fn a_setuid_program() {
    let folder = built_by("cc", &["straggler"]);
    shell(&folder, "chown nobody straggler; chmod u+s straggler").exits(0);
    assert_left_out(&folder, "./straggler", "setuid");
}

#[test]
fn a_program_that_cannot_bear_a_preload_is_raced_without() {
    let folder = built_by("cc", &["straggler"]);
    let line =
        format!("{ONCE} --backends adaptive -- sh -c './straggler; [ -z \"${{LD_PRELOAD-}}\" ]'");
    let record = shell(&folder, &line).exits(0).json();
    assert!(
        notes(&record).contains("with a library preloaded"),
        "{record}"
    );
}

#[test]
fn a_thread_count_is_raced_only_if_it_takes_effect() {
    let folder = built_by("cc", &["planted"]);
    let race = |flags: &str| shell(&folder, &format!("{ONCE} {flags}")).exits(0).json();
    assert_eq!(
        backends(&race("-- ./planted pool"))[..2],
        ["default", "threads-1"]
    );
    let deaf = race("--backends threads-1,threads-3 -- env OMP_NUM_THREADS=6 ./planted pool");
    assert_eq!(backends(&deaf), ["default"]);
    assert!(
        notes(&deaf).contains("threads-1 and threads-3 are left out"),
        "{deaf}"
    );
    let kept = shell(
        &folder,
        "croupier exec --backend threads-3 -- ./planted pool shown",
    );
    assert_eq!(kept.exits(0).stdout, "sum 3\n");
}

#[test]
fn a_thread_count_that_changes_the_output_is_shown_and_not_advised() {
    let folder = built_by("cc", &["planted"]);
    let line = "croupier bench --load 0 --trials 1 --backends threads-1 --json r.json -- ./planted pool shown";
    let shown = shell(&folder, line).exits(0).stdout;
    let difference = r#"threads-1 changes the output, and so is not advised: line 1 is "sum 1", and was "sum 6""#;
    assert!(shown.contains(difference), "{shown}");
    assert_eq!(shell(&folder, "croupier report r.json").stdout, shown);
}

#[test]
fn the_guard_is_raced_on_a_program_that_yields() {
    let folder = built_by("cc", &["planted"]);
    let race = |cause| {
        shell(
            &folder,
            &format!("{ONCE} --backends yield-guard -- ./planted {cause}"),
        )
        .exits(0)
        .json()
    };
    assert_eq!(backends(&race("yields")), ["yield-guard", "default"]);
    assert_eq!(backends(&race("even")), ["default"]);
}

#[test]
fn exec_gives_the_environment_that_the_race_timed() {
    let folder = built_by("cc", &["straggler"]);
    let own = "export OMP_WAIT_POLICY=active KMP_LIBRARY=turnaround GOMP_SPINCOUNT=5";
    let log = "env | grep -E \"^(G?OMP|KMP|CROUPIER|LD_PRE)\" | sort | xargs >>";
    let line = format!(
        "{own}; {ONCE} --backends pthread,futex -- sh -c './straggler; {log}timed'
        for backend in pthread futex; do croupier exec --backend $backend sh -c '{log}kept'; done
        diff <(tail -2 timed | sort) <(sort kept)"
    );
    shell(&folder, &line).exits(0);
}

#[test]
#[ignore = "needs a C compiler with OpenMP"]
fn an_openmp_program_races_its_wait_policies() {
    let folder = built_by("cc -fopenmp", &["openmp"]);
    let policies = |own: &str, wrapper: &str| {
        let record = shell(
            &folder,
            &format!("{own} {ONCE} --any-output -- sh -c '{wrapper} ./openmp'"),
        )
        .exits(0)
        .json();
        let mut names = backends(&record);
        names.retain(|it| !it.starts_with("threads-"));
        (names.join(" "), notes(&record))
    };
    let all = "omp-default omp-active omp-passive";
    assert_eq!(policies("", "").0, all);
    // A default of its own, and another runtime's variable, overrule nothing.
    assert_eq!(
        policies("", "GOMP_SPINCOUNT=${GOMP_SPINCOUNT:-9} KMP_BLOCKTIME=200").0,
        all
    );
    // The user's own setting is what the others have to beat.
    assert_eq!(
        policies("OMP_WAIT_POLICY=active", "").0,
        format!("default {all}")
    );
    let (overruled, why) = policies("", "GOMP_SPINCOUNT=0");
    assert!(
        overruled == "default" && why.contains("spin time itself"),
        "{why}"
    );

    let log = "env | grep -E \"^(G?OMP|KMP)\" | sort | xargs >>";
    let line = format!(
        "export OMP_WAIT_POLICY=active KMP_LIBRARY=turnaround GOMP_SPINCOUNT=5
        {ONCE} --any-output --backends omp-default,omp-passive -- sh -c './openmp; {log}timed'
        for backend in omp-default omp-passive; do croupier exec --backend $backend sh -c '{log}kept'; done
        diff <(tail -2 timed | sort) <(sort kept)"
    );
    shell(&folder, &line).exits(0);
}

#[test]
#[ignore = "needs a static OpenMP runtime"]
fn a_static_openmp_program_races_them_too() {
    let folder = built_by("cc -static -fopenmp", &["openmp"]);
    let race = shell(&folder, &format!("{ONCE} --any-output -- ./openmp"));
    assert_eq!(
        backends(&race.exits(0).json())[..3],
        ["omp-default", "omp-active", "omp-passive"]
    );
}
