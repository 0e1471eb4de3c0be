//! Runs that lose their terminal, are suspended, or cannot start their threads.

use crate::common::terminal::Terminal;
use crate::common::{CROUPIER, Running, await_that, command, croupier, read_json};
use crate::{items, process_status};
use std::thread;
use std::time::{Duration, Instant};

const LONG_BENCH: &str = "bench --workloads barrier --threads 2 --trial-time 2ms --trials 10k";
const LONG_TOURNAMENT: &str = "duo-tournament eager random --rounds 1e11 --threads 1";

/// Starts `args` on a terminal, and takes that away once a thread of this name runs.
fn hang_up(args: &str, thread: &str, folder: &std::path::Path) -> Running {
    let mut command = croupier(args);
    let terminal = Terminal::for_command(command.current_dir(folder));
    let running = Running::start(&mut command);
    running.await_thread(thread);
    drop(terminal);
    running
}

#[test]
fn a_lost_terminal_is_an_interruption_and_the_record_is_saved() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    for (args, thread) in [(LONG_BENCH, "supervisor"), (LONG_TOURNAMENT, "strategies")] {
        let running = hang_up(&format!("{args} --json {thread}"), thread, folder);
        running.finish().exits(129);
        assert_eq!(read_json(folder.join(thread))["complete"], false);
    }
    hang_up("stress --time 1h", "supervisor", folder)
        .finish()
        .exits(129);
    hang_up("ship 4 --auto --trace", "player 0", folder)
        .finish()
        .exits(0);
}

#[test]
fn a_repeated_hangup_does_not_end_a_run_that_is_saving() {
    // The record is larger than a pipe holds, so the run cannot end before it is read.
    let args = format!(
        "duo-tournament --pairs {} --rounds 1e9 --json -",
        ["eager"; 32].join(" ")
    );
    let running = Running::start(&mut croupier(&args));
    running.await_listening();
    let start = Instant::now();
    // Any other signal would end the run from one second after the first.
    await_that("two seconds of hangups have passed", || {
        running.signal(libc::SIGHUP);
        start.elapsed() > Duration::from_secs(2)
    });
    assert_eq!(
        items(&running.finish().exits(129).json(), "tables").len(),
        496
    );
}

#[test]
fn a_hangup_that_was_inherited_as_ignored_stays_ignored() {
    let running = Running::start(&mut command(
        "nohup",
        &format!("'{CROUPIER}' {LONG_TOURNAMENT}"),
    ));
    running.await_listening();
    // Of two pending signals, SIGHUP would be taken first.
    running.signal(libc::SIGHUP);
    running.signal(libc::SIGTERM);
    running.finish().exits(143);
}

/// Stops the process for `time`.
fn suspend(running: &Running, time: Duration) {
    running.signal(libc::SIGSTOP);
    await_that("it stops", || {
        process_status(running.pid(), "State").is_some_and(|state| state.starts_with('T'))
    });
    thread::sleep(time);
    running.signal(libc::SIGCONT);
}

#[test]
fn a_suspended_block_is_run_again() {
    let args = "bench --workloads barrier --backends std,futex --threads 2 --load 0 --trials 2 --trial-time 150ms --json -";
    let bench = Running::start(&mut croupier(args));
    // The first two blocks are the warm-up and the latencies, so this reaches both kinds that count.
    for trials in [3, 4] {
        let mut seen = std::collections::BTreeSet::new();
        await_that("more trials begin", || {
            // A trial's supervisor is its first thread, and the workers inherit the name.
            seen.extend(bench.threads_named("supervisor").into_iter().min());
            seen.len() >= trials
        });
        suspend(&bench, Duration::from_secs(2));
    }
    let record = bench.finish().exits(0).json();
    assert!(
        record["notes"]
            .to_string()
            .contains("2 blocks were run again"),
        "{record}"
    );
    for cell in items(&record, "cells") {
        let trials = items(cell, "trials").iter().map(|trial| &trial["ns"]);
        assert_eq!(trials.len(), 2);
        for ns in trials.chain([&cell["latency_ns"]["max"]]) {
            assert!(ns.as_f64().unwrap() < 2e9, "{cell}");
        }
    }
}

#[test]
fn a_tournament_s_seconds_leave_out_a_suspension() {
    let (start, stopped) = (Instant::now(), Duration::from_secs(1));
    let running = Running::start(&mut croupier(&format!("{LONG_TOURNAMENT} --json -")));
    running.await_thread("strategies");
    suspend(&running, stopped);
    running.signal(libc::SIGINT);
    let seconds = running.finish().exits(130).json()["seconds"]
        .as_f64()
        .unwrap();
    assert!(
        seconds < (start.elapsed() - stopped / 2).as_secs_f64(),
        "{seconds}"
    );
}

#[test]
fn stress_hunts_for_its_whole_time_besides_a_suspension() {
    let (start, time) = (Instant::now(), Duration::from_secs(1));
    let running = Running::start(&mut croupier("stress --backends std --threads 2 --time 1s"));
    running.await_thread("supervisor");
    suspend(&running, time);
    running.finish().exits(0);
    assert!(start.elapsed() > time + time * 9 / 10);
}

#[test]
fn a_thread_that_cannot_start_names_the_limits() {
    // Address space for no thread at all, and then for a few.
    for kilobytes in [400_000, 2_900_000] {
        for args in [
            "bench --workloads barrier --threads 64 --load 0",
            "bench --workloads barrier --threads 2 --load 64",
            "stress --threads 64",
            "duo-tournament eager eager --threads 64",
            "ship 7 --auto",
        ] {
            let script = format!(r#"-c 'ulimit -v {kilobytes}; exec "$0" {args}' '{CROUPIER}'"#);
            let mut limited = command("sh", &script);
            limited
                .env("RUST_MIN_STACK", "536870912")
                .env("MALLOC_ARENA_MAX", "1");
            let ended = Running::start(&mut limited).finish().exits(1);
            for words in [
                &format!("`ulimit -v` (now {kilobytes})"),
                "ulimit -u",
                "pids.max",
            ] {
                assert!(ended.stderr.contains(words), "{args}: {}", ended.stderr);
            }
            assert!(!ended.stdout.contains("FAILED"), "{}", ended.stdout);
        }
    }
}
