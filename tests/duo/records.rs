//! Saved records: old ones open, and damaged ones are refused.

use crate::common::{in_checkout, run_in};
use crate::results;
use crate::shards::save;
use serde_json::{Value, json};

fn fixture(name: &str) -> Value {
    let text = std::fs::read(in_checkout(&format!("tests/fixtures/{name}"))).unwrap();
    serde_json::from_slice(&text).unwrap()
}

#[test]
fn the_saved_shards_still_merge_into_the_saved_whole() {
    let args = "merge duo-tournament-shard-1.json duo-tournament-shard-2.json --json -";
    let merged = results(run_in(&in_checkout("tests/fixtures"), args).exits(0).json());
    let whole = fixture("duo-tournament.json");
    for field in ["rounds", "turns", "unfinished", "differences"] {
        assert_eq!(merged[field], whole[field], "{field}");
    }
    for (index, saved) in whole["entrants"].as_array().unwrap().iter().enumerate() {
        let entrant = &merged["entrants"][index];
        assert!(
            saved
                .as_object()
                .unwrap()
                .iter()
                .all(|(field, value)| entrant[field] == *value)
        );
        assert!(entrant["forfeits"] == 0 && entrant["points_interval"].is_null());
    }
}

#[test]
fn the_saved_records_of_every_mode_still_open() {
    for (mode, verdict) in [
        ("survey", "Better than eager: tactician"),
        ("pairs", "tactician is better than every other strategy."),
        ("until-decided", "tactician is better than eager."),
    ] {
        let args = format!("report duo-tournament-{mode}.json");
        let text = run_in(&in_checkout("tests/fixtures"), &args)
            .exits(0)
            .stdout;
        assert!(text.contains(verdict), "{text}");
    }
}

#[test]
fn a_record_that_lacks_deals_is_not_shown_as_complete() {
    let folder = tempfile::tempdir().unwrap();
    let mut record = fixture("duo-tournament.json");
    record["planned_deals"] = json!(1_000_000_000);
    save(folder.path(), "edited.json", &record);
    let shown = run_in(folder.path(), "report edited.json").exits(0);
    assert!(shown.stderr.contains("interrupted"), "{}", shown.stderr);
}

#[test]
fn a_record_that_contradicts_itself_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let (shard, pairs) = ("duo-tournament-shard-1.json", "duo-tournament-pairs.json");
    for (name, pointer, value) in [
        (shard, "/rounds", json!(1)),
        (shard, "/deals", json!(u64::MAX)),
        (shard, "/planned_deals", json!(u64::MAX)),
        (shard, "/turns", json!(u64::MAX)),
        (shard, "/turns", json!(0)),
        (shard, "/threads", json!(0)),
        (shard, "/unfinished", json!(u64::MAX)),
        (shard, "/seconds", json!(-1)),
        (shard, "/margin", json!(0.01)),
        (shard, "/mode", json!("pairs")),
        (shard, "/shard/index", json!(0)),
        (shard, "/shard/count", json!(u64::MAX)),
        (shard, "/entrants", json!([])),
        (shard, "/entrants/0/wins", json!(u64::MAX)),
        (shard, "/entrants/0/points", json!(u64::MAX)),
        (shard, "/entrants/0/win_products", json!([])),
        (shard, "/entrants/0/win_products/0", json!(0)),
        (shard, "/entrants/1/win_products/0", json!(u64::MAX)),
        (pairs, "/mode", json!("against")),
        (pairs, "/tables", json!([])),
        (pairs, "/tables/1/seed", json!(0)),
        (pairs, "/tables/2/entrants/0/name", json!("stranger")),
    ] {
        let mut record = fixture(name);
        *record.pointer_mut(pointer).unwrap() = value;
        save(folder.path(), "edited.json", &record);
        run_in(folder.path(), "merge edited.json").refuses(1, &["edited.json", "damaged"]);
    }
}
