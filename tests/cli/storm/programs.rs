//! Correct programs pass, and faulty ones fail with the cause.

use super::{BRIEF, assert_failure, built_by, storm_c, storm_script};
use crate::common::run_in;
use serde_json::json;

/// Prints a line for each SIGHUP that it sees, and exits with 3 on SIGTERM.
const DAEMON: &str =
    "trap 'echo reloaded' HUP; trap 'exit 3' TERM; echo ready; while :; do sleep 0.01; done";
const DAEMON_SIGNALS: &str = "--signal hup --stop-signal SIGTERM";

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
fn a_daemon_is_held_to_its_status_and_its_count() {
    let storm = |flags, status| {
        storm_script(
            DAEMON,
            &format!("{DAEMON_SIGNALS} --count reloaded {flags}"),
            status,
        )
    };
    let target = storm("--expect-status 3 --expect-count 1", 0);
    assert_eq!(
        json!([target["exit"], target["last_lines"]]),
        json!([{"status": 3}, null])
    );
    assert_failure(&storm("--expect-status 0", 1), &["status 3, where 0"]);
    assert_failure(
        &storm("--expect-count 301 --timeout 2s", 1),
        &["--expect-count is 301"],
    );
}

#[test]
fn dying_of_the_stop_signal_counts_as_a_shell_s_status() {
    let script = "trap '' USR1; echo ready; exec sleep 1000";
    assert_eq!(
        storm_script(script, "--expect-status 130", 0)["ignores_signal"],
        true
    );
    assert_failure(
        &storm_script(script, "--expect-status 0", 1),
        &["killed by SIGINT", "status 0"],
    );
}

#[test]
fn a_program_that_takes_one_signal_and_deadlocks_fails() {
    let folder = built_by("cc", &["handler_deadlock"]);
    for (flags, signal) in [
        ("", "SIGUSR1"),
        ("--bursts 1 --burst-size 2", "SIGUSR1"),
        ("--bursts 2 --queued", "SIGRTMIN"),
    ] {
        let args =
            format!("storm --ready ready --timeout 2s --json - {flags} -- ./handler_deadlock");
        let target = &run_in(folder.path(), &args).exits(1).json()["targets"][0];
        assert_failure(target, &["stopped answering", signal]);
        assert_eq!(target["exit"], "hung");
    }
}

#[test]
fn a_queue_may_take_longer_than_the_timeout_to_drain() {
    let flags = "--signal RTMIN+1 --timeout 2s --count ^arrival --expect-status 0";
    assert_eq!(storm_c("slow_signalfd", flags, 0)["matches"], 300);
}

#[test]
fn the_stop_reaches_the_command_that_a_shell_waits_for() {
    for stop in ["INT", "TERM"] {
        let script = format!(
            "trap 'echo late' USR1; trap 'exit 0' {stop}; sh -c 'echo ready; exec sleep 1000'; exit 1"
        );
        storm_script(
            &script,
            &format!("--stop-signal {stop} --expect-status 0"),
            0,
        );
    }
}

#[test]
fn answers_that_lag_behind_the_signals_are_awaited() {
    // Without a trap, bash drops a SIGINT that comes just as its foreground command ends by itself.
    let script = "trap 'sleep 0.5; echo answered' USR1; trap 'exit 0' INT; echo ready; while :; do sleep 0.01; done";
    storm_script(script, "--count answered --expect-count 1", 0);
}

#[test]
fn ready_waits_for_a_slow_start() {
    let script = format!("echo starting; sleep 1; exec >&2; {DAEMON}");
    assert_eq!(storm_script(&script, DAEMON_SIGNALS, 0)["sent"], 300);
    let silent = storm_script("exec sleep 1000", "--timeout 100ms", 1);
    assert_failure(&silent, &["no line matched --ready"]);
    assert_eq!(silent["sent"], 0);
    assert_failure(&storm_script("exit 4", "", 1), &["status 4"]);
}

#[test]
fn a_death_in_the_first_burst_comes_with_advice() {
    let script = "echo ready; exec sleep 1000";
    let target = storm_script(script, "--gap 0", 1);
    assert_failure(&target, &["killed by SIGUSR1", "--ready", "--settle"]);
    assert_failure(
        &storm_script(script, "--signal 34", 1),
        &["musl", "--signal 35"],
    );
}

#[test]
fn a_failure_names_the_signal_and_keeps_the_last_lines() {
    let script = r"ulimit -c 0; trap '' USR1; echo ready
        trap 'seq 50; printf \\033[31moops >&2; kill -SEGV $$' TERM; while :; do :; done";
    let target = storm_script(script, "--stop-signal TERM", 1);
    assert_failure(&target, &["crashed while stopping", "SIGSEGV"]);
    let numbers: Vec<_> = (41..=50).map(|line| line.to_string()).collect();
    assert_eq!(
        target["last_lines"],
        json!({"stdout": numbers, "stderr": ["oops"]})
    );
}

#[test]
#[ignore = "needs musl-gcc"]
fn a_musl_program_passes_with_its_own_sigrtmin() {
    let folder = built_by("musl-gcc", &["sigwait_loop"]);
    let storm = |flags| {
        run_in(
            folder.path(),
            &format!("{BRIEF} {flags} -- ./sigwait_loop loud"),
        )
    };
    assert_failure(
        &storm("--queued").exits(1).json()["targets"][0],
        &["--signal 35"],
    );
    storm("--queued --signal 35 --count arrival --expect-count 300").exits(0);
}
