//! Channels, thread pools and locks, as full members of `bench`, `stress`, `report` and `compare`.

use crate::common::{Ended, Running, command, run, run_in};
use crate::{example, folder_with, items, read_json};
use serde_json::Value;
use std::collections::BTreeSet;

const QUICK: &str = "--load 0 --trials 1 --trial-time 1ms";

fn planted(args: &str) -> Ended {
    Running::start(&mut command(example("faulty_primitives"), args)).finish()
}

/// Each workload's backends, as `workload: a b c`.
fn fields(args: &str) -> Vec<String> {
    fields_of(run(&format!("bench {args} {QUICK} --json -")))
}

fn fields_of(bench: Ended) -> Vec<String> {
    let record = bench.exits(0).json();
    let workloads = items(&record, "cells").chunk_by(|a, b| a["workload"] == b["workload"]);
    let field = |cells: &[Value]| {
        // The floor runs only with a core for each thread.
        let rivals = cells.iter().filter(|cell| cell["role"] != "floor");
        let names = BTreeSet::from_iter(rivals.map(|cell| cell["backend"].as_str().unwrap()));
        let (workload, names) = (
            cells[0]["workload"].as_str().unwrap(),
            Vec::from_iter(names),
        );
        format!("{workload}: {}", names.join(" "))
    };
    workloads.map(field).collect()
}

#[test]
fn the_default_run_keeps_its_cells_and_all_names_the_rest() {
    assert_eq!(
        fields(""),
        [
            "barrier: adaptive futex pthread std",
            "ship: adaptive futex pthread ring std"
        ]
    );
    assert_eq!(
        fields("--workloads ALL")[1..],
        [
            "ship: adaptive crossbeam futex mpsc pthread ring std",
            "channel: crossbeam croupier std",
            "stream: crossbeam croupier std",
            "fork-join: croupier rayon std",
            "loop: croupier rayon rayon-inside",
            "lock: parking_lot pthread spin std",
            "rwlock: parking_lot pthread std",
            "queue: crossbeam michael-scott seg-queue std",
            "map: dashmap papaya std",
            "fan-in: crossbeam croupier std",
            "mpmc: crossbeam croupier std",
            "request: crossbeam croupier std",
        ]
    );
}

#[test]
fn each_line_of_the_summary_names_its_kind() {
    let ended = run(&format!(
        "bench --workloads fork-join,lock --threads 2 {QUICK}"
    ))
    .exits(0);
    let (_, summary) = ended.stdout.split_once("In short\n").unwrap();
    assert_eq!(
        Vec::from_iter(summary.lines().take_while(|line| !line.is_empty())),
        [
            "Which thread pool? No advice from fewer than 6 trials.",
            "Which lock? No advice from fewer than 6 trials."
        ]
    );
}

#[test]
fn named_backends_bring_their_workloads() {
    assert_eq!(fields("--backends std,rayon"), ["fork-join: rayon std"]);
    assert_eq!(
        fields("--backends futex,spin --threads 2"),
        ["barrier: futex", "lock: spin"]
    );
    run("bench --workloads lock --backends rayon").refuses(2, &["rayon is no lock"]);
    run("bench --workloads stream --threads 3").refuses(2, &["stream takes 2 threads"]);
    run("bench --workloads lock --baseline rayon").refuses(2, &["rayon", "thread pool"]);
    run("storm --backends rayon").refuses(2, &["cannot play the ship", "mpsc"]);
    run("stress --backends rayon --workloads lock").refuses(2, &["nothing to stress"]);
}

#[test]
fn each_kind_has_its_own_advice_in_every_form_and_can_be_compared() {
    let folder = folder_with(&[]);
    let args = "bench --workloads channel,stream,fork-join,lock --threads 2 --load 0 --pin \
        --trials 6 --trial-time 2ms --json r";
    let shown = run_in(folder.path(), args).exits(0).stdout;
    assert_eq!(shown.matches("Speed against std").count(), 3, "{shown}");
    assert!(shown.contains("longest wait") && shown.contains("croupier ships no mutex"));
    let report = |args: &str| {
        run_in(folder.path(), &format!("report r {args}"))
            .exits(0)
            .stdout
    };
    assert_eq!(report(""), shown);
    assert_eq!(report("--html -").matches("class=\"heat\"").count(), 3);
    assert_eq!(
        report("--markdown -").matches("Speed against std").count(),
        3
    );
    assert_eq!(
        report("--baseline rayon")
            .matches("Speed against std")
            .count(),
        2
    );
    assert!(report("--csv -").contains(",fairness,longest_wait_ns"));
    run_in(
        folder.path(),
        "compare r r --fail-on-regression --require-all",
    )
    .exits(0);

    for cell in items(&read_json(folder.path().join("r")), "cells") {
        let is_lock = cell["workload"] == "lock";
        assert_eq!(cell["fairness"].is_f64(), is_lock);
        assert_eq!(cell["longest_wait_ns"].is_u64(), is_lock);
    }
}

#[test]
fn work_is_done_and_counted_on_every_thread_even_a_passing_one() {
    let args = "--workloads channel,stream,fork-join,lock --threads 2 --load 0 --work 200us";
    let ended = run(&format!(
        "bench {args} --trials 1 --trial-time 20ms --json -"
    ));
    for cell in items(&ended.exits(0).json(), "cells") {
        // A lower bound on CPU time, which no load on the machine can break.
        let works = if cell["workload"] == "lock" {
            1.25
        } else {
            2.0
        };
        assert!(
            cell["cpu_ns_per_round"].as_f64() > Some(works * 110_000.0),
            "{cell}"
        );
    }
}

#[test]
fn stress_passes_the_sound_of_each_kind() {
    let args = "stress --workloads channel,stream,fork-join,loop,lock,rwlock --threads 2,5,1 --time 1ms --seed 1";
    let sound = "std,pthread,crossbeam,croupier,rayon,rayon-inside,parking_lot,spin,sound";
    let stdout = planted(&format!("{args} --backends {sound}"))
        .exits(0)
        .stdout;
    assert_eq!(stdout.matches("no fault in").count(), 25, "{stdout}");
    assert_eq!(
        stdout.matches("only one sender and one receiver").count(),
        8,
        "{stdout}"
    );
}

#[test]
fn stress_and_bench_catch_each_planted_fault_and_give_it_no_time() {
    for (backend, workload, fault) in [
        ("lossy", "stream", "skipped message"),
        ("repeating", "stream", "repeated message"),
        ("repeating", "channel", "repeated message"),
        ("no-join", "fork-join", "early join"),
        ("twice", "fork-join", "extra run"),
        ("skipping", "loop --items 500", "missed item"),
        ("twice", "loop --items 500", "repeated item"),
        ("racy", "lock", "overlap"),
        ("racy", "rwlock --reads 0%", "overlap"),
        ("barging", "rwlock --reads 95%", "torn read"),
    ] {
        let args = format!("--backends {backend} --workloads {workload} --threads 2 --seed 1");
        let stdout = planted(&format!("stress {args} --time 60s"))
            .exits(1)
            .stdout;
        assert!(
            stdout.contains(": FAILED")
                && stdout
                    .replace('\'', "")
                    .contains(&format!("{backend} --workloads {workload}")),
            "{stdout}"
        );
        assert!(stdout.contains(fault), "{stdout}");

        let record = planted(&format!("bench {args} --load 0 --trials 2000 --json -"))
            .exits(1)
            .json();
        assert!(
            record["failure"].as_str().unwrap().contains(fault),
            "{record}"
        );
        assert!(items(&record, "cells").is_empty());
    }
}

#[test]
fn a_registered_backend_is_raced_by_default() {
    let bench = &mut command(example("two_versions"), &format!("bench {QUICK} --json -"));
    assert_eq!(
        fields_of(Running::start(bench).finish()),
        ["lock: new old parking_lot pthread spin std"]
    );
}

#[test]
fn natural_slips_work_or_say_what_to_type() {
    assert_eq!(fields("lock"), fields("--workloads lock"));
    assert_eq!(
        fields("--reads 80%"),
        ["rwlock: parking_lot pthread std", "map: dashmap papaya std"]
    );
    for args in [
        "barrier --backends croupier,pthread",
        "--backends pthread,Croupier --threads 2",
    ] {
        assert_eq!(fields(args), ["barrier: adaptive pthread"]);
    }
    run("ship 4 --auto --games 1 --backend croupier").exits(0);
    run("stress rwlock --time 1ms --threads 2").exits(0);
    run("bench pthread").refuses(2, &["--backends pthread"]);
    run("bench ./solver").refuses(2, &["a program after --"]);
    run("bench --backends lock").refuses(2, &["--workloads lock"]);
    run("bench channel --backends adaptive").refuses(2, &["no channel", "crossbeam, croupier"]);
    for command in ["bench", "stress"] {
        run(&format!("{command} lock --reads 5%")).refuses(2, &["--reads", "--workloads rwlock"]);
    }
    run("bench --reads 0.95").refuses(2, &["95%"]);
}

#[test]
fn a_workload_s_own_parameter_reaches_labels_records_exports_and_comparisons() {
    let folder = folder_with(&[]);
    let shown = |args: &str| run_in(folder.path(), args).exits(0).stdout;
    let race = "bench rwlock --threads 2 --load 0 --trials 6 --trial-time 1ms";
    let both = shown(&format!("{race} --reads 0, 99.5% --json both"));
    assert!(
        both.contains("rwlock, 2 threads, idle, 99.5% reads"),
        "{both}"
    );
    assert!(both.lines().last().unwrap().contains(" --reads "), "{both}");
    assert_eq!(
        read_json(folder.path().join("both"))["cells"][3]["reads"],
        0.995
    );
    let csv = shown("report both --csv -");
    assert!(csv.contains(",reads,") && csv.contains(",0.995,"), "{csv}");
    shown(&format!("{race} --reads 99.5% --json one"));
    assert!(shown("compare both one").contains("3 cells were not compared"));
}
