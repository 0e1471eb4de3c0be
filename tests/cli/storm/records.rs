//! A saved storm is judged by its figures.

use crate::common::{Ended, run_in};
use crate::{fixture, folder_with};
use serde_json::{Value, json};

/// Reports the fixture with one value set. The path starts at the record.
fn report_with(path: &str, value: Value, flags: &str) -> Ended {
    let mut record = fixture("storm.json");
    let (parent, field) = path.rsplit_once('/').unwrap();
    record.pointer_mut(parent).unwrap()[field] = value;
    run_in(
        folder_with(&[("r.json", &record)]).path(),
        &format!("report r.json {flags}"),
    )
}

#[test]
fn a_record_that_names_no_failure_is_held_to_its_figures() {
    for (path, value, cause) in [
        ("/targets/0/table/seated", json!(5), "5 were seated"),
        ("/targets/0/table/seated", json!(u64::MAX), "were seated"),
        ("/targets/0/table/merged", json!(1), "1 merged"),
        ("/targets/0/table/games", json!(999), "999 games"),
        (
            "/targets/0/survived",
            json!(false),
            "before it was told to stop",
        ),
        ("/targets/0/survived", json!(null), "does not say"),
        ("/targets/0/exit", json!("hung"), "hung"),
        ("/targets/0/exit", json!({"status": 1}), "status 1"),
        (
            "/targets/0/exit",
            json!({"signal": libc::SIGABRT}),
            "SIGABRT",
        ),
        ("/targets/0/exit", json!({"signal": libc::SIGINT}), "SIGINT"),
        ("/queued", json!(true), "signals were sent"),
        ("/bursts", json!(9999), "not sent all"),
        ("/expect_count", json!(1), "--expect-count"),
    ] {
        let shown = report_with(path, value.clone(), "").stdout;
        let verdict = shown.lines().find(|line| line.starts_with("std:")).unwrap();
        assert!(
            verdict.contains("FAILED") && verdict.contains(cause),
            "{verdict}"
        );
        let csv = report_with(path, value, "--csv -").stdout;
        assert!(csv.lines().nth(1).unwrap().contains(cause), "{csv}");
    }
}

#[test]
fn impossible_values_are_refused_by_name() {
    for (path, value) in [
        ("/burst_size", json!(0)),
        ("/signal", json!(0)),
        ("/signal", json!(40)),
        ("/stop_signal", json!(i32::MIN)),
        ("/targets/0/exit", json!({"status": 256})),
        ("/targets/0/exit", json!({"signal": 99})),
        ("/targets/0/table/merged", json!(1u64 << 40)),
        (
            "/targets/0/table/latency_ns",
            json!({"samples": 9, "p50": 2, "max": 1}),
        ),
    ] {
        let field = format!("{:?}", path.rsplit('/').next().unwrap());
        report_with(path, value, "").refuses(1, &["r.json", &field]);
    }
}

#[test]
fn an_older_record_s_interruption_is_no_failure() {
    let shown = report_with("/targets/0/failure", json!("interrupted"), "").stdout;
    assert!(
        shown.contains("std: not judged") && !shown.contains("FAILED"),
        "{shown}"
    );
}

#[test]
fn last_lines_stay_text() {
    let lines = json!({"stdout": [], "stderr": ["<b>|*x*\x1b[2J"]});
    for (flags, expected) in [
        ("", "<b>|*x*"),
        ("--markdown -", "&lt;b&gt;\\|\\*x\\*"),
        ("--html -", "&#60;b&#62;|*x*"),
    ] {
        let shown = report_with("/targets/0/last_lines", lines.clone(), flags).stdout;
        assert!(
            shown.contains(expected) && !shown.contains('\x1b'),
            "{shown}"
        );
    }
}
