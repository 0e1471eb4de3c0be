//! `storm`, against our tables, against small C programs with the classic faults, and by pid.

mod handlers;
mod interruptions;
mod programs;
mod records;
mod surroundings;

use crate::common::{CROUPIER, Running, await_that, built_by, command, croupier, run, run_in};
use crate::{items, process_status};
use serde_json::Value;

/// A short storm that starts once the program says so.
const BRIEF: &str = "storm --bursts 10 --burst-size 30 --ready ^ready --json -";

/// Builds a program from `tests/programs` and storms it.
#[track_caller]
fn storm_c(name: &str, args: &str, status: i32) -> Value {
    let args = format!("{BRIEF} {args} -- ./{name} loud");
    run_in(built_by("cc", &[name]).path(), &args)
        .exits(status)
        .json()["targets"][0]
        .take()
}

/// Storms a bash script, in which `$storm` is the pid of its keeper's parent.
#[track_caller]
fn storm_script(script: &str, args: &str, status: i32) -> Value {
    let mut storm = croupier(&format!("{BRIEF} {args} -- bash -c"));
    let script = format!("read -r _ _ _ storm _ </proc/$PPID/stat; {script}");
    Running::start(storm.arg(script))
        .finish()
        .exits(status)
        .json()["targets"][0]
        .take()
}

#[track_caller]
fn assert_failure(target: &Value, words: &[&str]) {
    let failure = target["failure"].as_str().expect("a failure");
    for word in words {
        assert!(failure.contains(word), "no {word:?} in {failure}");
    }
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
fn the_sender_waits_while_the_queue_is_full() {
    // The limit counts all of this user's pending signals, so it leaves room for other tests'.
    let script = "-c 'ulimit -i 2000; exec \"$0\" storm --backends ring --queued --bursts 1 --burst-size 50k --json -'";
    let record = Running::start(command("bash", script).arg(CROUPIER))
        .finish()
        .exits(0)
        .json();
    assert_eq!(
        record["targets"][0]["sent"],
        record["targets"][0]["table"]["received"]
    );
}

#[test]
fn half_the_queue_is_left_for_other_programs() {
    let folder = built_by("cc", &["handler_deadlock"]);
    let script = "-c 'ulimit -i 400; exec \"$0\" storm --queued --ready ready --timeout 2s --json - -- ./handler_deadlock'";
    let mut storm = command("bash", script);
    let record = Running::start(storm.arg(CROUPIER).current_dir(&folder))
        .finish()
        .exits(1)
        .json();
    let target = &record["targets"][0];
    assert_failure(target, &["pending"]);
    assert!(target["sent"].as_u64().unwrap() <= 1 + 200, "{target}");
}

#[test]
fn a_queue_with_no_room_is_not_called_a_hang() {
    let script =
        "-c 'ulimit -i 0; exec \"$0\" storm --queued --timeout 100ms --json - -- sleep 1000'";
    let record = Running::start(command("bash", script).arg(CROUPIER))
        .finish()
        .exits(1)
        .json();
    assert_failure(&record["targets"][0], &["cannot signal it", "ulimit -i"]);
    assert!(record["targets"][0]["exit"].is_null());
}

#[test]
fn a_pid_that_dies_or_stops_answering_fails() {
    let folder = built_by("cc", &["handler_deadlock"]);
    for (signal, cause) in [("USR1", "stopped answering"), ("HUP", "it ended")] {
        let mut program = Running::start(&mut command(folder.path().join("handler_deadlock"), ""));
        program.line();
        let args = format!(
            "storm --pid {} --signal {signal} --timeout 2s --json -",
            program.pid()
        );
        assert_failure(&run(&args).exits(1).json()["targets"][0], &[cause]);
    }
}

#[test]
fn a_pid_takes_the_chosen_signals() {
    let script = "-c 'trap : USR2; trap \"exit 7\" TERM; echo ready; while :; do sleep 0.01; done'";
    let mut program = Running::start(&mut command("bash", script));
    program.line();
    let flags = "--signal usr2 --bursts 1 --burst-size 1 --stop --stop-signal term";
    run(&format!("storm --pid {} {flags}", program.pid())).exits(0);
    program.finish().exits(7);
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
fn nothing_that_a_program_starts_outlives_the_storm() {
    let script = "trap '' USR1 HUP; sleep 1000 & echo $! >started
        setsid sh -c 'sleep 1000 & echo $! >>started'
        echo $$ $PPID $(cut -d' ' -f6 /proc/$$/stat) >>started; mv started pids; echo ready; exec sleep 1000";
    for signal in [
        None,
        Some(libc::SIGINT),
        Some(libc::SIGQUIT),
        Some(libc::SIGKILL),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let settle = signal.map_or("0", |_| "1h");
        let args =
            format!("-c 'ulimit -c 0; exec \"$0\" {BRIEF} --settle {settle} -- sh -c \"$1\"'");
        let mut storm = Running::start(
            command("sh", &args)
                .args([CROUPIER, script])
                .current_dir(&folder),
        );
        let pids = folder.path().join("pids");
        await_that("the program has started its helpers", || pids.exists());
        signal.inspect(|&signal| storm.signal(signal));
        storm.await_exit();
        let pids = std::fs::read_to_string(pids).unwrap();
        assert_eq!(pids.split_whitespace().count(), 5);
        for pid in pids.split_whitespace().map(|pid| pid.parse().unwrap()) {
            await_that("it is gone", || {
                process_status(pid, "State").is_none_or(|state| state.contains("zombie"))
            });
        }
    }
}

#[test]
fn bad_arguments_are_refused() {
    // With no bursts, not even a broken guard could send anything.
    run("storm --bursts 0 --pid 0").refuses(2, &["1 or above"]);
    run("storm --bursts 0 --pid -1").refuses(2, &["1 or above"]);
    for (args, words) in [
        ("--signal HUPP -- true", ["--signal", "expected a signal"]),
        ("--signal kill -- true", ["--signal", "SIGKILL"]),
        ("--stop-signal 0 -- true", ["--stop-signal", "from 1"]),
        (
            "--signal HUP --queued -- true",
            ["SIGHUP", "does not queue"],
        ),
        ("--signal INT -- true", ["SIGINT", "must differ"]),
        ("--signal HUP", ["--pid", "COMMAND"]),
        ("--signal HUP --backends ring", ["--signal", "--backends"]),
        ("--expect-count 1 -- true", ["required", "--count"]),
        (
            "--expect-status 256 -- true",
            ["--expect-status", "0 to 255"],
        ),
        ("--ready '(' -- true", ["--ready", "unclosed group"]),
    ] {
        run(&format!("storm {args}")).refuses(2, &words);
    }
    for flag in ["--stop-signal TERM", "--ready up", "--expect-status 0"] {
        let args = format!("storm --bursts 0 --pid {} {flag}", std::process::id());
        run(&args).refuses(2, &["--pid"]);
    }
    run("storm --stop").refuses(2, &["--pid"]);
    run("storm --count '(' -- true").refuses(2, &["--count", "unclosed group"]);
    assert!(
        run("storm -- ./no-such-program")
            .exits(1)
            .stdout
            .contains("cannot start it")
    );
}
