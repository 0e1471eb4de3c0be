//! `croupier duo`

use crate::common::{Running, croupier, run};
use serde_json::json;

#[test]
fn a_seed_gives_the_same_opening_hands_in_every_release() {
    let deal = &run("duo eager sleepy --seed 7 --format jsonl").json_lines()[0];
    let hand = |cards: &str| json!(cards.split(' ').collect::<Vec<_>>());
    assert_eq!(
        deal["hands"][0],
        hand("blue-joker red-3 red-change green-1 green-8 green-block yellow-8")
    );
    assert_eq!(
        deal["hands"][1],
        hand("blue-5 blue-9 green-6 green-8 yellow-7 yellow-7 yellow-9")
    );

    assert_eq!(deal["top"], "blue-9");
    let args =
        "duo-tournament eager eager --seed 18446744073709551615 --replay 1001 --format jsonl";
    assert_eq!(
        run(args).json_lines()[0]["hands"][0],
        hand("blue-5 red-1 red-9 green-6 green-change yellow-1 yellow-8")
    );
}

#[test]
fn the_transcript_tells_each_kind_of_turn_and_the_end() {
    let text = run("duo random sleepy malicious --max-turns 400 --seed 1 --show-talon")
        .exits(0)
        .stdout;
    for words in [
        "plays ",
        "draws ",
        " and names ",
        "takes a penalty of 2: ",
        "pauses",
        "reshuffled",
        "forgiven",
        "talon: empty",
        "Unfinished at the limit of 400 turns",
    ] {
        assert!(text.contains(words), "no {words:?} in {text}");
    }
    assert!(!text.contains('\x1b'));
    assert!(
        run("duo eager eager --seed 1")
            .stdout
            .contains(") wins with ")
    );
}

#[test]
fn cards_are_coloured_where_colour_is_wanted() {
    let mut command = croupier("duo eager eager --seed 1");
    let ended = Running::start(command.env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1")).finish();
    assert!(ended.stdout.contains("\x1b[31mred-"));
}

#[test]
fn names_read_as_people_type_them() {
    let clean = run("duo random sleepy malicious malicious --seed 2 --max-turns 50")
        .exits(0)
        .stdout;
    for names in [
        "losowy senny złośliwy zlosliwy",
        "Random SLEEPY ZŁOŚLIWY złos\u{301}liwy",
        "random,sleepy, malicious , malicious",
        "'random, sleepy,malicious, malicious'",
    ] {
        assert_eq!(
            run(&format!("duo {names} --seed 2 --max-turns 5e1")).stdout,
            clean,
            "{names}"
        );
    }
}

#[test]
fn a_game_keeps_the_score_until_somebody_has_the_points() {
    let events =
        run("duo eager tactician eager --to 500 --dealer 1 --seed 3 --format jsonl").json_lines();
    let mut scores = [0; 3];
    for end in events.iter().filter(|event| event["event"] == "end") {
        scores[end["winner"].as_u64().unwrap() as usize] += end["points"].as_u64().unwrap();
    }
    let last = events.last().unwrap();
    assert_eq!(
        (&last["event"], &last["scores"]),
        (&json!("game_over"), &json!(scores))
    );
    assert!(scores[last["winner"].as_u64().unwrap() as usize] >= 500);
}

#[test]
fn a_game_in_which_nobody_scores_ends() {
    let text = run("duo sleepy sleepy --to 500 --max-turns 3")
        .exits(0)
        .stdout;
    assert!(text.ends_with("Nobody wins the game: it has reached its limit of 200 rounds.\n"));
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let mut running = Running::start(&mut croupier("duo sleepy sleepy --to 500 --max-rounds 1M"));
    running.line();
    running.close_stdout();
    assert_eq!(running.finish().exits(0).stderr, "");
}

#[test]
fn bad_input_is_refused_in_one_line() {
    run("duo eager").refuses(2, &["2 to 7 players, not 1"]);
    run(&format!("duo {}", "eager ".repeat(8))).refuses(2, &["2 to 7 players, not 8"]);
    run("duo eager tactican").refuses(2, &["did you mean tactician?", "random, sleepy"]);
    run("duo eager eager --dealer 2").refuses(2, &["--dealer", "0 to 1"]);
    run("duo eager eager --max-turns 0").refuses(2, &["--max-turns", "1 to 1000000"]);
    run("duo eager eager --max-rounds 3").refuses(2, &["--to"]);
}
