//! Users' own barriers: sound ones join in, and faulty ones are caught and never timed.

use crate::common::{Ended, Running, await_that, command, run};
use crate::{example, items, process_status};
use serde_json::json;

fn planted(args: &str) -> Ended {
    Running::start(&mut command(example("faulty_barriers"), args)).finish()
}

#[test]
fn stress_passes_sound_backends() {
    let stdout =
        planted("stress --time 150ms --seed 1 --workloads barrier,ship --backends std,pthread,futex,adaptive,ring,sound")
            .exits(0)
            .stdout;
    assert_eq!(stdout.matches("no fault in").count(), 6, "{stdout}");
    run("stress --backends ring --threads 2").refuses(2, &["4 to 7"]);
}

/// Returns the command that the failure suggests.
fn assert_caught(backend: &str, faults: &[&str]) -> String {
    let stdout = planted(&format!("stress --backends {backend} --time 60s --seed 1"))
        .exits(1)
        .stdout;
    assert!(
        stdout.contains(&format!("{backend}: FAILED")) && stdout.contains("in round"),
        "{stdout}"
    );
    assert!(
        faults.iter().any(|fault| stdout.contains(fault)),
        "{stdout}"
    );
    stdout
        .rsplit_once("faulty_barriers")
        .unwrap()
        .1
        .trim_start_matches('\'')
        .to_owned()
}

#[test]
fn stress_catches_a_missing_wake() {
    assert_caught("missing-wake", &["hang"]);
}

#[test]
fn stress_catches_a_missing_generation() {
    assert_caught("no-generation", &["hang"]);
}

#[test]
fn stress_catches_a_late_reset() {
    assert_caught("late-reset", &["hang", "early release", "leaders"]);
}

#[test]
fn stress_catches_two_leaders_and_says_how_to_try_again() {
    let again = assert_caught("two-leaders", &["leaders"]);
    assert!(planted(&again).exits(1).stdout.contains("leaders"));
}

#[test]
fn stress_catches_an_early_release_and_a_panic() {
    assert_caught("one-short", &["early release", "lapped", "leaders"]);
    assert_caught("panics", &["panic"]);
}

#[test]
fn bench_gives_no_time_for_a_wrong_result() {
    for (backend, workload) in [
        ("no-wait", "barrier"),
        ("no-wait", "ship"),
        ("two-leaders", "barrier"),
        ("panics", "ship"),
    ] {
        let args = format!(
            "bench --backends sound,{backend} --workloads {workload} --threads 4 --load 0 --json -"
        );
        let ended = planted(&args).exits(1);
        assert!(
            ended.stderr.contains(&format!("backend {backend} failed")),
            "{}",
            ended.stderr
        );
        assert!(
            items(&ended.json(), "cells")
                .iter()
                .all(|cell| cell["backend"] != backend)
        );
    }
}

#[test]
fn bench_names_a_hang_and_races_the_others_to_the_end() {
    // With one other thread, waking one is waking all, so it hangs only in the second situation.
    let args = "bench --backends missing-wake,std --workloads barrier --threads 2,8 --load 0 --trials 3 --json -";
    let record = planted(args).exits(1).json();
    let cells = items(&record, "cells").iter();
    assert_eq!(
        json!(Vec::from_iter(
            cells.map(|it| json!([it["backend"], items(it, "trials").len()]))
        )),
        json!([["std", 3], ["std", 3]])
    );
    assert_eq!(
        json!([
            record["complete"],
            record["cut_short"],
            record["faulty"][0]["backend"]
        ]),
        json!([false, false, "missing-wake"])
    );
    assert!(record["failure"].as_str().unwrap().contains("hang"));
}

#[test]
fn threads_that_a_fault_leaves_spinning_are_halted_before_the_race_goes_on() {
    let args = "bench --backends no-generation,std --workloads barrier --threads 4 --load 0 --trials 10k --trial-time 20ms --json -";
    let bench = Running::start(&mut command(example("faulty_barriers"), args));
    let is_halted = |thread: &u32| {
        let blocked =
            process_status(*thread, "SigBlk").and_then(|it| u64::from_str_radix(&it, 16).ok());
        // A handler's own signal is blocked while it runs, and a thread that starts or ends blocks all.
        let is_in_handler = blocked.is_some_and(|mask| mask >> (libc::SIGRTMAX() - 2) == 0b10);
        is_in_handler && process_status(*thread, "State").is_some_and(|it| it.starts_with('S'))
    };
    await_that("a thread is halted", || {
        bench.threads_named("supervisor").iter().any(is_halted)
    });
    let strays = bench.threads_named("supervisor");
    await_that("the race goes on", || {
        bench
            .threads_named("supervisor")
            .iter()
            .any(|it| !strays.contains(it))
    });
    for thread in strays {
        assert!(process_status(thread, "State").is_none_or(|it| it.starts_with('S')));
    }
    bench.signal(libc::SIGINT);
    assert_eq!(bench.finish().exits(1).json()["cut_short"], true);
}

#[test]
fn a_table_reports_a_faulty_backend() {
    assert!(
        planted("ship 4 --auto --seed 1 --backend panics")
            .exits(1)
            .stderr
            .contains("error: a player panicked")
    );
}

#[test]
fn an_own_barrier_gets_every_command() {
    let own = |args| {
        Running::start(&mut command(example("own_barrier"), args))
            .finish()
            .exits(0)
    };
    let race = own("bench --threads 4 --load 0 --trials 1 --trial-time 1ms").stdout;
    assert!(race.contains("yielding") && race.contains("adaptive"));
    assert!(
        own("stress --backends yielding --time 1ms --threads 3")
            .stdout
            .contains("no fault")
    );
    assert!(
        own("ship 4 --auto --games 1 --backend yielding --seed 2")
            .stdout
            .contains("My ship sails!")
    );
}
