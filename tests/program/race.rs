//! `croupier bench -- COMMAND`.

use crate::common::{Running, await_that, built_by, read_json};
use crate::{backends, script, shell};
use std::fs;
use std::path::Path;
use tempfile::TempDir;

const BRIEF: &str = "croupier bench --load 0 --trials 2 --backends adaptive";

fn with_straggler() -> TempDir {
    built_by("cc", &["straggler"])
}

fn assert_all_ended(pids: &Path) {
    let pids = fs::read_to_string(pids).unwrap();
    assert!(!pids.is_empty());
    for pid in pids.lines() {
        assert!(!Path::new("/proc").join(pid).exists(), "{pid} is left");
    }
}

#[test]
fn a_race_is_recorded_shown_exported_and_compared() {
    let folder = with_straggler();
    let race = "croupier bench --load 0,1 --trials 6 --backends pthread,adaptive,futex,std --same-output --json r.json --html own.html -- ./straggler";
    let shown = shell(&folder, race).exits(0).stdout;
    let record = read_json(folder.path().join("r.json"));
    assert_eq!(
        (&record["kind"], &record["complete"]),
        (&"program".into(), &true.into())
    );
    assert_eq!(
        backends(&record),
        ["pthread", "adaptive", "futex", "std"].repeat(2)
    );
    let cell = &record["cells"][4];
    let seconds = ["low", "median", "high"].map(|end| cell["seconds"][end].as_f64().unwrap());
    assert!(cell["load"] == 1 && cell["cpu_seconds"].is_f64() && seconds.is_sorted());

    let barrier = &record["barriers"][0];
    assert!(
        barrier["threads"] == 3 && barrier["rounds"] == 10,
        "{barrier}"
    );
    assert!(
        barrier["last_to_arrive"][2].as_f64().unwrap() > 0.5,
        "{barrier}"
    );
    assert!(shown.contains("thread 2 ("), "{shown}");

    let again = shell(
        &folder,
        "croupier report r.json --html r.html --csv r.csv --markdown r.md",
    );
    assert_eq!(again.exits(0).stdout, shown);
    shell(&folder, "cmp own.html r.html").exits(0);
    let csv = fs::read_to_string(folder.path().join("r.csv")).unwrap();
    assert_eq!(csv.lines().count(), 1 + 8);
    let narrow = shell(&folder, "COLUMNS=80 croupier report r.json")
        .exits(0)
        .stdout;
    assert!(
        narrow.lines().all(|line| line.chars().count() <= 80),
        "{narrow}"
    );

    let mut slower = record.clone();
    for trial in slower["cells"][1]["trials"].as_array_mut().unwrap() {
        trial["seconds"] = 1000.into();
    }
    fs::write(folder.path().join("slower.json"), slower.to_string()).unwrap();
    shell(
        &folder,
        "croupier compare r.json r.json --fail-on-regression",
    )
    .exits(0);
    shell(
        &folder,
        "croupier compare r.json slower.json --fail-on-regression",
    )
    .exits(3);
}

#[test]
fn each_backend_is_what_it_says_and_the_trials_are_interleaved() {
    let folder = with_straggler();
    let line = "croupier bench --load 0 --trials 3 --backends pthread,futex -- \
        sh -c 'echo ${CROUPIER_BACKEND-} $(./straggler whose) >>log'";
    shell(&folder, line).exits(0);
    let log = fs::read_to_string(folder.path().join("log")).unwrap();
    let runs = Vec::from_iter(log.lines());
    assert!(!runs[0].contains("libcroupier") && log.contains("libcroupier_profiler"));
    for block in runs.rchunks(2).take(3) {
        let is_futex = |run: &&str| run.starts_with("futex") && run.contains("libcroupier_preload");
        assert!(
            block.iter().any(is_futex) && block.contains(&runs[0]),
            "{log}"
        );
    }
}

#[test]
fn a_run_that_fails_is_no_result() {
    let folder = with_straggler();
    let ended = shell(
        &folder,
        &format!("{BRIEF} -- sh -c 'seq 100; echo diverged >&2; exit 3'"),
    )
    .exits(1);
    assert_eq!(ended.stdout, "");
    for part in ["exited with status 3", "  100\n", "  diverged\n"] {
        assert!(ended.stderr.contains(part), "{}", ended.stderr);
    }

    // It crashes in the second block, and only on adaptive.
    let program = "./straggler; [ -z \"${CROUPIER_BACKEND-}\" ] || mkdir once || kill -TERM $$";
    let ended = shell(&folder, &format!("{BRIEF} --json - -- sh -c '{program}'")).exits(1);
    assert!(
        ended
            .stderr
            .contains("on adaptive, sh was killed by SIGTERM"),
        "{}",
        ended.stderr
    );
    assert_eq!(backends(&ended.json()), ["pthread"]);
    assert_eq!(ended.json()["complete"], false);
    assert!(ended.json()["cells"][0]["trials"][1].is_object());
}

#[test]
fn no_child_is_left_behind() {
    let folder = with_straggler();
    let program = "sh -c 'setsid sleep 1000 & echo $! >>pids; ./straggler'";
    let shown = shell(&folder, &format!("{BRIEF} -- {program}"))
        .exits(0)
        .stdout;
    assert!(shown.contains("left processes running"), "{shown}");
    assert_all_ended(&folder.path().join("pids"));
}

#[test]
fn a_helper_that_the_program_ends_itself_is_gone_and_no_orphan() {
    let folder = with_straggler();
    let program = "(sleep 1000 & echo $! >pid); kill $(cat pid); while kill -0 $(cat pid); do ./straggler; done; ./straggler";
    let shown = shell(&folder, &format!("{BRIEF} -- sh -c '{program}'"))
        .exits(0)
        .stdout;
    assert!(!shown.contains("left processes running"), "{shown}");
}

#[test]
fn a_run_that_hangs_is_stopped() {
    let folder = with_straggler();
    let hanging_on = |library| {
        let program = format!("./straggler; case $LD_PRELOAD in *{library}*) sleep 1000; esac");
        shell(
            &folder,
            &format!(
                "croupier bench --load 0 --trials 1 --backends adaptive --json - -- sh -c '{program}'"
            ),
        )
    };
    let notes = hanging_on("profiler").exits(0).json()["notes"].to_string();
    assert!(notes.contains("hung or crawled"), "{notes}");
    let record = hanging_on("preload").exits(0).json();
    assert_eq!(record["cells"][0]["trials"][0]["stopped"], true);
}

#[test]
fn an_interruption_keeps_the_whole_blocks_and_ends_the_program() {
    let folder = with_straggler();
    // Two blocks end, and the third run on adaptive does not.
    let program = "./straggler; echo ${CROUPIER_BACKEND-} >>runs; [ $(grep -c . runs) -le 2 ] || { sleep 1000 & echo $! >new; mv new pids; wait; }";
    let line =
        format!("exec croupier bench --load 0 --backends adaptive --json - -- sh -c '{program}'");
    let running = Running::start(&mut script(&folder, &line));
    let pids = folder.path().join("pids");
    await_that("a run hangs", || pids.exists());
    running.signal(libc::SIGTERM);
    let record = running.finish().exits(143).json();
    assert_eq!(record["complete"], false);
    assert!(record["cells"][0]["trials"].as_array().unwrap().len() >= 2);
    assert_all_ended(&pids);
}

#[test]
fn a_gate_holds_every_variant_to_the_untouched_program() {
    let folder = with_straggler();
    let gate = "croupier bench --fail-on-regression --trials 1 --backends";
    let ended = shell(
        &folder,
        &format!("{gate} futex,std --json - -- ./straggler"),
    )
    .exits(1);
    assert_eq!(backends(&ended.json()), ["futex", "std", "pthread"]);
    assert!(ended.stderr.contains("slower than pthread"), "{ended:?}");
    shell(&folder, &format!("{gate} pthread -- ./straggler")).refuses(1, &["no rival"]);
}

#[test]
fn flags_that_cannot_apply_are_refused() {
    let folder = with_straggler();
    for flags in [
        "--threads 2",
        "--work 1us",
        "--backends ring",
        "--backends threads-0",
        "--backends pthread,omp-default",
    ] {
        shell(&folder, &format!("croupier bench {flags} -- ./straggler")).exits(2);
    }
    shell(&folder, "croupier bench --same-output").exits(2);
    shell(&folder, "croupier bench -- ./absent").refuses(1, &["./absent", "No such file"]);
}

#[test]
fn no_child_outlives_a_race_that_is_killed() {
    for signal in [libc::SIGQUIT, libc::SIGKILL] {
        let folder = with_straggler();
        let line = "ulimit -c 0; exec croupier bench -- sh -c 'setsid sleep 1000 & echo $! >new; mv new pid; wait'";
        let running = Running::start(&mut script(&folder, line));
        await_that("the daemon starts", || folder.path().join("pid").exists());
        let pid = fs::read_to_string(folder.path().join("pid")).unwrap();
        running.signal(signal);
        await_that("it ends", || !Path::new("/proc").join(pid.trim()).exists());
    }
}

/// The namespace's first process cannot end until the second has been reaped.
#[test]
#[ignore = "needs pid namespaces"]
fn orphans_whose_ends_depend_on_each_other_are_ended() {
    let folder = with_straggler();
    let job = "unshare --pid sh -c 'sleep 1000 & sleep 1000 &'";
    let shown = shell(&folder, &format!("{BRIEF} -- {job}")).exits(0).stdout;
    assert!(shown.contains("left processes running"), "{shown}");
}
