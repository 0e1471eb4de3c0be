//! `--command` and `--parameter`.

use crate::common::read_json;
use crate::{backends, shell};
use std::fs;
use tempfile::tempdir;

#[test]
fn commands_take_turns_with_their_own_variables() {
    let folder = tempdir().unwrap();
    let logs = "sh -c \"echo \\$WHO >>log; echo \\$WHO\"";
    let line = format!(
        "croupier bench --load 0 --trials 6 --prepare 'echo - >>log' --json r.json --csv r.csv \
        --command 'old=WHO=a {logs}' --command 'New one=WHO=\"b c\" {logs}'"
    );
    let shown = shell(&folder, &line).exits(0).stdout;
    assert!(shown.contains("Speed against old"), "{shown}");
    assert_eq!(shell(&folder, "croupier report r.json").stdout, shown);
    let log = fs::read_to_string(folder.path().join("log")).unwrap();
    let runs = Vec::from_iter(log.lines());
    for block in runs.rchunks(4).take(6) {
        assert!(
            [["-", "a", "-", "b c"], ["-", "b c", "-", "a"]]
                .iter()
                .any(|it| it == block),
            "{log}"
        );
    }
    let record = read_json(folder.path().join("r.json"));
    assert_eq!(backends(&record), ["old", "New one"]);
    assert!(record["cells"][0]["switches"].as_f64().unwrap() > 0.0);
    shell(&folder, &format!("{line} --same-output")).fails(&["New one", "other output"]);
}

#[test]
fn each_command_has_its_own_peak_memory() {
    let folder = tempdir().unwrap();
    let holds = |size| format!("dd if=/dev/zero of=/dev/null count=1 bs={size}");
    let line = format!(
        "croupier bench --load 0 --trials 1 --json - --command 'big={}' --command 'small={}'",
        holds("80M"),
        holds("1")
    );
    let record = shell(&folder, &line).exits(0).json();
    let [big, small] = [0, 1].map(|it| record["cells"][it]["peak_bytes"].as_f64().unwrap());
    assert!(big > 80e6 && small < 40e6, "{big} {small}");
}

#[test]
fn the_gate_fails_a_command_that_hangs_where_the_first_does_not() {
    let folder = tempdir().unwrap();
    let hangs = "sh -c \"echo >>runs; [ \\$(wc -l <runs) != 4 ] || sleep 1000\"";
    let line = format!(
        "croupier bench --fail-on-regression --trials 6 --timeout 3s --command old=true --command 'new={hangs}'"
    );
    assert!(
        shell(&folder, &line)
            .exits(3)
            .stdout
            .contains("new had to be stopped")
    );
}

#[test]
fn a_parameter_s_values_take_turns_and_make_a_curve() {
    let folder = tempdir().unwrap();
    let line = "croupier bench --load 0 --trials 6 --parameter 'n=1, 2,4' --prepare 'touch in{n}' \
        --json r.json --html r.html -- sh -c 'rm in{n}; echo {n} >>log; echo {n}'";
    let shown = shell(&folder, line).exits(0).stdout;
    assert!(
        shown.contains("Speed against n=1") && !shown.contains("changes the output"),
        "{shown}"
    );
    assert_eq!(shell(&folder, "croupier report r.json").stdout, shown);
    assert_eq!(
        shell(&folder, "tail -6 log | xargs").stdout,
        "1 2 4 1 2 4\n"
    );
    shell(
        &folder,
        "grep -q 'Time against n: idle' r.html; croupier compare r.json r.json --require-all",
    )
    .exits(0);
    assert_eq!(
        read_json(folder.path().join("r.json"))["cells"][2]["setting"],
        "n=4"
    );
}

#[test]
fn what_cannot_be_meant_is_refused() {
    let folder = tempdir().unwrap();
    let two = "--command a=true --command b=true";
    for (flags, cause) in [
        ("--command a=true", "twice"),
        ("--command true --command b=true", "a name"),
        ("--command a=true --command a=false", "same name"),
        ("--command 'a=ls | wc' --command b=true", "without a shell"),
        (&format!("{two} -- true"), "cannot be used"),
        (&format!("{two} --backends futex"), "cannot be used"),
        (&format!("{two} --baseline c"), "no command's name"),
        ("--parameter n=1,2 -- echo {m}", "no command has {n}"),
        ("--parameter n= -- echo {n}", "its values"),
        ("--parameter n=1 --parameter n=2 -- echo {n}", "twice"),
        ("--prepare true", "required"),
        ("--any-output --same-output -- true", "cannot be used"),
        (
            "--json solver1 --parameter n=1,2 -- cat solver{n}",
            "an input",
        ),
    ] {
        shell(&folder, &format!("echo >solver1; croupier bench {flags}")).refuses(2, &[cause]);
    }
}
