//! `compare`, on a real record and on copies of it with some cells changed.

use crate::common::{Ended, run_in};
use crate::{fixture, folder_with};
use serde_json::Value;

fn compare(old: &Value, new: &Value, flags: &str) -> Ended {
    run_in(
        folder_with(&[("old", old), ("new", new)]).path(),
        &format!("compare old new {flags}"),
    )
}

fn cells(record: &mut Value) -> &mut Vec<Value> {
    record["cells"].as_array_mut().unwrap()
}

/// The fixture, with the first `count` of adaptive's idle cells slower by `factor`.
fn slowed(count: usize, factor: f64) -> Value {
    let mut record = fixture("bench.json");
    let chosen = cells(&mut record)
        .iter_mut()
        .filter(|cell| cell["backend"] == "adaptive" && cell["load"] == 0);
    for time in chosen
        .take(count)
        .flat_map(|cell| cell["ns_per_round"].as_object_mut().unwrap().values_mut())
    {
        *time = (time.as_f64().unwrap() * factor).into();
    }
    record
}

#[test]
fn a_regression_takes_two_cells_beyond_the_threshold() {
    let (old, gate) = (fixture("bench.json"), "--fail-on-regression");
    assert!(
        compare(&old, &old, gate)
            .exits(0)
            .stdout
            .contains("No clear regression")
    );
    assert!(
        compare(&old, &slowed(1, 3.0), gate)
            .exits(0)
            .stdout
            .contains("+200%")
    );
    assert!(
        compare(&old, &slowed(2, 3.0), gate)
            .exits(3)
            .stdout
            .contains("Regression: adaptive")
    );
    compare(&old, &slowed(2, 3.0), "").exits(0);
    compare(&old, &slowed(4, 1.3), gate).exits(0);
    compare(
        &old,
        &slowed(4, 3.0),
        "--fail-on-regression --threshold 200%",
    )
    .exits(0);
    assert!(
        compare(&slowed(4, 3.0), &old, gate)
            .exits(0)
            .stdout
            .contains("faster")
    );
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
    let changed = |change: fn(&mut Value)| {
        let mut new = old.clone();
        cells(&mut new).iter_mut().for_each(change);
        compare(&old, &new, "--fail-on-regression")
    };
    changed(|cell| cell["work_ns"] = 1000.into()).refuses(1, &["no cell in common"]);
    assert!(
        changed(|cell| cell["ns_per_round"]["low"] = Value::Null)
            .exits(1)
            .stderr
            .contains("too few trials")
    );
    compare(&old, &fixture("storm.json"), "").refuses(1, &["new", "storm"]);
}
