//! Queues, maps and users' own workloads, in `bench` and `stress`.

use crate::common::{Ended, Running, command, run, run_in};
use crate::{example, folder_with, items, read_json};
use serde_json::{Value, json};

const QUICK: &str = "--load 0 --trials 1 --trial-time 2ms --json -";

pub(crate) fn planted(args: &str) -> Ended {
    Running::start(&mut command(example("faulty_structures"), args)).finish()
}

fn columns(record: &Value, fields: &[&str]) -> Value {
    let row = |cell: &Value| Value::from_iter(fields.iter().map(|&it| cell[it].clone()));
    items(record, "cells").iter().map(row).collect()
}

#[test]
fn stress_passes_the_sound_and_says_what_it_checked() {
    let stdout = run("stress queue,map --time 60ms --threads 2,5,1")
        .exits(0)
        .stdout;
    assert_eq!(
        stdout.matches("Checked that it is linearizable").count(),
        7,
        "{stdout}"
    );
    let stdout = planted("stress --time 60ms --backends one-consumer,lanes,vyukov,slots,atomic")
        .exits(0)
        .stdout;
    for limit in [
        "with only one consumer",
        "in each producer's order",
        "but for its answers of full and empty",
        "its own `check`",
    ] {
        assert_eq!(stdout.matches(limit).count(), 1, "{stdout}");
    }
}

#[test]
fn stress_proves_each_planted_fault_with_a_timeline() {
    for (backend, call) in [
        ("aba", "pop()"),
        ("peek-then-pop", "pop()"),
        ("publishes-early", "pop()"),
        ("two-consumers", "pop()"),
        ("overtakes", "pop()"),
        ("false-empty", " = "),
        ("false-full", ") = false"),
        ("check-then-insert", "insert("),
        ("get-then-remove", "insert("),
        ("lost-in-resize", "thread "),
        ("stale-read", "get("),
        ("false-absent", ") = None"),
        ("false-present", ") = false"),
    ] {
        let stdout = planted(&format!("stress --backends {backend} --time 60s --seed 1"))
            .exits(1)
            .stdout;
        let timeline = Vec::from_iter(stdout.lines().filter(|it| it.starts_with("  thread ")));
        assert!(
            stdout.contains("not linearizable") && timeline.iter().any(|it| it.contains(call)),
            "{stdout}"
        );
        assert!(
            timeline
                .iter()
                .all(|it| it.len() <= 80 && it.ends_with('|')),
            "{stdout}"
        );
    }
}

#[test]
fn a_queue_that_keeps_a_weaker_promise_is_told_how_to_say_so() {
    for (backend, constant) in [
        ("overtakes", "ORDER_PER_PRODUCER"),
        ("false-full", "FAILS_SPURIOUSLY"),
    ] {
        let stdout = planted(&format!("stress --backends {backend} --time 60s"))
            .exits(1)
            .stdout;
        assert!(stdout.contains(constant), "{stdout}");
    }
}

#[test]
fn a_map_is_not_passed_on_reads_alone() {
    planted("stress --backends check-then-insert --reads 100% --keys 2 --time 60s").exits(1);
}

#[test]
fn the_suggested_command_finds_the_fault_again() {
    let stdout = planted("stress --backends two-consumers --time 60s")
        .exits(1)
        .stdout;
    let again = stdout
        .rsplit_once("faulty_structures")
        .unwrap()
        .1
        .trim_start_matches('\'');
    assert!(planted(again).exits(1).stdout.contains("not linearizable"));
}

#[test]
fn with_no_backend_named_stress_takes_the_registered_ones() {
    let own = |args| {
        Running::start(&mut command(example("two_versions"), args))
            .finish()
            .exits(0)
            .stdout
    };
    assert_eq!(
        own("stress --time 1ms --threads 2")
            .matches("no fault")
            .count(),
        2
    );
    assert_eq!(
        own("stress map --time 1ms --threads 2")
            .matches("no fault")
            .count(),
        3
    );
}

#[test]
fn a_wrong_structure_gets_no_time() {
    for (backend, workload, faults) in [
        ("two-consumers", "queue", ["value", "order"]),
        ("peek-then-pop", "queue", ["value", "order"]),
        (
            "check-then-insert",
            "map --keys 2 --reads 0%",
            ["lost entry", "changed entry"],
        ),
        ("racy", "counter", ["its check failed", "it counted"]),
    ] {
        let args = format!(
            "bench {workload} --backends {backend} --threads 4 --load 0 --trials 2000 --json -"
        );
        let record = planted(&args).exits(1).json();
        let failure = record["failure"].as_str().unwrap();
        assert!(faults.iter().any(|it| failure.contains(it)), "{failure}");
        assert!(items(&record, "cells").is_empty());
    }
}

#[test]
fn rivals_race_as_a_queue_with_one_consumer_must() {
    let record = planted(&format!(
        "bench --backends one-consumer,std --threads 3 {QUICK}"
    ))
    .exits(0)
    .json();
    assert_eq!(
        columns(&record, &["backend", "producers", "consumers"]),
        json!([["one-consumer", 0, 1], ["std", 0, 1]])
    );
    planted("bench --backends one-consumer --consumers 2")
        .refuses(2, &["takes only --consumers 1"]);
    planted("stress --backends one-consumer --threads 1").refuses(2, &["takes 2 to"]);

    let record = run(&format!(
        "bench --backends seg-queue --producers 2 --consumers 3 {QUICK}"
    ))
    .exits(0)
    .json();
    assert_eq!(columns(&record, &["threads"]), json!([[5]]));
    run("bench queue --producers 1 --consumers 1 --threads 3").refuses(2, &["takes 2 threads"]);
}

#[test]
fn a_weaker_promise_is_noted_in_the_race() {
    let record = planted(&format!("bench --backends lanes,std --threads 2 {QUICK}"))
        .exits(0)
        .json();
    assert_eq!(
        record["notes"],
        json!(["lanes keeps only each producer's order"])
    );
}

#[test]
fn a_map_s_parameters_sweep_and_its_memory_follows_its_keys() {
    let record = run(&format!(
        "bench --backends dashmap --threads 1 --reads 90% --keys 10,2e5 --zipf 0,0.99 {QUICK}"
    ))
    .exits(0)
    .json();
    assert_eq!(
        columns(&record, &["keys", "zipf"]),
        json!([[10, 0.0], [10, 0.99], [200_000, 0.0], [200_000, 0.99]])
    );
    for cell in items(&record, "cells") {
        // Half of the keys are there, with 16 bytes each.
        assert_eq!(
            cell["peak_bytes"].as_u64() > Some(1_600_000),
            cell["keys"] == 200_000,
            "{cell}"
        );
        assert!(cell["fairness"] == 1.0 && cell["latency_ns"]["samples"].is_u64());
    }
    run("bench --zipf nan").refuses(2, &["0 to 4"]);
    run("bench map --capacity 8").refuses(2, &["--workloads queue"]);
}

#[test]
fn records_of_floors_and_own_workloads_open_anywhere() {
    let folder = folder_with(&[]);
    let args = "bench counter,map --backends atomic,slots,std,empty --threads 1 --load 0 --trials 6 --trial-time 1ms --json r";
    let race = Running::start(command(example("faulty_structures"), args).current_dir(&folder));
    let shown = race.finish().exits(0).stdout;
    assert!(
        shown.contains("empty is the harness alone") && shown.contains("Which counter?"),
        "{shown}"
    );
    let roles = columns(&read_json(folder.path().join("r")), &["role"]).to_string();
    assert!(roles.contains("own") && roles.contains("floor"), "{roles}");
    let until_next = |text: &str| text.split("Next, ").next().unwrap().to_owned();
    assert_eq!(
        until_next(&run_in(folder.path(), "report r").exits(0).stdout),
        until_next(&shown)
    );
    run_in(folder.path(), "compare r r --require-all").exits(0);
    run("bench counter").refuses(2, &["unknown workload", "queue, map"]);
}
