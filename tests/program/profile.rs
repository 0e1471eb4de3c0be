//! The profile of a program's threads, on programs with a cause planted.

use crate::common::{built_by, read_json};
use crate::shell;
use serde_json::Value;
use std::thread::available_parallelism;

/// What is shown, and the record. Each group's shares must add up.
fn profile_under(wrapper: &str, program: &str) -> (String, Value) {
    let folder = built_by("cc", &["planted"]);
    let flags = "--load 0 --trials 1 --backends default --json r.json --html r.html";
    let shown = shell(
        &folder,
        &format!("{wrapper} croupier bench {flags} -- {program}"),
    )
    .exits(0)
    .stdout;
    shell(&folder, "grep -q 'that wanted to' r.html").exits(0);
    let record = read_json(folder.path().join("r.json"));
    for group in record["threads"].as_array().unwrap() {
        let shares =
            ["running_share", "runnable_share", "sleeping_share"].map(|it| figure(&group[it]));
        let sleeps: f64 = group["sleeps"]
            .as_object()
            .unwrap()
            .values()
            .map(figure)
            .sum();
        assert!(
            (shares.iter().sum::<f64>() - 1.0).abs() + (sleeps - shares[2]).abs() < 1e-6,
            "{group}"
        );
    }
    (shown, record)
}

fn profile(cause: &str) -> (String, Value) {
    profile_under("", &format!("./planted {cause}"))
}

fn figure(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

/// A busy machine adds waiting for a core to any of these, but no other.
#[track_caller]
fn assert_diagnosis(shown: &str, expected: &[&str]) {
    let all = [
        "one thread, so",
        "serial phase",
        "wait for one thread",
        "take turns",
        "spinning",
        "yielding",
        "on I/O",
        "throttled",
    ];
    let found = Vec::from_iter(all.into_iter().filter(|it| shown.contains(it)));
    assert_eq!(found, expected, "{shown}");
}

#[test]
fn one_thread_is_an_answer() {
    assert_diagnosis(&profile("one").0, &["one thread, so"]);
    let folder = built_by("cc", &[]);
    let shown = shell(&folder, "croupier bench --load 0 -- true")
        .exits(0)
        .stdout;
    assert!(
        shown.ends_with("It has one thread, so there is nothing to tune.\n"),
        "{shown}"
    );
}

#[test]
fn more_threads_than_cores_is_not_the_barriers_fault() {
    let (shown, record) = profile("crowded");
    assert!(shown.contains("more threads than cores"), "{shown}");
    assert!(
        figure(&record["threads"][0]["runnable_share"]) > 0.3,
        "{shown}"
    );
    let total = |share: &str| {
        record["barriers"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| figure(&it[share]))
            .sum::<f64>()
    };
    assert!(
        total("waiting_share") + total("core_share") <= 1.0,
        "{shown}"
    );
    assert!(total("core_share") > total("waiting_share"), "{shown}");
}

#[test]
fn one_thread_working_alone_is_told_apart_by_its_kind() {
    // With one core, working alone costs nothing.
    if available_parallelism().unwrap().get() > 1 {
        assert_diagnosis(&profile("serial").0, &["serial phase"]);
        assert_diagnosis(&profile("straggler").0, &["wait for one thread"]);
        assert_diagnosis(&profile("turns").0, &["take turns"]);
    }
}

#[test]
#[ignore = "needs leave to trace a child"]
fn spinning_and_yielding_are_told_from_work() {
    assert_diagnosis(&profile("spins").0, &["spinning"]);
    assert!(profile("yields").0.contains("goes on yielding"));
    let (shown, record) = profile("even");
    assert_eq!(record["profile"]["spinning_share"], 0.0, "{shown}");
}

#[test]
fn waiting_on_io() {
    let (shown, record) = profile("io");
    assert_diagnosis(&shown, &["one thread, so", "on I/O"]);
    let sleeps = &record["threads"][0]["sleeps"];
    assert!(
        figure(&sleeps["io"]) > 0.3 && figure(&sleeps["timer"]) > 0.3,
        "{sleeps}"
    );
}

#[test]
#[ignore = "needs the right to make a cgroup"]
fn throttling() {
    let (shown, _) = profile_under("$CHECKOUT/scripts/with_quota.sh 0.2", "./planted even");
    assert!(shown.contains("throttled by its cgroup"), "{shown}");
}

#[test]
fn brief_threads_and_child_processes_are_not_lost() {
    let (shown, record) = profile_under("", "sh -c './planted brief; exit'");
    let workers = &record["threads"][0];
    assert!(
        workers["is_main"] == false && workers["process"] == "planted",
        "{shown}"
    );
    // A thread that is seen before it has named itself is in a group apart.
    let groups = record["threads"].as_array().unwrap().iter();
    let cpu_seconds = |it: &Value| figure(&it["seconds"]) * figure(&it["running_share"]);
    let cpu_seconds: f64 = groups
        .filter(|it| it["is_main"] == false)
        .map(cpu_seconds)
        .sum();
    assert!(
        cpu_seconds > 0.25,
        "1,000 threads did 0.3 ms of work each\n{shown}"
    );
    assert!(
        shown.contains("only for moments") && !shown.contains("serial"),
        "{shown}"
    );
    assert!(shown.contains("sh (main)"), "{shown}");
}

#[test]
fn hundreds_of_processes_get_a_diagnosis_and_no_thread_count() {
    let folder = built_by("cc", &["planted"]);
    let job = "sh -c 'for i in $(seq 200); do ./planted moment & done; wait'";
    let shown = shell(
        &folder,
        &format!("croupier bench --load 0 --trials 1 -- {job}"),
    )
    .exits(0)
    .stdout;
    assert!(
        shown.contains("more threads than cores") && shown.contains("threads-1 is left out"),
        "{shown}"
    );
}
