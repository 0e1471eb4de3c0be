//! `--shard` and `croupier merge`

use crate::common::run_in;
use crate::{results, tournament};
use serde_json::{Value, json};
use std::path::Path;

pub(crate) fn save(folder: &Path, name: &str, record: &Value) {
    std::fs::write(folder.join(name), record.to_string()).unwrap();
}

#[test]
fn merged_shards_are_exactly_the_unsharded_run() {
    for args in [
        "eager random tactician --rounds 3001",
        "--pairs eager malicious tactician --rounds 500",
        // More shards than deals.
        "eager eager --rounds 4",
    ] {
        let folder = tempfile::tempdir().unwrap();
        for index in 1..=3 {
            let shard = tournament(&format!("{args} --seed 6 --shard {index}/3"));
            save(folder.path(), &index.to_string(), &shard);
        }
        let merged = run_in(folder.path(), "merge 3 1 2 --json -")
            .exits(0)
            .json();
        assert_eq!(
            results(merged),
            results(tournament(&format!("{args} --seed 6")))
        );
    }
}

#[test]
fn shards_that_do_not_make_up_one_run_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let refuses =
        |files: &str, words: &[&str]| run_in(folder, &format!("merge {files}")).refuses(1, words);
    let first = tournament("eager random --rounds 80 --seed 1 --shard 1/4");
    save(folder, "first", &first);
    refuses("first", &["missing", "2/4, 3/4, 4/4"]);
    refuses("first ./first", &["duplicate", "1/4"]);

    for (args, words) in [
        (
            "eager random --rounds 80 --seed 2 --shard 2/4",
            "another seed",
        ),
        (
            "eager random --rounds 90 --seed 1 --shard 2/4",
            "90, not 80",
        ),
        (
            "random eager --rounds 80 --seed 1 --shard 2/4",
            "strategies",
        ),
        (
            "eager random --rounds 80 --seed 1 --shard 2/5",
            "number of shards",
        ),
        (
            "eager random --rounds 80 --seed 1 --shard 2/4 --max-turns 9",
            "--max-turns",
        ),
        ("eager random --rounds 80 --seed 1", "not a shard"),
    ] {
        save(folder, "other", &tournament(args));
        refuses("first other", &["other", words]);
    }
    for (field, value, words) in [
        ("engine", json!(2), "another engine"),
        ("complete", json!(false), "incomplete"),
    ] {
        let mut edited = first.clone();
        edited[field] = value;
        save(folder, "other", &edited);
        refuses("first other", &["other", words]);
    }
}

#[test]
#[ignore = "needs GNU parallel; .ci/run runs it"]
fn the_cluster_script_retries_a_failed_shard_and_merges_the_whole() {
    use crate::common::{CROUPIER, Running, command, in_checkout};
    use std::os::unix::fs::PermissionsExt;

    let folder = tempfile::tempdir().unwrap();
    let flaky = folder.path().join("flaky");
    let fails_once = r#"case "$*" in *2/3) mkdir "$0.failed" 2>/dev/null && exit 1;; esac"#;
    std::fs::write(
        &flaky,
        format!("#!/bin/sh\n{fails_once}\nexec \"$REAL\" \"$@\"\n"),
    )
    .unwrap();
    std::fs::set_permissions(&flaky, PermissionsExt::from_mode(0o755)).unwrap();
    let table = "eager tactician --rounds 3k --seed 7";
    let args = format!("--hosts : --dir run --shards 3 --croupier ./flaky -- {table}");
    let mut script = command(in_checkout("scripts/tournament_cluster.sh"), &args);
    script
        .current_dir(&folder)
        .env("REAL", CROUPIER)
        .env("PARALLEL_HOME", folder.path());
    Running::start(&mut script).finish().exits(0);

    assert!(folder.path().join("flaky.failed").exists());
    let merged = std::fs::read(folder.path().join("run/tournament.json")).unwrap();
    assert_eq!(
        results(serde_json::from_slice(&merged).unwrap()),
        results(tournament(table))
    );
}

#[test]
fn the_cluster_script_says_when_gnu_parallel_is_missing() {
    use crate::common::{Running, command, in_checkout};

    let folder = tempfile::tempdir().unwrap();
    let args =
        r#"-c 'PATH=/nowhere exec "$BASH" "$0" --hosts : --dir run -- eager eager --seed 1'"#;
    let mut script = command("bash", args);
    script.arg(in_checkout("scripts/tournament_cluster.sh"));
    let ended = Running::start(script.current_dir(&folder)).finish();
    ended.refuses(1, &["GNU parallel", "install"]);
}
