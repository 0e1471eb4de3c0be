//! `storm`, against our tables, against small C programs with the classic faults, and by pid.

use crate::common::{Running, await_that, command, croupier, in_checkout, run, run_in};
use crate::{folder_with, items, process_status};
use serde_json::{Value, json};

/// Builds a program from `tests/programs` and storms it.
fn storm_c(name: &str, args: &str, status: i32) -> Value {
    let folder = folder_with(&[]);
    let mut build = command("cc", "-O1 -pthread -o program");
    build
        .arg(in_checkout(&format!("tests/programs/{name}.c")))
        .current_dir(&folder);
    Running::start(&mut build).finish().exits(0);
    let args =
        format!("storm --bursts 10 --burst-size 30 --settle 1s --json - {args} -- ./program loud");
    run_in(folder.path(), &args).exits(status).json()["targets"][0].clone()
}

#[test]
fn tables_balance_and_lose_no_queued_signal() {
    let record =
        run("storm --backends futex,ring --queued --bursts 4 --burst-size 5k --seed 1 --json -")
            .exits(0)
            .json();
    assert_eq!(items(&record, "targets").len(), 2);
    for target in items(&record, "targets") {
        assert_eq!(target["sent"], target["table"]["received"]);
        assert!(
            target["sent"].as_u64() > Some(20_000) && target["table"]["games"].as_u64() >= Some(20)
        );
        assert!(target["table"]["latency_ns"]["p50"].is_u64() && target["stop_ns"].is_u64());
    }
}

#[test]
fn merged_signals_are_shown() {
    let record = run("storm --backends ring --bursts 2 --burst-size 50k --seed 1 --json -")
        .exits(0)
        .json();
    let (sent, table) = (
        record["targets"][0]["sent"].as_u64().unwrap(),
        &record["targets"][0]["table"],
    );
    assert!(table["merged"].as_u64() > Some(0));
    assert_eq!(
        table["received"].as_u64().unwrap() + table["merged"].as_u64().unwrap(),
        sent
    );
}

#[test]
fn a_sound_program_survives_and_its_lines_are_counted() {
    let target = storm_c("sigwait_loop", "--queued --count ^arrival$", 0);
    assert_eq!(
        json!([target["survived"], target["exit"], target["matches"]]),
        json!([true, {"status": 0}, 300])
    );
}

#[test]
fn a_mask_set_too_late_is_found() {
    let target = storm_c("late_mask", "", 1);
    assert_eq!(
        json!([target["survived"], target["exit"]]),
        json!([false, {"signal": libc::SIGUSR1}])
    );
}

#[test]
fn a_deadlock_on_sigint_is_reported_as_hung() {
    let target = storm_c("barrier_deadlock", "", 1);
    assert_eq!(
        json!([target["survived"], target["exit"]]),
        json!([true, "hung"])
    );
}

#[test]
fn a_child_starts_with_nothing_blocked_or_ignored() {
    let args =
        "storm --count '^Sig(Blk|Ign):\\s0+$' --settle 1min --json - -- cat /proc/self/status";
    assert_eq!(run(args).exits(1).json()["targets"][0]["matches"], 2);
}

#[test]
fn the_sender_waits_while_the_queue_is_full() {
    // The limit counts all of this user's pending signals, so it leaves room for other tests'.
    let script = "-c 'ulimit -i 2000; exec \"$0\" storm --backends ring --queued --bursts 1 --burst-size 50k --json -'";
    let record = Running::start(command("bash", script).arg(crate::common::CROUPIER))
        .finish()
        .exits(0)
        .json();
    assert_eq!(
        record["targets"][0]["sent"],
        record["targets"][0]["table"]["received"]
    );
}

#[test]
fn a_pid_is_stopped_only_when_asked() {
    let mut table = Running::start(&mut croupier("ship 7 --format jsonl"));
    table.line();
    let storm = |flag| {
        run(&format!(
            "storm --pid {} --queued --bursts 3 --burst-size 1 {flag}",
            table.pid()
        ))
        .exits(0)
    };
    assert!(storm("").stdout.contains("sent 3 SIGRTMIN"));
    storm("--stop");
    assert_eq!(
        table.finish().exits(0).json_lines().pop().unwrap()["arrivals"],
        6
    );
}

#[test]
fn no_child_outlives_the_storm() {
    for signal in [libc::SIGINT, libc::SIGKILL] {
        let mut storm = Running::start(&mut croupier("storm --settle 1h -- sleep 1000"));
        storm.await_thread("waitid");
        let tasks = std::fs::read_dir("/proc").unwrap().flatten();
        let mut pids = tasks.flat_map(|entry| entry.file_name().to_str()?.parse().ok());
        let child = pids
            .find(|&pid| process_status(pid, "PPid") == Some(storm.pid().to_string()))
            .unwrap();
        storm.signal(signal);
        storm.await_exit();
        await_that("the child is gone", || {
            process_status(child, "State").is_none_or(|state| state.contains("zombie"))
        });
    }
}

#[test]
fn bad_arguments_are_refused() {
    // With no bursts, not even a broken guard could send anything.
    run("storm --bursts 0 --pid 0").refuses(2, &["1 or above"]);
    run("storm --bursts 0 --pid -1").refuses(2, &["1 or above"]);
    run("storm --stop").refuses(2, &["--pid"]);
    run("storm --count '(' -- true").refuses(2, &["--count", "unclosed group"]);
    assert!(
        run("storm -- ./no-such-program")
            .exits(1)
            .stdout
            .contains("cannot start it")
    );
}
