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
