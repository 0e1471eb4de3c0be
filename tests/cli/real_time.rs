//! Under `chrt`, on one CPU, every command either works or refuses at once.

use crate::common::{CROUPIER, Running, command, example};
use crate::process_status;
use std::path::Path;

/// `timeout` stays outside the policy, so it can always end a run that keeps the CPU.
fn start(policy: &str, program: impl AsRef<Path>, args: &str) -> Running {
    let cpus = process_status(std::process::id(), "Cpus_allowed_list").unwrap();
    let (cpu, program) = (
        cpus.rsplit([',', '-']).next().unwrap(),
        program.as_ref().display(),
    );
    let line = format!("-s KILL 10 taskset -c {cpu} chrt {policy} '{program}' {args}");
    Running::start(&mut command("timeout", &line))
}

#[test]
#[ignore = "needs the privilege to use chrt; .ci/run runs it"]
fn what_would_never_give_the_core_back_is_refused() {
    for args in ["bench --load 1", "bench", "stress"] {
        let ended = start("-f 1", CROUPIER, args).finish();
        ended.refuses(2, &["SCHED_FIFO", "busy thread"]);
    }
    let ended = start(
        "-f 1",
        example("faulty_barriers"),
        "ship 4 --auto --backend spins",
    )
    .finish();
    ended.refuses(2, &["SCHED_FIFO", "only spins"]);
}

#[test]
#[ignore = "needs the privilege to use chrt; .ci/run runs it"]
fn trials_end_even_if_their_threads_never_wait() {
    let bench = "bench --workloads barrier --trials 1 --trial-time 5ms --json -";
    for (policy, rest) in [
        ("-f 1", "--threads 1,4 --load 0"),
        ("-f 99", "--threads 1 --load 0"),
        ("-r 1", "--threads 2 --load 1 --backends futex"),
        ("--reset-on-fork -f 1", "--threads 2 --load 1"),
    ] {
        let ended = start(policy, CROUPIER, &format!("{bench} {rest}")).finish();
        assert_eq!(ended.exits(0).json()["complete"], true);
    }
}

#[test]
#[ignore = "needs the privilege to use chrt; .ci/run runs it"]
fn the_first_signal_is_heard() {
    for policy in ["-f 1", "-r 1"] {
        for (program, args, status) in [
            (CROUPIER.into(), "ship 4 --auto", 0),
            (
                example("faulty_strategies"),
                "duo-tournament eager hangs-in-choose --seed 3",
                143,
            ),
        ] {
            let mut running = start(policy, program, args);
            running.line();
            // `timeout` passes it on.
            running.signal(libc::SIGTERM);
            running.finish().exits(status);
        }
    }
}

#[test]
#[ignore = "needs the privilege to use chrt; .ci/run runs it"]
fn machine_leaves_out_what_would_keep_the_core() {
    for policy in ["-f 1", "-r 1"] {
        let ended = start(policy, CROUPIER, "machine --trials 1 --json -").finish();
        let record = ended.exits(0).json();
        assert!(record["notes"].to_string().contains("real-time policy"));
        assert_eq!(record["cells"][0]["backend"], "yield");
    }
}
