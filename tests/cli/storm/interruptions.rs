//! What happens to the storm itself is never held against its target.

use super::storm_script;
use crate::common::{Running, command, croupier};
use serde_json::{Value, json};
use std::os::unix::process::CommandExt;
use std::time::{Duration, Instant};

/// Suspends the storm for three seconds, as Ctrl-Z and `fg` would.
const SUSPEND: &str = "kill -STOP $storm; sleep 3; kill -CONT $storm";

#[track_caller]
fn assert_not_judged(target: &Value) {
    assert_eq!(
        json!([target["interrupted"], target["failure"], target["survived"]]),
        json!([true, null, null])
    );
}

#[test]
fn an_interruption_of_the_storm_s_group_is_no_failure() {
    for (signal, status) in [("INT", 130), ("TERM", 143), ("HUP", 129)] {
        for target in [
            "--backends ring,futex --bursts 1G",
            "--settle 1h -- sleep 1000",
        ] {
            let storm =
                Running::start(croupier(&format!("storm --json - {target}")).process_group(0));
            storm.await_thread("waitid");
            let kill = format!("-c 'kill -{signal} -- -{}'", storm.pid());
            Running::start(&mut command("bash", &kill))
                .finish()
                .exits(0);
            let record = storm.finish().exits(status).json();
            assert_eq!(record["complete"], false);
            assert_not_judged(&record["targets"][0]);
        }
    }
}

#[test]
fn a_target_that_is_ended_together_with_the_storm_has_not_failed() {
    assert_not_judged(&storm_script("kill -TERM $storm $$", "", 143));
}

#[test]
fn a_suspension_is_neither_a_hang_nor_a_stop_time() {
    let script = format!(
        "trap '' USR1; trap '{SUSPEND}; sleep 0.1; exit 0' TERM; echo ready; while :; do :; done"
    );
    let target = storm_script(&script, "--stop-signal TERM --timeout 2s", 0);
    assert_eq!(
        json!([target["exit"], target["stop_ns"]]),
        json!([{"status": 0}, null])
    );
}

#[test]
fn a_suspension_does_not_use_up_the_wait_for_ready() {
    let script = format!("trap '' USR1; {SUSPEND}; sleep 0.1; echo ready; exec sleep 1000");
    assert!(storm_script(&script, "--timeout 2s", 0)["stop_ns"].is_u64());
}

#[test]
fn a_suspension_is_left_out_of_the_bursts_time() {
    let script = format!(
        "trap 'trap \"\" USR1; {SUSPEND}; echo resumed' USR1; echo ready; while :; do :; done"
    );
    let start = Instant::now();
    let target = storm_script(
        &script,
        "--gap 50ms --count resumed --expect-count 1 --timeout 1min",
        0,
    );
    let bursts = Duration::from_nanos(target["burst_ns"].as_u64().unwrap());
    assert!(
        bursts + Duration::from_secs(3) < start.elapsed(),
        "{target}"
    );
}
