//! `report`: reading records, and exporting them.

use crate::common::{Running, command, in_checkout, run_in};
use crate::saving::script;
use crate::{fixture, folder_with};
use serde_json::json;
use std::fs;
use std::os::unix::fs::MetadataExt;

const HOSTILE: &str = "=<b>|*x*\x1b&";

/// These files were saved by format 1. They are never regenerated: every version must open them.
#[test]
fn the_fixtures_open_whole() {
    let folder = in_checkout("tests/fixtures");
    let bench = run_in(&folder, "report bench.json").exits(0).stdout;
    assert!(
        bench.contains("2 threads, idle: adaptive wins, 58.0x as fast as pthread (53.5 to 62.9)"),
        "{bench}"
    );
    assert!(
        run_in(&folder, "report peers.json")
            .exits(0)
            .stdout
            .contains("spin (floor)")
    );
    assert_eq!(
        run_in(&folder, "report storm.json")
            .exits(0)
            .stdout
            .matches("accounts balance")
            .count(),
        5
    );
    let csv = run_in(&folder, "report bench.json storm.json --csv -")
        .exits(0)
        .stdout;
    assert_eq!(csv.lines().count(), 1 + 36 + 5);
}

#[test]
fn a_record_reads_the_same_after_an_editor_and_a_later_version() {
    let mut record = fixture("bench.json");
    let folder = folder_with(&[("plain.json", &record)]);
    record["added"] = json!({"later": [1]});
    record["cells"][0]["added"] = 1.into();
    let text = format!("\u{feff}{record:#}").replace('\n', "\r\n");
    let utf16: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let expected = run_in(folder.path(), "report plain.json").exits(0).stdout;
    for bytes in [text.into_bytes(), utf16] {
        fs::write(folder.path().join("edited.json"), bytes).unwrap();
        assert_eq!(
            run_in(folder.path(), "report edited.json").exits(0).stdout,
            expected
        );
    }
}

#[test]
fn a_bad_file_is_named_with_the_cause() {
    let (folder, whole) = (folder_with(&[]), fixture("bench.json").to_string());
    let cases = [
        ("\n", "empty"),
        (&whole[..whole.len() / 2], "cut off"),
        ("name,wins\n", "not a croupier record"),
        ("{\"name\": 1}", "not a croupier record"),
        ("{\"format\": 2, \"kind\": 7}", "format 2 is newer"),
        ("{\"format\": 1, \"kind\": \"poker\"}", "poker"),
        (
            &whole.replace("\"cells\"", "\"sells\""),
            "missing field `cells`",
        ),
        (
            &whole.replace("\"median\":", "\"median\":-"),
            "impossible time",
        ),
    ];
    for (text, cause) in cases {
        fs::write(folder.path().join("r.json"), text).unwrap();
        run_in(folder.path(), "report r.json").refuses(1, &["r.json", cause]);
    }
    fs::File::create(folder.path().join("huge.json"))
        .unwrap()
        .set_len(1 << 36)
        .unwrap();
    run_in(folder.path(), "report huge.json").refuses(1, &["huge.json", "256 MB"]);
    run_in(folder.path(), "report absent.json").refuses(1, &["absent.json"]);
}

#[test]
fn an_impossible_value_is_refused_by_name() {
    let cases = [
        ("/cells/1/cpu_ns_per_round", json!(-5)),
        ("/cells/1/switches_per_round", json!(-0.5)),
        ("/cells/1/ns_per_round/median", json!(0)),
        ("/cells/1/ns_per_round/low", json!(1e9)),
        ("/cells/1/ns_per_round/high", json!(1)),
        ("/cells/1/ns_per_round/low", json!(null)),
        ("/cells/1/latency_ns/p50", json!(u64::MAX)),
        ("/cells/1/latency_ns/p99", json!(-1)),
        ("/cells/1/latency_ns/samples", json!(0)),
        ("/cells/1/latency_histogram", json!("AAAA")),
        ("/cells/1/threads", json!(0)),
        ("/cells/1/threads", json!(-2)),
        ("/cells/1/load", json!(0.5)),
        ("/cells/1/workload", json!(7)),
        ("/cells/1/imbalance", json!(1.5)),
        ("/cells/1/role", json!("referee")),
        ("/cells/1/trial_time_ns", json!(0)),
        ("/cells/1/trials/3/rounds", json!(0)),
        ("/cells/1/trials/3/ns", json!(0)),
        ("/cells/1/trials/3/cpu_ns", json!(-1)),
        ("/foreign_load", json!(1.5)),
        ("/seed", json!(-1)),
        ("/complete", json!("yes")),
        ("/host/quota_cores", json!(-1)),
        ("/host/cpus", json!([0, 0])),
        ("/host/cpus", json!([0, -1])),
    ];
    let folder = folder_with(&[]);
    for (pointer, value) in cases {
        let mut record = fixture("peers.json");
        *record.pointer_mut(pointer).unwrap() = value;
        let field = pointer.rsplit('/').next().unwrap();
        for text in [format!("{record}"), format!("{record:#}")] {
            fs::write(folder.path().join("r.json"), text).unwrap();
            run_in(folder.path(), "report r.json").refuses(1, &["damaged", field]);
        }
    }
}

#[test]
fn figures_come_from_the_raw_data() {
    let (sound, mut edited) = (fixture("bench.json"), fixture("bench.json"));
    edited["cells"][0]["ns_per_round"] = json!({"median": 5, "low": 4, "high": 6});
    edited["cells"][1]["cpu_ns_per_round"] = 1.into();
    edited["cells"][2]["latency_ns"]["p50"] = 1.into();
    let [sound, edited] = [sound, edited]
        .map(|record| run_in(folder_with(&[("r", &record)]).path(), "report r").exits(0));
    assert_eq!(edited.stdout, sound.stdout);
    assert!(edited.stderr.contains("3 cells disagree") && !sound.stderr.contains("disagree"));
}

#[test]
fn a_record_may_come_from_standard_input() {
    let shard = |index| fixture(&format!("duo-tournament-shard-{index}.json"));
    let folder = folder_with(&[("1", &shard(1)), ("2", &shard(2))]);
    let shown = |steps| script(&folder, steps).exits(0).stdout;
    assert_eq!(
        shown("cat 1 | $croupier merge - 2 --json - | $croupier report -"),
        shown("$croupier merge 1 2")
    );
    assert!(shown("$croupier report 1 - --csv - < 2").contains("\nstandard input,"));
    script(&folder, "$croupier report -").refuses(1, &["standard input", "empty"]);
    for command in ["report", "merge"] {
        script(&folder, &format!("$croupier {command} - 2 - < 1")).refuses(2, &["twice"]);
    }
}

#[test]
fn an_export_never_overwrites_a_record() {
    let folder = folder_with(&[("r.json", &fixture("storm.json"))]);
    run_in(folder.path(), "report r.json --html ./r.json").refuses(2, &["--html"]);
    run_in(folder.path(), "report r.json --csv out --markdown out").refuses(2, &["--markdown"]);
}

fn hostile_records() -> tempfile::TempDir {
    let rename = |name| {
        let text = fixture(name)
            .to_string()
            .replace("\"futex\"", &json!(HOSTILE).to_string());
        serde_json::from_str(&text).unwrap()
    };
    let duo = fixture("duo-tournament-pairs.json");
    folder_with(&[
        ("b.json", &rename("bench.json")),
        ("s.json", &rename("storm.json")),
        ("d.json", &duo),
    ])
}

#[test]
fn names_stay_text_in_every_export() {
    let folder = hostile_records();
    let shown = run_in(
        folder.path(),
        "report b.json s.json --html h --csv c --markdown m",
    )
    .exits(0);
    let [html, csv, markdown] =
        ["h", "c", "m"].map(|name| fs::read_to_string(folder.path().join(name)).unwrap());
    assert!(
        [&shown.stdout, &csv, &markdown, &html]
            .iter()
            .all(|text| !text.contains('\x1b'))
    );
    assert!(!html.contains("=<b>") && html.contains("=&lt;b&gt;"));
    assert!(csv.contains(",'=<b>") && !csv.contains(",=<b>"));
    assert!(markdown.contains("| =&lt;b&gt;\\|\\*x\\*") && !markdown.contains("<b>"));
}

/// Lays the page out in a phone's width, and asks the browser what it sees.
#[test]
#[ignore = "needs chromium; .ci/run runs it"]
fn the_page_fits_a_phone_in_a_browser() {
    let folder = hostile_records();
    run_in(
        folder.path(),
        "report b.json s.json d.json --html page.html",
    )
    .exits(0);
    let probe = r#"<iframe src="page.html" width="380" onload="
        const page = this.contentDocument, charts = [...page.querySelectorAll('svg')];
        page.querySelectorAll('details').forEach(fold => fold.open = true);
        const inside = (a, b) => a.left >= b.left - 1 && a.right <= b.right + 1 && a.bottom <= b.bottom + 1;
        const clipped = svg => [...svg.querySelectorAll('text')].some(
            text => text.textContent.trim() && !inside(text.getBoundingClientRect(), svg.getBoundingClientRect()));
        document.title = JSON.stringify({
            overflow: page.documentElement.scrollWidth > page.documentElement.clientWidth,
            charts: charts.filter(svg => svg.getBoundingClientRect().width > 300).length > 16,
            clipped: charts.filter(clipped).length,
            injected: page.querySelectorAll('td b, svg b').length,
            fetched: this.contentWindow.performance.getEntriesByType('resource').length,
        })"></iframe>"#;
    fs::write(folder.path().join("probe.html"), probe).unwrap();
    let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
        --disable-component-update --disable-sync --allow-file-access-from-files --user-data-dir=profile --dump-dom";
    let mut browser = command("chromium", flags);
    // Chromium refuses to run as root with its sandbox.
    if folder.path().metadata().unwrap().uid() == 0 {
        browser.arg("--no-sandbox");
    }
    browser
        .arg(format!("file://{}/probe.html", folder.path().display()))
        .current_dir(&folder);
    let dom = Running::start(&mut browser).finish().exits(0).stdout;
    assert!(
        dom.contains(r#"{"overflow":false,"charts":true,"clipped":0,"injected":0,"fetched":0}"#),
        "{dom}"
    );
}

#[test]
fn older_records_are_made_whole_as_they_load() {
    let shown = |record| {
        run_in(folder_with(&[("r", record)]).path(), "report r")
            .exits(0)
            .stdout
    };
    let (mut bare, mut failed) = (fixture("bench.json"), fixture("bench.json"));
    for cell in bare["cells"].as_array_mut().unwrap() {
        cell.as_object_mut().unwrap().remove("trials");
    }
    bare["cells"][0]["ns_per_round"] = json!({"median": 5, "low": 4, "high": 6});
    let text = shown(&bare);
    assert!(
        text.contains("4.00 to 6.00 ns") && text.contains("No advice from fewer"),
        "{text}"
    );

    failed["failure"] = "backend adaptive failed on ship with 7 threads and load 2: hang".into();
    let text = shown(&failed);
    assert!(
        !text.contains("Use adaptive") && text.contains("stress --backends adaptive"),
        "{text}"
    );
}
