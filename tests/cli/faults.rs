//! Users' own barriers: sound ones join in, and faulty ones are caught and never timed.

use crate::common::{Ended, Running, command, run};
use crate::{example, items};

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
fn bench_names_a_hang_and_saves_what_it_measured() {
    // With one other thread, waking one is waking all.
    let args = "bench --backends missing-wake --workloads barrier --threads 2,8 --load 0 --trials 3 --json -";
    let record = planted(args).exits(1).json();
    assert_eq!(
        (&record["complete"], items(&record, "cells").len()),
        (&false.into(), 1)
    );
    let failure = record["failure"].as_str().unwrap();
    assert!(
        failure.contains("missing-wake") && failure.contains("hang"),
        "{failure}"
    );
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
