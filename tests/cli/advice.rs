//! What `bench` and `report` tell the user to do, and the flags that shape it.

use crate::common::{Running, command, example, in_checkout, run, run_in};
use crate::{fixture, folder_with, items, read_json};
use serde_json::json;
use std::fs;

fn report(args: &str) -> String {
    let folder = in_checkout("tests/fixtures");
    run_in(&folder, &format!("report {args}")).exits(0).stdout
}

/// Each backend of a situation's table, with its nanoseconds and its speed.
fn rows(shown: &str, situation: &str) -> Vec<(String, f64, f64)> {
    let (_, table) = shown.split_once(&format!("\n{situation}\n")).unwrap();
    let row = |line: &str| {
        let words: Vec<_> = line.split_whitespace().collect();
        let time: f64 = words[1].trim_start_matches('~').parse().unwrap();
        let unit = ["ns", "µs", "ms"]
            .iter()
            .position(|&unit| unit == words[2])
            .unwrap();
        let speed = words[7].trim_end_matches('x').parse().unwrap();
        (words[0].to_owned(), time * 1e3f64.powi(unit as i32), speed)
    };
    table
        .lines()
        .skip(1)
        .take_while(|line| !line.is_empty())
        .map(row)
        .collect()
}

#[test]
fn the_ratio_of_two_times_is_the_speed_even_in_a_cell_with_two_speeds() {
    for (flag, baseline) in [("", "pthread"), ("--baseline Adaptive", "adaptive")] {
        let shown = report(&format!("bench.json {flag}"));
        let rows = rows(&shown, "barrier, 2 threads, beside 2 busy");
        let base = rows.iter().find(|row| row.0 == baseline).unwrap().1;
        assert_eq!(rows.len(), 4);
        for (name, time, speed) in &rows {
            assert!((base / time / speed - 1.0).abs() < 0.04, "{name}: {rows:?}");
        }
        assert!(shown.contains("~ adaptive has two speeds"), "{shown}");
        assert!(shown.contains(&format!("Speed against {baseline}")));
    }
}

#[test]
fn a_baseline_is_raced_and_recorded_or_else_refused() {
    let quick = "--threads 2 --load 0 --trials 1 --trial-time 1ms";
    let record = run(&format!(
        "bench {quick} --backends futex --baseline STD --json -"
    ))
    .exits(0)
    .json();
    assert_eq!(record["baseline"], "std");
    assert_eq!(record["cells"][1]["name_in_code"], "std::sync::Barrier");
    run(&format!("bench {quick} --baseline ring"))
        .refuses(2, &["ring would not run", "no barrier"]);
    run("bench --baseline nope").refuses(2, &["nope", "adaptive"]);
    let folder = in_checkout("tests/fixtures");
    run_in(&folder, "report bench.json --baseline libomp").refuses(2, &["libomp", "futex"]);
    run_in(&folder, "report storm.json --baseline std").refuses(2, &["bench record"]);
}

#[test]
fn only_what_was_named_is_missed_in_a_note() {
    let notes = |args| {
        let args =
            format!("bench --threads 2 --load 0 --trials 1 --trial-time 1ms {args} --json -");
        run(&args).exits(0).json()["notes"].to_string()
    };
    assert_eq!(notes(""), "[]");
    assert!(notes("--workloads ship,barrier").contains("skipped at 2"));
    assert!(notes("--backends ring,std").contains("ring is no barrier"));
}

#[test]
fn each_of_the_peers_points_to_their_script() {
    let script = fs::read_to_string(in_checkout("scripts/compare_peers.sh")).unwrap();
    let listed = script
        .lines()
        .find_map(|line| line.strip_prefix("backends="))
        .unwrap();
    let driven = script
        .lines()
        .filter_map(|line| line.strip_prefix("driver ")?.split(' ').next());
    let peers = listed
        .split(',')
        .chain(driven)
        .chain(["flume", "kanal"])
        .filter(|name| !crate::BACKENDS.contains(name) && *name != "spin");
    let refusals = peers
        .map(|name| run(&format!("bench --backends {name}")).refuses(2, &["compare_peers.sh"]));
    assert_eq!(refusals.count(), 6);
    run("ship 4 --backend spin").refuses(2, &["cannot play", "compare_peers.sh"]);
    assert!(!run("bench --backends nope").stderr.contains("peers"));
}

#[test]
fn a_list_of_work_gives_one_table_and_one_chart_and_a_command_that_runs() {
    let folder = folder_with(&[]);
    let args =
        "bench --work 20us, 0, 2us --backends std,futex --trials 6 --trial-time 1ms --json r";
    let shown = run_in(folder.path(), args).exits(0).stdout;
    assert_eq!(items(&read_json(folder.path().join("r")), "cells").len(), 6);
    assert_eq!(shown.matches("Speed against std (and overhead)").count(), 1);
    assert!(!shown.contains("95% interval"), "{shown}");
    let places =
        ["\n no work ", "\n work 2 µs ", "\n work 20 µs "].map(|row| shown.find(row).unwrap());
    assert!(places.is_sorted());
    let page = run_in(folder.path(), "report r --html -").exits(0).stdout;
    assert_eq!(page.matches("Speed against work: ").count(), 1);

    let next = shown.lines().last().unwrap().trim();
    assert!(next.contains("croupier bench --backends"), "{next}");
    let line = format!("{next} --trials 1 --trial-time 1ms");
    Running::start(command("sh", "-c").arg(line))
        .finish()
        .exits(0);
}

#[test]
fn the_page_opens_with_the_advice_and_a_picture_and_folds_the_rest() {
    let page = report("peers-busy.json bench.json storm.json --html -");
    let order = [
        "Use adaptive",
        "class=\"heat\"",
        "Contents",
        "<details>",
        "<svg",
        "Signal storm: SIGUSR1",
    ];
    assert!(order.map(|part| page.find(part).expect(part)).is_sorted());
    assert!(!page.contains("(peers-busy.json)") && !page.contains("<details open"));
    assert!(report("bench.json bench-again.json --html -").contains("(bench-again.json)"));
}

#[test]
fn a_name_in_a_record_stays_one_word_of_the_next_command() {
    let mut record = fixture("bench.json");
    record["cells"][0]["workload"] = "$(id); x".into();
    let shown = run_in(folder_with(&[("r", &record)]).path(), "report r")
        .exits(0)
        .stdout;
    assert!(
        shown
            .lines()
            .last()
            .unwrap()
            .contains("--workloads '$(id); x' "),
        "{shown}"
    );
}

#[test]
fn until_decided_goes_on_only_while_it_must_and_may() {
    let trials = |args: &str| {
        let args =
            format!("bench --threads 2 --load 0 --trial-time 1ms --until-decided {args} --json -");
        let ended = Running::start(&mut command(example("planted_differences"), &args)).finish();
        let record = ended.exits(0).json();
        assert_eq!(
            json!([record["complete"], record["margin"].is_f64()]),
            json!([true, true])
        );
        items(&record["cells"][0], "trials").len()
    };
    assert_eq!(trials("--backends plain"), 10);
    // Twins stay undecided at this margin, but for the winner that 1 run in 20 may get by chance.
    let twins = "--backends plain,twin --margin 0.0001%";
    assert!((10..=30).contains(&trials(&format!("{twins} --trials 30"))));
    assert!((10..=150).contains(&trials(&format!("{twins} --max-time 300ms"))));
    run("bench --until-decided --max-time 1s").refuses(2, &["first trials", "--max-time"]);
    run("bench --margin 5%").refuses(2, &["--until-decided"]);
    run("bench --until-decided --margin 0").refuses(2, &["above 0%"]);
}
