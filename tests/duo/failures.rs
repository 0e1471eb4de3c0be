//! Strategies that panic, cheat or never return are named, and what was finished is kept.

use crate::common::{Ended, Running, command, example, read_json, run_in};
use serde_json::Value;
use std::path::Path;

fn start(folder: &Path, args: &str) -> Running {
    Running::start(command(example("faulty_strategies"), args).current_dir(folder))
}

/// Interrupts the run once its strategy has begun to hang or dawdle.
fn interrupt(folder: &Path, args: &str) -> Ended {
    let mut running = start(folder, args);
    while !["hanging\n", "dawdling\n"].contains(&running.line().as_str()) {}
    running.signal(libc::SIGINT);
    running.finish().exits(130)
}

fn error(ended: &Ended) -> &str {
    let mut lines = ended.stderr.lines();
    let error = lines.rfind(|line| line.starts_with("error: "));
    error.unwrap_or_else(|| panic!("no error in {}", ended.stderr))
}

fn round(error: &str) -> u64 {
    let (_, rest) = error.split_once("(seed 3, round ").expect(error);
    rest.split_once(')').unwrap().0.parse().unwrap()
}

/// The arguments of the command that an error suggests.
fn replay(error: &str) -> &str {
    let (_, rest) = error.rsplit_once("faulty_strategies").expect(error);
    rest.trim_start_matches('\'')
}

/// Asserts that `table` holds just what `eager` and a sound strategy play in as many rounds.
fn assert_is_prefix(folder: &Path, table: &Value) {
    let rounds = table["rounds"].as_u64().unwrap();
    let args = format!("duo-tournament eager sound --seed 3 --rounds {rounds} --json -");
    let sound = start(folder, &args).finish().exits(0).json();
    assert_eq!(table["turns"], sound["turns"]);
    assert_eq!(table["entrants"][0], sound["entrants"][0]);
}

#[test]
fn a_run_that_fails_in_its_first_deal_shows_only_the_error() {
    let folder = tempfile::tempdir().unwrap();
    let ended = run_in(folder.path(), "duo-tournament quitter=false eager --json r").exits(1);
    assert!(error(&ended).contains("quitter"), "{}", ended.stderr);
    assert_eq!(ended.stdout, "");
    assert_eq!(read_json(folder.path().join("r"))["complete"], false);
}

#[test]
fn a_misplay_keeps_the_finished_tables_and_every_deal_before_it() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    for (name, threads) in [
        ("forger", 3),
        ("panics-in-choose", 1),
        ("panics-in-observe", 8),
        ("panics-in-drop", 2),
        ("panics-in-factory", 1),
    ] {
        let args = format!(
            "duo-tournament --pairs eager tactician {name} --seed 3 --rounds 10k --threads {threads} --json r -v"
        );
        let ended = start(folder, &args).finish().exits(1);
        let (error, record) = (error(&ended), read_json(folder.join("r")));
        assert!(error.contains(&format!("strategy {name} in")), "{error}");
        assert!(ended.stdout.contains("10,000"), "{}", ended.stdout);
        assert_eq!(record["complete"], false);
        assert!(error.contains(record["failure"].as_str().unwrap()));
        let deals = [0, 1, 2].map(|table| record["tables"][table]["deals"].as_u64().unwrap());
        assert_eq!(deals, [5000, (round(error) - 1) / 2, 0]);
        assert_is_prefix(folder, &record["tables"][1]);
        assert!(run_in(folder, "report r").exits(0).stderr.contains(name));
        if name != "panics-in-factory" {
            let again = start(folder, replay(error)).finish().exits(1);
            assert!(error.starts_with(self::error(&again)), "{}", again.stderr);
        }
    }
}

#[test]
fn the_first_signal_names_a_strategy_that_hangs_and_keeps_the_deals_before_it() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    for (place, threads) in [("choose", 3), ("observe", 1), ("drop", 1), ("factory", 1)] {
        let args =
            format!("duo-tournament eager hangs-in-{place} --seed 3 --threads {threads} --json r");
        let ended = interrupt(folder, &args);
        let (error, record) = (error(&ended), read_json(folder.join("r")));
        let (who, what) = error.split_once("has not returned from").expect(error);
        assert!(who.contains(&format!("hangs-in-{place}")), "{error}");
        assert!(
            what.split_once("after").unwrap().0.contains(place),
            "{error}"
        );
        assert_eq!(record["complete"], false);
        assert!(error.contains(record["failure"].as_str().unwrap()));
        // With more threads, another may have begun to hang in an earlier deal since the signal.
        if threads == 1 {
            assert_eq!(record["deals"], (round(error) - 1) / 2);
            assert_is_prefix(folder, &record);
        }
        if place == "choose" {
            let again = interrupt(folder, &format!("{} --format jsonl", replay(error)));
            assert_eq!(round(self::error(&again)), round(error));
            assert!(again.stdout.contains(r#""event":"turn""#));
        }
    }
}

#[test]
fn a_game_shows_its_rounds_up_to_the_hang() {
    let args = "duo eager hangs-in-choose --seed 3 --to 1M --max-rounds 1M --format jsonl";
    let ended = interrupt(Path::new("."), args);
    let error = error(&ended);
    assert!(error.contains("hangs-in-choose in seat 1"), "{error}");
    assert!(error.ends_with(&format!("--max-rounds {}", round(error))));
    assert_eq!(ended.json_lines().last().unwrap()["event"], "turn");
}

#[test]
fn a_hang_is_named_without_a_signal_and_still_waited_for() {
    let args = r#"-c 'exec "$0" duo-tournament eager hangs-in-drop --seed 3 --threads 1 2>&1'"#;
    let mut running = Running::start(command("sh", args).arg(example("faulty_strategies")));
    assert_eq!(running.line(), "hanging\n");
    let warning = running.line();
    for words in ["warning", "hangs-in-drop", "after 5 s", "--replay"] {
        assert!(warning.contains(words), "{warning}");
    }
    running.signal(libc::SIGTERM);
    running.finish().exits(143);
}

#[test]
fn a_slow_strategy_is_not_blamed_for_an_interruption() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    interrupt(
        folder,
        "duo-tournament eager slow --seed 3 --threads 1 --json r",
    );
    let record = read_json(folder.join("r"));
    assert_eq!(record.get("failure"), None);
    assert_is_prefix(folder, &record);
}
