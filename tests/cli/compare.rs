//! `compare`, on a real record and on copies of it with some cells changed.

use crate::common::{Ended, run_in};
use crate::saving::script;
use crate::{fixture, folder_with};
use serde_json::{Value, json};
use std::fs;

const GATE: &str = "--fail-on-regression";

fn compare(old: &Value, new: &Value, flags: &str) -> Ended {
    run_in(
        folder_with(&[("old", old), ("new", new)]).path(),
        &format!("compare old new {flags}"),
    )
}

fn cells(record: &mut Value) -> &mut Vec<Value> {
    record["cells"].as_array_mut().unwrap()
}

/// Changes only the raw trials, which are all that counts.
fn slow_down(cell: &mut Value, factor: f64) {
    for trial in cell["trials"].as_array_mut().unwrap() {
        trial["ns"] = ((trial["ns"].as_f64().unwrap() * factor) as u64).into();
    }
}

/// The fixture, with the first `count` of adaptive's idle cells slower by `factor`.
fn slowed(count: usize, factor: f64) -> Value {
    let mut record = fixture("bench.json");
    let chosen = cells(&mut record)
        .iter_mut()
        .filter(|cell| cell["backend"] == "adaptive" && cell["load"] == 0);
    chosen.take(count).for_each(|cell| slow_down(cell, factor));
    record
}

fn keep_trials(cell: &mut Value, count: usize) {
    cell["trials"].as_array_mut().unwrap().truncate(count);
}

fn headline(ended: &Ended) -> &str {
    let (_, verdicts) = ended.stdout.rsplit_once("\n\n").unwrap();
    verdicts.lines().next().unwrap()
}

fn rows_marked(ended: &Ended, mark: &str) -> usize {
    let rows = ended.stdout.lines();
    rows.filter(|row| row.trim_end().ends_with(mark)).count()
}

#[test]
fn the_headline_and_the_status_follow_the_rows() {
    let old = fixture("bench.json");
    for (count, factor, slower, unclear) in [
        (0, 1.0, 0, 0),
        (4, 1.2, 0, 0),
        (1, 1.26, 0, 1),
        (1, 1.7, 1, 0),
        (2, 1.7, 2, 0),
        (1, 18.0, 1, 0),
    ] {
        let (status, expected) = match (slower, unclear) {
            (0, 0) => (0, "No regression beyond 25% in 36 cells.".into()),
            (0, _) => (1, "No verdict: it may be over 25% slower in 1 of 36 shared cells, but that is not clear.".into()),
            _ => (3, format!("Regression: adaptive is over 25% slower in {slower} of 8 cells.")),
        };
        let ended = compare(&old, &slowed(count, factor), GATE).exits(status);
        assert_eq!(headline(&ended), expected);
        let marks = ["slower", "unclear"].map(|mark| rows_marked(&ended, mark));
        assert_eq!(marks, [slower, unclear], "{}", ended.stdout);
        let next = ended.stdout.rsplit("\n\n").nth(1).unwrap();
        let narrowed = "bench --workloads barrier --threads 2 --load 0 --trials 80";
        assert_eq!(next.contains(narrowed), unclear > 0, "{next}");
    }
}

/// A program's race in which every backend has the same trials. A negative time is a stopped run's.
fn program(seconds: [f64; 6]) -> Value {
    let trials =
        seconds.map(|it| json!({"seconds": it.abs(), "cpu_seconds": 0.1, "stopped": it < 0.0}));
    let cells = ["pthread", "adaptive"].map(|backend| {
        json!({"backend": backend, "load": 0, "seconds": {"median": 1.0}, "cpu_seconds": 0.1, "trials": trials})
    });
    json!({"format": 1, "kind": "program", "complete": true, "program": ["./job"], "cells": cells,
        "command": "croupier bench --trials 6 --json new.json -- ./job"})
}

#[test]
fn a_program_s_variants_excuse_nothing_of_each_other() {
    let times = [1.0, 0.95, 1.05, 1.1, 0.92, 1.02];
    let by = |factor: f64| compare(&program(times), &program(times.map(|it| it * factor)), GATE);
    by(1.2).exits(0);
    by(1.6).exits(3);
    let unclear = by(1.3).exits(1).stdout;
    assert!(
        unclear.contains("bench --trials 24 --json again.json -- ./job"),
        "{unclear}"
    );
}

#[test]
fn newly_stopped_runs_are_a_regression() {
    let [sound, once, twice] = [0, 1, 2].map(|stopped| {
        program([0, 1, 2, 3, 4, 5].map(|trial| if trial < stopped { -5.0 } else { 1.0 }))
    });
    let ended = compare(&sound, &once, GATE).exits(3);
    assert!(headline(&ended).contains("now has runs that hang"));
    compare(&once, &twice, GATE).exits(1);
    compare(&once, &sound, GATE).exits(0);
}

#[test]
fn only_a_slowdown_beyond_the_threshold_fails_and_only_if_asked() {
    let (old, new) = (fixture("bench.json"), slowed(4, 3.0));
    assert!(compare(&old, &new, "").exits(0).stdout.contains("+200%"));
    compare(&old, &new, "--fail-on-regression --threshold 210%").exits(0);
    assert_eq!(
        rows_marked(&compare(&new, &old, GATE).exits(0), "faster"),
        4
    );
}

#[test]
fn a_cell_with_two_speeds_is_judged_like_any_other() {
    let (old, mut new) = (fixture("bench.json"), fixture("bench-again.json"));
    assert_ne!(compare(&old, &new, GATE).code, 3);
    let is_two_speed = |cell: &&mut Value| {
        cell["backend"] == "adaptive" && cell["threads"] == 2 && cell["load"] == 2
    };
    slow_down(cells(&mut new).iter_mut().find(is_two_speed).unwrap(), 3.0);
    compare(&old, &new, GATE).exits(3);
}

#[test]
fn records_without_trials_are_judged_by_their_medians() {
    let mut old = fixture("bench.json");
    cells(&mut old).iter_mut().for_each(|c| keep_trials(c, 0));
    compare(&old, &fixture("bench.json"), GATE).exits(0);
    compare(&old, &slowed(1, 3.0), GATE).exits(3);
}

#[test]
fn a_subset_passes_and_says_so_unless_all_are_required() {
    let (whole, mut part) = (fixture("bench.json"), fixture("bench.json"));
    cells(&mut part).truncate(4);
    for (old, new) in [(&whole, &part), (&part, &whole)] {
        let ended = compare(old, new, GATE).exits(0);
        assert!(headline(&ended).ends_with("in 4 cells; 32 cells were not compared."));
        for flags in ["--require-all", "--require-all --fail-on-regression"] {
            assert!(
                compare(old, new, flags)
                    .exits(1)
                    .stderr
                    .contains("32 cells")
            );
        }
    }
    compare(&whole, &whole, "--require-all --fail-on-regression").exits(0);
}

#[test]
fn markdown_is_written_whatever_the_verdict_and_never_over_a_record() {
    let mut new = slowed(1, 3.0);
    cells(&mut new)[0]["backend"] = "<b>|x".into();
    let folder = folder_with(&[("old", &fixture("bench.json")), ("new", &new)]);
    let export = |to| {
        run_in(
            folder.path(),
            &format!("compare old new {GATE} --markdown {to}"),
        )
    };
    assert!(headline(&export("out").exits(3)).starts_with("Regression"));
    let markdown = fs::read_to_string(folder.path().join("out")).unwrap();
    assert!(markdown.contains("- Regression: adaptive") && markdown.contains("| slower |"));
    assert!(markdown.contains("| &lt;b&gt;\\|x |"));
    assert_eq!(export("-").exits(3).stdout, markdown);
    assert!(export("/dev/full").exits(3).stderr.contains("/dev/full"));
    export("old").refuses(2, &["overwrite a record"]);
}

#[test]
fn either_record_may_come_from_standard_input() {
    let folder = folder_with(&[("old", &fixture("bench.json")), ("new", &slowed(1, 3.0))]);
    script(
        &folder,
        &format!("cat new | $croupier compare old - {GATE}"),
    )
    .exits(3);
    script(&folder, &format!("$croupier compare - new {GATE} < old")).exits(3);
    script(&folder, "$croupier compare - - < old").refuses(2, &["twice"]);
}

#[test]
fn an_only_cell_is_enough_and_the_rest_are_listed() {
    let mut new = slowed(1, 3.0);
    cells(&mut new).truncate(4);
    let stdout = compare(&fixture("bench.json"), &new, "--fail-on-regression")
        .exits(3)
        .stdout;
    assert_eq!(
        stdout
            .lines()
            .filter(|line| line.starts_with(" old "))
            .count(),
        32
    );
}

#[test]
fn other_hosts_and_settings_are_warned_of() {
    let mut new = fixture("bench.json");
    (new["host"]["cpu"], new["pinned"]) = ("Z80".into(), true.into());
    let stderr = compare(&fixture("bench.json"), &new, "").exits(0).stderr;
    assert!(
        stderr.contains("hosts differ") && stderr.contains("settings differ"),
        "{stderr}"
    );
}

#[test]
fn what_cannot_be_judged_does_not_pass() {
    let old = fixture("bench.json");
    let check = |change: fn(&mut Value), cause: &str| {
        let mut new = old.clone();
        change(&mut new);
        for gate in [GATE, "--require-all"] {
            let ended = compare(&old, &new, gate).exits(1);
            assert!(headline(&ended).starts_with("No verdict") && headline(&ended).contains(cause));
            assert!(ended.stderr.lines().last().unwrap().contains(cause));
        }
        compare(&old, &new, "").exits(0);
    };
    check(|new| new["complete"] = false.into(), "incomplete");
    check(|new| new["failure"] = "a hang".into(), "a hang");
    check(|new| keep_trials(&mut cells(new)[7], 5), "too few trials");
    check(
        |new| {
            let cell = &mut cells(new)[0];
            keep_trials(cell, 6);
            slow_down(cell, 8.0);
            cell["trials"][0]["ns"] = 1_000_000.into();
            cell["trials"][1]["ns"] = 1_000_000.into();
        },
        "not clear",
    );

    let mut short = old.clone();
    keep_trials(&mut cells(&mut short)[7], 1);
    compare(&short, &old, GATE).exits(1);
    let mut cut_and_slow = slowed(1, 3.0);
    cut_and_slow["complete"] = false.into();
    compare(&old, &cut_and_slow, GATE).exits(3);
}

#[test]
fn records_with_nothing_to_compare_are_refused() {
    let (old, mut new) = (fixture("bench.json"), fixture("bench.json"));
    for cell in cells(&mut new) {
        cell["work_ns"] = 1000.into();
    }
    compare(&old, &new, GATE).refuses(1, &["no cell in common"]);
    compare(&old, &fixture("storm.json"), "").refuses(1, &["new", "storm"]);
}
