//! Channels with many ends, in `bench`, `stress` and `freeze`.

use crate::common::{Ended, Running, command, run, run_in};
use crate::{example, folder_with, items, read_json};
use serde_json::{Value, json};

fn planted(args: &str) -> Ended {
    Running::start(&mut command(example("faulty_channels"), args)).finish()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn stress_passes_every_sound_channel_at_every_capacity() {
    let args = "stress fan-in,mpmc,request --threads 2,5 --time 150ms --backends";
    let stdout = planted(&format!("{args} std,crossbeam,croupier,sound"))
        .exits(0)
        .stdout;
    assert_eq!(stdout.matches("no fault in").count(), 12, "{stdout}");
    for capacity in ["0", "1", "unbounded"] {
        run(&format!("{args} croupier --capacity {capacity}")).exits(0);
    }
}

#[test]
fn stress_finds_each_planted_fault() {
    for (backend, workload, faults) in [
        ("repeating", "mpmc", &["twice", "doubled"][..]),
        ("repeating", "request", &["wrong reply"]),
        ("stacked", "fan-in", &["overtook", "out of order"]),
        ("sleepy", "fan-in", &["hang"]),
        ("touchy", "mpmc", &["false disconnection", "early timeout"]),
        ("hasty", "mpmc", &["early timeout"]),
        ("shy", "fan-in", &["said empty"]),
    ] {
        let args =
            format!("stress {workload} --backends {backend} --threads 3 --seed 1 --time 60s");
        let stdout = planted(&args).exits(1).stdout.replace('\n', " ");
        assert!(faults.iter().any(|it| stdout.contains(it)), "{stdout}");
    }
}

#[test]
fn a_timed_trial_is_checked_too() {
    for (backend, workload, fault) in [
        ("lossy", "mpmc", "lost value"),
        ("lossy", "fan-in --rate 1e5", "lost value"),
        ("repeating", "fan-in", "doubled value"),
        ("stacked", "fan-in", "out of order"),
        ("touchy", "fan-in --rate 1e5", "false disconnection"),
    ] {
        let args =
            format!("bench {workload} --backends {backend} --threads 4 --load 0 --trials 2000");
        let record = planted(&format!("{args} --json -")).exits(1).json();
        assert!(
            record["failure"].as_str().unwrap().contains(fault),
            "{record}"
        );
        assert!(items(&record, "cells").is_empty());
    }
}

#[test]
fn a_frozen_thread_blocks_std_and_crossbeam_and_never_ours() {
    let ours = "freeze fan-in,mpmc --backends croupier --freezes 100 --require-lock-free";
    for capacity in ["0", "1,64", "unbounded"] {
        run(&format!("{ours} --capacity {capacity}")).exits(0);
    }
    let theirs = "freeze fan-in --backends std,crossbeam --capacity 64 --freezes 200 --json -";
    for cell in items(&run(theirs).exits(0).json(), "cells") {
        assert!(number(&cell["blocked"]) > 0.0, "{cell}");
    }
}

/// All bounds are from below, so no load on the machine can break them.
#[test]
fn a_stall_counts_against_every_message_that_it_delays() {
    for workload in ["fan-in", "request"] {
        let args =
            "--backends stalling --threads 2 --load 0 --rate 1e4 --trials 1 --trial-time 150ms";
        let record = planted(&format!("bench {workload} {args} --json -"))
            .exits(0)
            .json();
        let (cell, latency) = (&record["cells"][0], &record["cells"][0]["latency_ns"]);
        // Of 1,500 messages, 1,000 fall due in the stall of 100 ms. Half of all wait for its last quarter.
        assert_eq!(latency["samples"], 1500, "{cell}");
        let late = [&latency["p50"], &cell["p99_ns"], &latency["max"]].map(|it| number(it) / 1e6);
        assert!(
            late[0] >= 24.0 && late[1] >= 97.0 && late[2] >= 99.0,
            "{cell}"
        );
    }
}

#[test]
fn a_channel_that_cannot_keep_up_is_named_and_its_unsent_messages_count() {
    let folder = folder_with(&[]);
    let file = folder.path().join("r");
    let args = "bench fan-in --backends slow,sound --threads 2 --load 0 --rate 1e4,2e4 --trials 6 --trial-time 20ms";
    let shown = planted(&format!("{args} --json {}", file.display()))
        .exits(0)
        .stdout;
    let text = Vec::from_iter(shown.split_whitespace()).join(" ");
    assert!(
        text.contains("cannot always keep up") && text.contains("Use sound"),
        "{shown}"
    );
    let record = read_json(file);
    let slow = items(&record, "cells")
        .iter()
        .find(|it| it["backend"] == "slow")
        .unwrap();
    assert_eq!(slow["latency_ns"]["samples"], 6 * 200);
    // The 198th of 200 sends, of 1 ms each, is due after 20 ms. The trial ended long before it was sent.
    assert!(number(&slow["p99_ns"]) >= 170e6, "{slow}");

    let report = |args: &str| run_in(folder.path(), args).exits(0).stdout;
    assert!(report("report r").contains("usual p99"));
    let page = report("report r --html -");
    assert!(page.contains("usual p99 latency") && page.contains("CPU time in a second"));
    assert!(report("report r --csv -").contains(",p99_ns"));
    report("compare r r --fail-on-regression --require-all");
}

#[test]
fn each_backend_runs_only_where_it_can() {
    let folder = folder_with(&[]);
    let quick = "--load 0 --trials 1 --trial-time 1ms";
    let args = format!("bench mpmc --threads 2,4 --capacity 0,Unbounded {quick} --json r");
    let shown = run_in(folder.path(), &args).exits(0).stdout;
    assert!(shown.contains("std takes only one receiver"), "{shown}");
    assert_eq!(run_in(folder.path(), "report r").exits(0).stdout, shown);
    let record = read_json(folder.path().join("r"));
    let of_std = items(&record, "cells")
        .iter()
        .filter(|it| it["backend"] == "std");
    assert_eq!(
        Value::from_iter(of_std.map(|it| json!([it["threads"], it["capacity"]]))),
        json!([[2, 0], [2, "unbounded"]])
    );
    planted("bench mpmc --backends sound --capacity 0").refuses(2, &["no --capacity 0"]);
    run("bench queue --capacity unbounded").refuses(2, &["--capacity from 1"]);
    run("freeze mpmc --rate 1e3").refuses(2, &["--rate"]);
    run("bench stream --rate 1e3").refuses(2, &["--workloads fan-in,mpmc,request"]);
    run("bench mpmc --capacity lots").refuses(2, &["or unbounded"]);
}
