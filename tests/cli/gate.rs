//! `bench --fail-on-regression`. Its error rates are measured by `scripts/error_rates.sh`.

use crate::common::{Ended, Running, command, example, run, run_in};
use crate::{fixture, folder_with, items};
use serde_json::{Value, json};

const QUICK: &str = "--threads 2 --trial-time 2ms";

/// The manual's recipe.
fn two_versions(flags: &str) -> Ended {
    let args = format!("bench --baseline old --fail-on-regression {QUICK} {flags}");
    Running::start(&mut command(example("two_versions"), &args)).finish()
}

/// The status that goes with the verdict which is shown.
fn status_of(shown: &str) -> i32 {
    let verdicts = [("Pass: ", 0), ("No verdict: ", 1), ("Regression: ", 3)];
    verdicts
        .iter()
        .find(|it| shown.contains(it.0))
        .expect(shown)
        .1
}

#[test]
fn the_status_follows_the_verdict_and_the_record_gives_the_same() {
    let folder = folder_with(&[]);
    // A pool that starts its threads for each job is far slower, so each order has its own verdict.
    for (baseline, other) in [("std", "croupier"), ("croupier", "std")] {
        let args = format!(
            "bench fork-join --baseline {baseline} --backends {other} --fail-on-regression --until-decided --trials 40 {QUICK} --json r"
        );
        let ended = run_in(folder.path(), &args);
        assert_eq!(ended.code, status_of(&ended.stdout));
        assert_eq!(
            run_in(folder.path(), "report r").exits(0).stdout,
            ended.stdout
        );
    }
}

#[test]
fn two_versions_of_a_crate_race_alone_and_too_few_trials_do_not_pass() {
    let record = two_versions("--trials 2 --json -").exits(1).json();
    let cells = items(&record, "cells").iter();
    let cells = Vec::from_iter(cells.map(|it| json!([it["backend"], it["load"]])));
    assert_eq!(json!(cells), json!([["old", 0], ["new", 0]]));

    let shown = two_versions("--trials 2 --margin 100%").exits(1).stdout;
    let next = shown.rsplit_once("two_versions").unwrap().1;
    assert!(
        next.ends_with("--margin '100%' --until-decided --max-time 3m\n"),
        "{next}"
    );
    let longer = Running::start(&mut command(
        example("two_versions"),
        next.trim_start_matches('\''),
    ))
    .finish();
    assert_eq!(longer.code, status_of(&longer.stdout));
}

#[test]
fn a_slowdown_beyond_the_margin_is_a_regression_and_a_straddling_interval_no_verdict() {
    let verdict = |factors: [f64; 2]| {
        let mut record = fixture("bench.json");
        let old = record["cells"][0].clone();
        let mut new = old.clone();
        for (trial, factor) in new["trials"]
            .as_array_mut()
            .unwrap()
            .iter_mut()
            .zip(factors.iter().cycle())
        {
            trial["ns"] = Value::from((trial["ns"].as_f64().unwrap() * factor) as u64);
        }
        (new["backend"], record["gate_margin"]) = ("new".into(), 0.05.into());
        (record["baseline"], record["cells"]) = (old["backend"].clone(), json!([old, new]));
        status_of(
            &run_in(folder_with(&[("r", &record)]).path(), "report r")
                .exits(0)
                .stdout,
        )
    };
    assert_eq!(
        [[1.03, 1.04], [1.11, 1.13], [0.5, 2.0]].map(verdict),
        [0, 3, 1]
    );
}

#[test]
fn a_gate_that_could_judge_nothing_is_refused() {
    let gate = |flags| run(&format!("bench --fail-on-regression {flags}"));
    gate("").refuses(2, &["--baseline"]);
    gate("--baseline std --backends std").refuses(2, &["no rival"]);
    gate("lock --baseline std --backends spin,rayon").refuses(2, &["rayon would not run"]);
    let args = "bench --fail-on-regression --baseline pthread";
    let own = Running::start(&mut command(example("faulty_primitives"), args));
    own.finish()
        .refuses(2, &["the channel sound would not run"]);
    gate("lock fork-join --baseline rayon").refuses(2, &["rayon would not run in lock"]);
}
