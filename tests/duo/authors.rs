//! What the command line offers a strategy's author: a baseline, whole games, lost rounds and a seat.

use crate::common::{CROUPIER, Ended, Running, command, run, run_in};
use crate::{number, results, tournament};
use serde_json::{Value, json};

#[test]
fn against_plays_each_entrant_as_its_own_table_would() {
    let sweep = results(tournament(
        "tactician random --against Eager --rounds 500 --seed 2",
    ));
    let alone = results(tournament("random eager --rounds 500 --seed 2"));
    assert_eq!(sweep["tables"][1]["entrants"], alone["entrants"]);
    let shown = run("duo-tournament tactician random --against eager --rounds 500").exits(0);
    assert!(shown.stdout.contains("Better than eager: tactician.") && shown.stdout.contains(" ± "));
    run("duo-tournament eager --against nope").refuses(2, &["nope"]);
    run("duo-tournament eager").refuses(2, &["--against"]);
}

#[test]
fn whole_games_add_up_to_their_transcripts_on_any_threads_or_shards() {
    let folder = tempfile::tempdir().unwrap();
    let table = "tactician eager eager --to 300 --games 60 --seed 2";
    let whole = results(tournament(&format!("{table} --threads 1")));
    for shard in [1, 2] {
        run_in(
            folder.path(),
            &format!("duo-tournament {table} --shard {shard}/2 --json {shard}"),
        )
        .exits(0);
    }
    assert_eq!(
        results(run_in(folder.path(), "merge 1 2 --json -").exits(0).json()),
        whole
    );

    let lines = run(&format!(
        "duo-tournament {table} --transcripts - --threads 3"
    ))
    .exits(0)
    .json_lines();
    let rounds = Vec::from_iter(lines.split_inclusive(|line| line["event"] == "end"));
    let games = Vec::from_iter(rounds.chunk_by(|a, b| a[0]["replay"] == b[0]["replay"]));
    let won_by_tactician = |game: &&&[&[Value]]| {
        let last = game[game.len() - 1];
        last[0]["players"][last[last.len() - 1]["winner"].as_u64().unwrap() as usize] == "tactician"
    };
    let wins = games.iter().filter(won_by_tactician).count();
    assert_eq!(
        json!([
            whole["to"],
            whole["games"],
            whole["rounds"],
            whole["entrants"][0]["wins"]
        ]),
        json!([300, games.len(), rounds.len(), wins])
    );
    assert_eq!(
        number(&whole["entrants"][0]["win_rate"]),
        wins as f64 / 60.0
    );
    let replay = run(&format!("duo-tournament {table} --replay 8 --format jsonl"))
        .exits(0)
        .json_lines();
    assert_eq!(replay[0]["hands"], games[7][0][0]["hands"]);
    assert_eq!(replay[replay.len() - 1]["rounds"], games[7].len());
}

#[test]
fn transcripts_come_in_order_and_each_is_its_replay() {
    let folder = tempfile::tempdir().unwrap();
    let args = "duo-tournament --pairs eager tactician random --rounds 6 --max-turns 40 --seed 2";
    run_in(
        folder.path(),
        &format!("{args} --transcripts t --threads 4 --json r"),
    )
    .exits(0);
    let text = std::fs::read_to_string(folder.path().join("t")).unwrap();
    let replays = String::from_iter((1..=18).map(|round| {
        let replay = run(&format!("{args} --replay {round} --format jsonl"))
            .exits(0)
            .stdout;
        replay.replacen(",\"dealer\"", &format!(",\"replay\":{round},\"dealer\""), 1)
    }));
    assert_eq!(text, replays);
    run_in(folder.path(), &format!("{args} --transcripts r")).refuses(2, &["overwrite a record"]);
    run(&format!("{args} --transcripts - --json -")).refuses(2, &["both write to"]);
    let full = run(&format!("{args} --transcripts /dev/full --json -")).exits(1);
    assert!(
        full.stderr.contains("cannot write the transcripts") && full.json()["complete"] == false
    );

    let mut endless = Running::start(&mut command(
        CROUPIER,
        "duo-tournament eager eager --rounds 1e9 --transcripts -",
    ));
    endless.line();
    endless.close_stdout();
    assert_eq!(endless.finish().exits(0).stderr, "");
}

#[test]
fn lost_by_lists_just_the_lost_rounds_and_a_command_that_replays_them() {
    let args = "duo-tournament --pairs sleepy eager tactician --rounds 30 --seed 2";
    let shown = run(&format!("{args} --lost-by Tactician --threads 3"))
        .exits(0)
        .stdout;
    let (_, listed) = shown.split_once("to eager: ").expect(&shown);
    let (listed, replay) = listed.split_once("\nReplay one with: ").unwrap();
    let lines = run(&format!("{args} --transcripts -"))
        .exits(0)
        .json_lines();
    let lost = lines
        .split_inclusive(|line| line["event"] == "end")
        .filter_map(|round| {
            let (players, winner) = (
                &round[0]["players"],
                round[round.len() - 1]["winner"].as_u64()? as usize,
            );
            (players[1 - winner] == "tactician").then(|| round[0]["replay"].to_string())
        });
    assert_eq!(listed, Vec::from_iter(lost).join(" "));
    let again = Running::start(command("sh", "-c").arg(replay))
        .finish()
        .exits(0);
    assert!(again.stdout.lines().last().unwrap().starts_with("eager"));
    run(&format!("{args} --lost-by random")).refuses(2, &["not the name of an entrant"]);
}

fn typing(keys: &str, args: &str) -> Ended {
    let mut shell = command("sh", &format!("-c '{keys} | \"$0\" duo {args}'"));
    Running::start(shell.arg(CROUPIER)).finish().exits(0)
}

#[test]
fn a_person_sees_no_hidden_card_and_is_asked_again_after_a_slip() {
    // With this seed the person holds blue-block and blue-change, and malicious draws green-change.
    let keys = r#"printf "what\n9\nred-5\nyellow-1\n BLUE-block \r\nblue-change\npink\nred\n""#;
    let shown = typing(keys, "human random malicious --seed 3").stdout;
    let parts = [
        "You hold blue-block blue-change red-5",
        "Give a number from the list",
        "There is no card 9",
        "red-5 does not fit.",
        "You do not hold yellow-1.",
        "You play blue-block.",
        "random (seat 1) pauses.",
        "malicious (seat 2) draws a card.",
        "Give blue, red, green or yellow.",
        "You play blue-change and name red.",
        "The seed was 3.",
    ];
    assert!(
        parts
            .map(|part| shown.find(part).expect(&shown))
            .is_sorted(),
        "{shown}"
    );
    for hidden in ["green-change", "blue-5", "yellow-8", "green-7", "seed 3"] {
        assert!(!shown.contains(hidden), "{shown}");
    }
    let whole = typing("yes pass", "tactician human --to 100 --seed 3").stdout;
    assert!(whole.contains("(new: ") && whole.contains("tactician (seat 0) wins the game"));
    run("duo human human").refuses(2, &["only one"]);
    run("duo human eager --show-talon").refuses(2, &["hidden cards"]);
}
