//! Bots that fail, forfeits, and the table of a large league.

use crate::bots::{record, tournament, with_odd_bot};
use crate::common::{Running, command, croupier, example, run_in};
use crate::results;
use serde_json::{Value, json};

fn column(record: &Value, field: &str) -> Value {
    let entrants = record["entrants"].as_array().unwrap();
    entrants
        .iter()
        .map(|entrant| entrant[field].clone())
        .collect()
}

#[test]
fn each_fault_names_the_bot_and_the_command_that_replays_it() {
    let folder = with_odd_bot();
    for (habit, words) in [
        ("crash", "  | last words\nerror: strategy a in seat"),
        ("hang", "did not answer within 500ms"),
        ("forger", "red-joker, which it does not hold"),
        ("garbled", "is not a move"),
        ("chatty", "more than one line, from \"thinking\""),
        ("endless", "over 1024 bytes"),
    ] {
        let args = format!("'a=./odd_bot {habit} 4' eager --threads 1 --move-time 500ms --json -");
        let ended = tournament(folder.path(), &args).exits(1);
        assert!(
            ended.stderr.contains(words) && !ended.stderr.contains('\x1b'),
            "{}",
            ended.stderr
        );
        assert_eq!(ended.json()["deals"], 1);
        let (error, replay) = ended.stderr.rsplit_once("; replay it with: ").unwrap();
        assert!(error.ends_with("(seed 5, round 4)"), "{error}");
        let again = Running::start(command("sh", "-c").arg(replay).current_dir(&folder)).finish();
        assert!(again.exits(1).stderr.contains(words));
    }
}

#[test]
fn a_bot_that_forgets_to_flush_is_told_so_and_is_soon_retired() {
    let folder = with_odd_bot();
    // Each of these threads waits out the ten seconds that a process has to start.
    let args = "'a=./odd_bot unflushed' eager --move-time 1ms --threads 4 --forfeit --json -";
    let ended = tournament(folder.path(), args).exits(0);
    assert!(ended.stderr.contains("it must flush"), "{}", ended.stderr);
    assert_eq!(column(&ended.json(), "retired"), json!([true, false]));
    assert_eq!(column(&ended.json(), "forfeits"), json!([10_000, 0]));
}

#[test]
fn an_offender_loses_that_round_and_is_restarted() {
    let folder = with_odd_bot();
    for others in ["sleepy", "eager tactician"] {
        let args = format!("'a=./odd_bot crash 3' {others} --rounds 60 --forfeit");
        let one = results(record(folder.path(), &format!("{args} --threads 1")));
        assert_eq!(
            results(record(folder.path(), &format!("{args} --threads 3"))),
            one
        );
        let bot = &one["entrants"][0];
        assert_eq!(json!([bot["forfeits"], bot["retired"]]), json!([20, false]));
        assert!(bot["wins"].as_u64() > Some(0));

        let shown = tournament(folder.path(), &format!("{args} --transcripts -")).exits(0);
        assert!(shown.stderr.contains("first forfeit of a") && shown.stderr.contains("last words"));
        let lines = shown.json_lines();
        for round in lines.split_inclusive(|line| line["event"] == "end") {
            let forfeit = round.iter().find(|line| line["event"] == "forfeit");
            assert_eq!(
                forfeit.is_some(),
                round[0]["round"].as_u64().unwrap() % 3 == 0
            );
            let winner = &round[round.len() - 1]["winner"];
            assert!(forfeit.is_none_or(|forfeit| winner.is_u64() && *winner != forfeit["seat"]));
        }
        let replay = tournament(folder.path(), &format!("{args} --replay 3")).exits(0);
        assert!(
            replay.stdout.contains("forfeits the round") && replay.stdout.contains("wins with")
        );
    }
}

#[test]
fn linked_strategies_forfeit_by_any_panic_or_illegal_card() {
    let names = "forger panics-in-choose panics-in-observe panics-in-drop panics-in-factory";
    let args =
        format!("duo-tournament {names} --against eager --forfeit --rounds 4k --seed 3 --json -");
    let ended = Running::start(&mut command(example("faulty_strategies"), &args))
        .finish()
        .exits(0);
    assert_eq!(ended.stderr.matches("the first forfeit of").count(), 5);
    assert_eq!(ended.stderr.matches("panicked at").count(), 3);
    for table in ended.json()["tables"].as_array().unwrap() {
        let [own, baseline] = [0, 1].map(|index| &table["entrants"][index]);
        assert!(own["forfeits"].as_u64() > Some(0) && baseline["forfeits"] == 0);
        assert!(baseline["wins"].as_u64() >= own["forfeits"].as_u64());
        assert_eq!(own["retired"], own["name"] == "panics-in-factory");
    }
}

#[test]
fn a_league_of_thirty_fits_a_terminal_and_leaves_the_matrix_to_the_page() {
    let folder = with_odd_bot();
    let field = "eager tactician ".repeat(14) + "random 'hand-in-of-a-student=./odd_bot crash'";
    let args = format!(
        "duo-tournament --pairs {field} --forfeit --rounds 600 --max-turns 150 --seed 5 --json r"
    );
    let mut league = croupier(&args);
    let shown = Running::start(league.env("COLUMNS", "80").current_dir(&folder))
        .finish()
        .exits(0)
        .stdout;
    assert!(shown.lines().count() < 55, "{shown}");
    assert!(
        shown.lines().all(|line| line.chars().count() <= 80),
        "{shown}"
    );
    let row = |place: &str| {
        shown
            .lines()
            .find(|line| line.trim_start().starts_with(place))
            .unwrap()
    };
    assert!(
        row("1. tactician")
            .trim_end_matches(['0', ' '])
            .ends_with(" 1"),
        "{shown}"
    );
    assert_eq!(shown.matches("1. tactician").count(), 14, "{shown}");
    assert!(row("30. hand-in").ends_with("17,400, retired"), "{shown}");
    let page = run_in(folder.path(), "report r --html -").exits(0).stdout;
    assert!(page.contains("each row beats each column") && !shown.contains("each row beats"));
}

#[test]
fn equals_share_a_place_whatever_the_order_of_the_arguments() {
    let folder = with_odd_bot();
    let (a, b) = ("'a=./odd_bot one'", "'b=./odd_bot one'");
    for field in [format!("{a} {b} sleepy"), format!("{b} sleepy {a}")] {
        let args = format!("{field} --rounds 120 --max-turns 200");
        let shown = tournament(folder.path(), &format!("--pairs {args}"))
            .exits(0)
            .stdout;
        for words in ["a and b share first place", "1. a", "1. b", "3. sleepy"] {
            assert!(shown.contains(words), "no {words:?} in {shown}");
        }
        let shown = tournament(folder.path(), &args).exits(0).stdout;
        assert!(shown.contains(" are better than sleepy."), "{shown}");
    }
}

#[test]
fn copies_share_a_place_though_only_one_had_the_luck_for_a_verdict() {
    let args = "--pairs tactician eager tactician --rounds 60";
    let shown = tournament(std::path::Path::new("."), args).exits(0).stdout;
    let rows = shown.lines().filter(|row| row.contains("1. tactician"));
    let beaten = Vec::from_iter(rows.map(|row| row.split_whitespace().nth(3).unwrap()));
    assert_eq!(beaten, ["1", "0"], "{shown}");
}

#[test]
fn merge_refuses_another_command_or_version_under_one_name() {
    let folder = with_odd_bot();
    let shard = |index, entrant: &str| {
        let args = format!("'{entrant}' eager --rounds 8 --shard {index}/2 --json {index}");
        tournament(folder.path(), &args).exits(0);
    };
    shard(1, "a=./odd_bot one");
    shard(2, "a=./odd_bot two");
    run_in(folder.path(), "merge 1 2").refuses(1, &["another a", "./odd_bot one", "./odd_bot two"]);
    shard(1, "a@1=./odd_bot one");
    shard(2, "a@2=./odd_bot one");
    run_in(folder.path(), "merge 1 2").refuses(1, &["version \"1\"", "version \"2\""]);
    shard(2, "a@1=./odd_bot elsewhere");
    run_in(folder.path(), "merge 1 2").exits(0);
    for index in [1, 2] {
        let args = format!(
            "'a=./odd_bot one' eager --rounds 8 --forfeit --move-time {index}0s --shard {index}/2 --json {index}"
        );
        tournament(folder.path(), &args).exits(0);
    }
    run_in(folder.path(), "merge 1 2").refuses(1, &["--move-time", "10s", "20s"]);
}

#[test]
fn a_bot_that_cannot_move_wins_nothing_from_another() {
    let folder = with_odd_bot();
    let args = "a=false b=false --forfeit --rounds 200 --max-turns 20";
    let both = record(folder.path(), args);
    assert_eq!(column(&both, "wins"), json!([0, 0]));
    assert_eq!(column(&both, "forfeits"), json!([200, 200]));
    assert_eq!(column(&both, "retired"), json!([true, true]));
    let one = record(
        folder.path(),
        "a=false 'b=./odd_bot one' --forfeit --rounds 200",
    );
    assert_eq!(column(&one, "wins"), json!([0, 200]));
}

#[test]
fn a_league_that_is_cut_short_names_no_winner() {
    let folder = tempfile::tempdir().unwrap();
    let ended = tournament(
        folder.path(),
        "--pairs eager random a=false tactician --rounds 400",
    )
    .exits(1);
    assert!(
        ended.stdout.contains("only 1 of 6 pairs") && ended.stdout.contains("1 of 1"),
        "{}",
        ended.stdout
    );
}

#[test]
fn a_bot_that_never_gets_going_is_told_why() {
    let folder = tempfile::tempdir().unwrap();
    for (script, words) in [
        ("import sys\\n", "does not start with #!"),
        ("#!/usr/bin/env sh\\r\\n", "CRLF"),
        ("#!/bin/sh\\nsleep 100 & exit 3\\n", "exit status: 3"),
    ] {
        // Written by another process, since a file that any of our forks holds open cannot be run.
        let write = format!("printf '{script}' >bot && chmod +x bot");
        Running::start(command("sh", "-c").arg(write).current_dir(&folder))
            .finish()
            .exits(0);
        let ended = tournament(folder.path(), "./bot eager --threads 1").exits(1);
        assert!(ended.stderr.contains(words), "{}", ended.stderr);
    }
}
