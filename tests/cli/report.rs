//! `report`: reading records, and exporting them.

use crate::common::{Running, command, in_checkout, run_in};
use crate::{fixture, folder_with};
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
    record["added"] = serde_json::json!({"later": [1]});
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
fn an_export_never_overwrites_a_record() {
    let folder = folder_with(&[("r.json", &fixture("storm.json"))]);
    run_in(folder.path(), "report r.json --html ./r.json").refuses(2, &["--html"]);
    run_in(folder.path(), "report r.json --csv out --markdown out").refuses(2, &["--markdown"]);
}

fn hostile_records() -> tempfile::TempDir {
    let rename = |name| {
        let text = fixture(name)
            .to_string()
            .replace("\"futex\"", &serde_json::json!(HOSTILE).to_string());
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
