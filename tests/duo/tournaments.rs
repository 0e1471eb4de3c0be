//! `croupier duo-tournament`

use crate::common::{Running, croupier, run};
use crate::{number, results, tournament};
use serde_json::{Value, json};

#[test]
fn play_repeats_within_an_engine_number() {
    let names = "random sleepy malicious eager tactician searcher";
    let record = tournament(&format!("{names} --rounds 30 --seed 7"));
    assert_eq!([&record["engine"], &record["turns"]], [1, 3064]);
}

#[test]
fn counts_do_not_depend_on_threads() {
    for args in [
        "eager random tactician --rounds 20k",
        "searcher eager --rounds 12",
        "eager eager --until-decided --margin 5%",
    ] {
        let on = |threads| results(tournament(&format!("{args} --seed 4 --threads {threads}")));
        assert_eq!(on(1), on(5), "{args}");
    }
}

#[test]
fn counts_do_not_depend_on_vectors() {
    let with = |vectors, args: &str| {
        let mut command = croupier(&format!("duo-tournament {args} --seed 4 --json -"));
        Running::start(command.env("CROUPIER_VECTORS", vectors)).finish()
    };
    for args in [
        "--pairs eager random tactician malicious --rounds 3k --max-turns 200",
        "tactician eager eager --to 200 --games 1000 --lost-by tactician",
        "searcher eager --rounds 4",
    ] {
        let [best, none] =
            ["", " None"].map(|vectors| results(with(vectors, args).exits(0).json()));
        assert_eq!(best, none, "{args}");
    }
    with("mmx", "eager eager").refuses(2, &["CROUPIER_VECTORS", "mmx", "none"]);
}

#[test]
fn the_record_has_whole_deals_and_keeps_unfinished_rounds_in_the_rates() {
    let record = tournament("sleepy eager random --rounds 1000 --max-turns 60 --seed 1");
    assert_eq!(
        (&record["kind"], &record["complete"]),
        (&json!("duo-tournament"), &json!(true))
    );
    assert_eq!(record["rounds"], 1002);
    let (sleepy, eager) = (&record["entrants"][0], &record["entrants"][1]);
    assert!(number(&record["unfinished"]) > 100.0);
    assert_eq!(number(&eager["win_rate"]), number(&eager["wins"]) / 1002.0);
    assert_eq!(
        (&sleepy["name"], &sleepy["wins"]),
        (&json!("sleepy"), &json!(0))
    );
    assert!(number(&sleepy["interval"][1]) > 0.0);
}

#[test]
fn replays_add_up_to_the_tournament_and_rotate_each_deal() {
    let args = "eager tactician random --seed 8";
    let replay = |round| {
        run(&format!(
            "duo-tournament {args} --replay {round} --format jsonl"
        ))
        .json_lines()
    };
    let rounds: Vec<_> = (1..=9).map(replay).collect();

    let record = tournament(&format!("{args} --rounds 9"));
    for entrant in record["entrants"].as_array().unwrap() {
        let points = |events: &Vec<Value>| {
            let end = events.last().unwrap();
            let winner = &events[0]["players"][end["winner"].as_u64()? as usize];
            (*winner == entrant["name"]).then(|| number(&end["points"]))
        };
        assert_eq!(
            rounds.iter().filter_map(points).sum::<f64>(),
            number(&entrant["points"])
        );
    }
    for deal in rounds.chunks(3) {
        let mut players = deal[0][0]["players"].as_array().unwrap().clone();
        for events in deal {
            assert_eq!(events[0]["hands"], deal[0][0]["hands"]);
            assert_eq!(events[0]["players"], json!(players));
            players.rotate_left(1);
        }
    }
    assert_ne!(rounds[0][0]["hands"], rounds[3][0]["hands"]);
}

#[test]
fn replay_counts_through_several_tables() {
    let within =
        run("duo-tournament --pairs eager random tactician --rounds 10 --seed 1 --replay 13");
    let alone = run("duo-tournament eager tactician --seed 1 --replay 3");
    assert_eq!(within.exits(0).stdout, alone.stdout);
}

#[test]
fn with_no_strategies_each_meets_three_eager_players() {
    let folder = tempfile::tempdir().unwrap();
    let args = "duo-tournament --rounds 2000 --max-turns 6 --seed 1 --json all.json";
    let text = crate::common::run_in(folder.path(), args).exits(0).stdout;
    for words in [
        "searcher is slow",
        "ordinary with weak strategies",
        "turns per second",
    ] {
        assert!(text.contains(words), "no {words:?} in {text}");
    }
    let record: Value =
        serde_json::from_slice(&std::fs::read(folder.path().join("all.json")).unwrap()).unwrap();
    let tables = record["tables"].as_array().unwrap();
    let challengers = tables.iter().map(|table| &table["entrants"][0]["name"]);
    assert!(
        challengers.eq([
            "random",
            "sleepy",
            "malicious",
            "eager",
            "tactician",
            "searcher"
        ]
        .iter())
    );
    assert!(
        tables
            .iter()
            .all(|table| table["entrants"][3]["name"] == "eager")
    );
    assert_eq!([&tables[4]["rounds"], &tables[5]["rounds"]], [2000, 400]);
}

#[test]
fn pairs_are_ranked() {
    let text =
        run("duo-tournament --pairs random tactician eager --rounds 2000 --seed 1 --verbose")
            .exits(0)
            .stdout;
    for words in [
        "tactician is better than every other",
        "1. tactician",
        "2. eager",
        "3. random",
        "3 comparisons",
    ] {
        assert!(text.contains(words), "no {words:?} in {text}");
    }
}

#[test]
fn until_decided_says_better_equal_or_undecided() {
    for (args, verdict) in [
        ("eager tactician", "tactician is better than eager."),
        (
            "eager eager --margin 5%",
            "are equal: their win rates differ by less than 5.00%.",
        ),
        ("sleepy sleepy --max-turns 5", "are equal"),
        ("eager eager --rounds 100", "Undecided"),
    ] {
        let text = run(&format!("duo-tournament {args} --until-decided --seed 1"))
            .exits(0)
            .stdout;
        assert!(text.contains(verdict), "{text}");
    }
}

#[test]
fn the_strong_strategies_are_strong() {
    let at_least = |args: &str| {
        number(&tournament(&format!("{args} --seed 20261"))["entrants"][0]["interval"][0])
    };
    assert!(at_least("tactician eager --rounds 100k") > 0.65);
    assert!(at_least("tactician eager eager eager --rounds 200k") > 0.37);
    assert!(at_least("searcher eager --rounds 200") > 0.55);
}

#[test]
fn an_interrupted_run_reports_the_deals_that_it_has() {
    for (signal, status) in [(libc::SIGINT, 130), (libc::SIGTERM, 143)] {
        let running = Running::start(&mut croupier(
            "duo-tournament eager eager --rounds 1e12 --json -",
        ));
        running.await_listening();
        running.signal(signal);
        let ended = running.finish().exits(status);
        assert_eq!(ended.json()["complete"], false);
        assert!(ended.stderr.contains("interrupted"));
    }
}

#[test]
fn bad_input_is_refused_in_one_line() {
    for (args, words) in [
        ("eager", "2 to 7 players, not 1"),
        (&"eager ".repeat(8), "2 to 7 players, not 8"),
        ("eager serch", "did you mean searcher?"),
        ("--rounds 0", "from 1 to 1000000000000"),
        ("--rounds 18446744073709551615", "from 1 to 1000000000000"),
        ("--rounds 1e30", "from 1 to 1000000000000"),
        ("--threads 0", "from 1 to 1024"),
        ("--pairs eager", "2 to 32 strategies"),
        ("eager eager eager --until-decided", "exactly 2"),
        ("eager eager --margin 2%", "--until-decided"),
        ("eager eager --until-decided --margin 0", "above 0%"),
        ("eager eager --shard 1/2", "--seed"),
        ("eager eager --seed 1 --shard 0/2", "I from 1 to N"),
        ("eager eager --seed 1 --shard 3/2", "I from 1 to N"),
        (
            "eager eager --seed 1 --shard 1/2 --until-decided",
            "--until-decided",
        ),
        ("eager eager --replay 1", "--seed"),
        ("eager eager --seed 1 --rounds 10 --replay 11", "1 to 10"),
        ("eager eager --format jsonl", "--replay"),
    ] {
        run(&format!("duo-tournament {args}")).refuses(2, &[words]);
    }
}
