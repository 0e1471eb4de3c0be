//! `ship --auto`: the games themselves.

use crate::BACKENDS;
use crate::common::{CROUPIER, Running, command, run};
use serde_json::{Value, json};

/// Each seat's events in their order, and then the dealer's.
fn by_seat(args: &str) -> Vec<Value> {
    let mut events = run(&format!("ship {args} --auto --format jsonl"))
        .exits(0)
        .json_lines();
    assert_eq!(events.remove(0)["event"], "ready");
    events.sort_by_key(|event| event["seat"].as_u64().unwrap_or(u64::MAX));
    events
}

#[test]
fn every_backend_plays_the_same_games_pass_for_pass() {
    let traces = BACKENDS
        .map(|backend| by_seat(&format!("6 --games 2 --seed 5 --trace --backend {backend}")));
    assert!(traces.iter().all(|trace| *trace == traces[0]));
    let of_kind = |kind| traces[0].iter().filter(move |event| event["event"] == kind);
    let rounds: u64 = of_kind("finished")
        .map(|event| event["rounds"].as_u64().unwrap())
        .sum();
    assert_eq!(of_kind("passed").count() as u64, 6 * rounds);
}

/// A seed gives the same games in every release. If this fails, the change is wrong.
#[test]
fn a_seed_keeps_its_games() {
    let events = by_seat("4 --games 2 --seed 7");
    assert_eq!(
        events[0],
        json!({"event": "seated", "game": 0, "seat": 0, "hand": [7, 36, 37, 39, 41, 42, 49]})
    );
    let expected = [
        json!({"event": "finished", "game": 0, "rounds": 10313, "winners": [0]}),
        json!({"event": "finished", "game": 1, "rounds": 6745, "winners": [0]}),
        json!({"event": "stopped", "arrivals": 8, "seated": 8, "turned_away": 0, "games": 2}),
    ];
    assert_eq!(events[events.len() - 3..], expected);
}

#[test]
fn text_shows_cards_and_the_winner() {
    let text = run("ship 4 --auto --games 1 --seed 7 --backend PThread --format TEXT")
        .exits(0)
        .stdout;
    let sails = text
        .lines()
        .find(|line| line.contains("My ship sails!"))
        .unwrap();
    assert!(
        "♣♦♥♠".chars().any(|suit| sails.matches(suit).count() == 7),
        "{sails}"
    );
}

#[test]
fn a_thread_that_cannot_start_ends_the_table_with_an_error() {
    // Address space for three service threads and two players.
    let mut limited = command(
        "sh",
        "-c 'ulimit -v 2900000; exec \"$0\" ship 7 --auto --format jsonl'",
    );
    limited
        .arg(CROUPIER)
        .env("RUST_MIN_STACK", "536870912")
        .env("MALLOC_ARENA_MAX", "1");
    let ended = Running::start(&mut limited).finish().exits(1);
    assert!(
        ended.stderr.contains("cannot start a thread"),
        "{}",
        ended.stderr
    );
    let stopped =
        json!({"event": "stopped", "arrivals": 3, "seated": 2, "turned_away": 1, "games": 0});
    assert_eq!(ended.json_lines().last(), Some(&stopped));
}

#[test]
fn bad_arguments_are_refused_with_the_accepted_values() {
    run("ship 3").refuses(2, &["4 to 7"]);
    run("ship 8").refuses(2, &["4 to 7"]);
    run("ship 4 --backend spin").refuses(2, &["spin", "std, pthread, futex, adaptive, ring"]);
    run("ship 4 --games 0").refuses(2, &["--games", "from 1"]);
    run("ship 4 --format xml").refuses(2, &["text, jsonl"]);
    run("ship").refuses(2, &["PLAYERS"]);
}
