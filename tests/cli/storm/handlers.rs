//! A handler that never returns is a failure, even where every signal is still taken.

use super::{BRIEF, assert_failure, built_by};
use crate::common::{CROUPIER, Running, command, run, run_in};
use std::thread;

/// Storms all the cases at once, since a failure takes the whole timeout.
fn storm_each(cases: &[&str], status: i32, check: impl Fn(&serde_json::Value) + Sync) {
    let folder = built_by("cc", &["handlers"]);
    let storm = |case: &str| {
        let args = format!(
            "storm --ready ready --json - {}",
            case.replace(':', "-- ./handlers")
        );
        check(&run_in(folder.path(), &args).exits(status).json()["targets"][0]);
    };
    thread::scope(|scope| {
        cases
            .iter()
            .for_each(|case| _ = scope.spawn(|| storm(case)))
    });
}

#[test]
fn a_handler_that_never_returns_fails() {
    let cases = [
        "--bursts 3 : nodefer deadlock",
        "--bursts 3 : nodefer deadlock altstack",
        "--bursts 3 : nodefer deadlock threads",
        "--bursts 3 : nodefer spin",
        "--bursts 1 --burst-size 5 --queued : nodefer deadlock",
        "--bursts 1 --burst-size 1 : nodefer deadlock",
        "--bursts 1 --burst-size 1 : deadlock",
        "--bursts 3 : deadlock once threads",
        "--bursts 3 : deadlock once threads starting",
    ];
    storm_each(&cases, 1, |target| {
        assert_failure(target, &["handler for SIG", "did not return"]);
        assert_eq!(target["exit"], "hung");
    });
}

#[test]
fn a_sound_handler_is_not_accused() {
    let cases = [
        "--bursts 3 : nodefer",
        "--bursts 3 : nodefer altstack threads",
        "--bursts 3 : nodefer busy",
        "--bursts 2 --burst-size 9 : nodefer slow",
        "--bursts 2 --burst-size 9 --queued : nodefer slow altstack",
        "--bursts 3 : slow threads",
        "--bursts 3 : retire threads",
        "--bursts 3 : threads starting",
        "--bursts 3 : descend",
    ];
    storm_each(&cases, 0, |target| assert_eq!(target["survived"], true));
}

#[test]
fn a_running_process_is_held_to_the_same() {
    let folder = built_by("cc", &["handlers"]);
    // The storm takes the place of the process's parent, which may look at it on any system.
    let script = "-c 'mkfifo up; ./handlers nodefer deadlock >up & read -r _ <up; \
         exec \"$0\" storm --pid $! --bursts 3 --timeout 2s --stop --stop-signal TERM --json -'";
    let mut storm = command("sh", script);
    let ended = Running::start(storm.arg(CROUPIER).current_dir(&folder)).finish();
    assert_failure(&ended.exits(1).json()["targets"][0], &["did not return"]);
}

#[test]
#[ignore = "needs python3; .ci/run runs it"]
fn an_interpreter_passes_unless_its_handler_deadlocks() {
    for (handler, status) in [("time.sleep(0.001)", 0), ("lock.acquire()", 1)] {
        let script = format!(
            "import signal, threading, time\nlock = threading.Lock()\nlock.acquire()\n\
             signal.signal(signal.SIGUSR1, lambda *_: {handler})\nprint(\"ready\", flush=True)\ntime.sleep(1000)"
        );
        run(&format!("{BRIEF} -- python3 -c '{script}'")).exits(status);
    }
}
