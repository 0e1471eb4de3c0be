//! `bench`. These tests check what is measured and recorded, never how fast it is.

use crate::common::{Running, croupier, run, run_in};
use crate::{folder_with, items, read_json};
use serde_json::{Value, json};
use std::collections::BTreeSet;

fn record(args: &str) -> Value {
    run(&format!("bench {args} --json -")).exits(0).json()
}

#[test]
fn each_cell_has_its_figures_and_raw_trials() {
    let record = record("--threads 2, 4 --load 0,1 --pin --trials 6 --trial-time 2ms --seed 3");
    assert_eq!(
        json!([record["format"], record["kind"], record["complete"]]),
        json!([1, "bench", true])
    );
    // Four barriers at two counts, and five backends on the ship at one, each at two loads.
    assert_eq!(items(&record, "cells").len(), 2 * (4 * 2 + 5));
    for cell in items(&record, "cells") {
        let time =
            ["low", "median", "high"].map(|name| cell["ns_per_round"][name].as_f64().unwrap());
        assert!(time[0] > 0.0 && time.is_sorted());
        assert_eq!(items(cell, "trials").len(), 6);
        assert!(cell["cpu_ns_per_round"].as_f64() > Some(0.0));
        assert!(
            cell["latency_histogram"]
                .as_str()
                .unwrap()
                .starts_with("HIST")
        );
    }
}

#[test]
fn too_few_trials_give_no_interval_and_no_verdict() {
    let folder = folder_with(&[]);
    let args =
        "bench --workloads Barrier --threads 2 --load 0 --trials 2 --trial-time 1ms --json r.json";
    let shown = run_in(folder.path(), args).exits(0);
    assert!(shown.stdout.contains("no verdict") && shown.stderr.contains("--trials 6"));
    assert!(read_json(folder.path().join("r.json"))["cells"][0]["ns_per_round"]["low"].is_null());
    assert_eq!(
        run_in(folder.path(), "report r.json").exits(0).stdout,
        shown.stdout
    );
}

#[test]
fn work_is_done_and_is_part_of_the_cell() {
    let record = record(
        "--backends futex --threads 4 --load 0 --work 200us --imbalance 20% --trials 1 --trial-time 20ms",
    );
    for cell in items(&record, "cells") {
        assert_eq!(
            json!([cell["work_ns"], cell["imbalance"]]),
            json!([200_000, 0.2])
        );
        // A lower bound on CPU time, which no load on the machine can break.
        assert!(cell["cpu_ns_per_round"].as_f64() > Some(4.0 * 50_000.0));
    }
}

#[test]
fn a_cpu_list_confines_the_run() {
    let quick =
        "--workloads barrier --backends adaptive --threads 3 --load 0 --trials 1 --trial-time 1ms";
    let cpu = record(quick)["host"]["cpus"][0].clone();
    assert_eq!(
        record(&format!("{quick} --cpu-list {cpu}"))["host"]["cpus"],
        json!([cpu])
    );
}

#[test]
fn an_interrupted_run_saves_whole_blocks() {
    for (signal, status) in [(libc::SIGINT, 130), (libc::SIGTERM, 143)] {
        let args = "bench --workloads barrier --threads 2,3 --load 0,1 --trials 20 --trial-time 2ms --json -";
        let bench = Running::start(&mut croupier(args));
        // The first busy thread starts once the two idle situations are done.
        bench.await_thread("busy");
        bench.signal(signal);
        let record = bench.finish().exits(status).json();
        assert_eq!(record["complete"], false);
        assert!(items(&record, "cells").len() >= 8);
        for situation in items(&record, "cells").chunks(4) {
            assert_eq!(
                situation
                    .iter()
                    .map(|cell| items(cell, "trials").len())
                    .collect::<BTreeSet<_>>()
                    .len(),
                1
            );
        }
    }
}

#[test]
fn bad_arguments_are_refused_before_any_work() {
    run("bench --trials 0").refuses(2, &["--trials", "from 1 to"]);
    run("bench --threads 1025").refuses(2, &["1 to 1024"]);
    run("bench --backends std,nope").refuses(2, &["nope", "adaptive"]);
    run("bench --workloads duo").refuses(2, &["barrier, ship, channel"]);
    run("bench --cpu-list 0-99999999999").refuses(2, &["is not available", "expected CPUs among"]);
    run("bench --json /no/such/folder/r.json").refuses(2, &["/no/such/folder/r.json"]);
    run("bench --json .").refuses(2, &["directory"]);
    run("bench --workloads ship --threads 2").refuses(2, &["4 to 7"]);
    run("bench --imbalance 20%").refuses(2, &["--work"]);
}

#[test]
fn a_race_s_exports_are_those_of_its_record() {
    let folder = folder_with(&[]);
    let race = "bench lock --threads 2 --load 0 --trials 6 --trial-time 1ms --json r";
    run_in(
        folder.path(),
        &format!("{race} --html html --csv csv --markdown markdown"),
    )
    .exits(0);
    for form in ["html", "csv", "markdown"] {
        let again = run_in(folder.path(), &format!("report r --{form} -")).exits(0);
        assert_eq!(
            std::fs::read_to_string(folder.path().join(form)).unwrap(),
            again.stdout
        );
    }
    run_in(folder.path(), &format!("{race} --html ./r")).refuses(2, &["both write to"]);
}
