//! Bots in other processes: the protocol, what they may know, and that none is left behind.

use crate::common::{Ended, Running, await_that, built_by, command, croupier, in_checkout, run_in};
use crate::results;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use tempfile::TempDir;

pub(crate) fn with_odd_bot() -> TempDir {
    built_by("cc", &["odd_bot"])
}

pub(crate) fn tournament(folder: &Path, args: &str) -> Ended {
    run_in(folder, &format!("duo-tournament {args} --seed 5"))
}

pub(crate) fn record(folder: &Path, args: &str) -> Value {
    tournament(folder, &format!("{args} --json -"))
        .exits(0)
        .json()
}

/// What each process that signed has written, by its pid.
fn signatures(folder: &Path) -> BTreeMap<String, String> {
    let signed = |entry: fs::DirEntry| {
        let pid = entry.file_name().to_str()?.strip_prefix("pid-")?.to_owned();
        Some((pid, fs::read_to_string(entry.path()).unwrap()))
    };
    fs::read_dir(folder)
        .unwrap()
        .flatten()
        .filter_map(signed)
        .collect()
}

fn is_running(pid: &str) -> bool {
    fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
}

#[test]
fn the_c_example_plays_like_eager_and_alike_on_any_threads_or_shards() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let mut build = command("cc", "-std=c11 -Wall -Wextra -Werror -o 'my bot'");
    Running::start(
        build
            .arg(in_checkout("examples/bots/bot.c"))
            .current_dir(folder),
    )
    .finish()
    .exits(0);
    let table = "'./my bot' eager --rounds 600";
    let whole = results(record(folder, &format!("{table} --threads 1")));
    assert_eq!(
        results(record(folder, &format!("{table} --threads 3"))),
        whole
    );
    let bot = &whole["entrants"][0];
    assert_eq!(
        json!([bot["name"], bot["command"], bot["forfeits"]]),
        json!(["my bot", "'./my bot'", 0])
    );
    assert!((240..360).contains(&bot["wins"].as_u64().unwrap()));
    for shard in [1, 2] {
        tournament(folder, &format!("{table} --shard {shard}/2 --json {shard}")).exits(0);
    }
    assert_eq!(
        results(run_in(folder, "merge 1 2 --json -").exits(0).json()),
        whole
    );
    let decided = tournament(folder, "'./my bot' tactician --until-decided").exits(0);
    assert!(decided.stdout.contains("tactician is better than my bot"));
    let game = run_in(folder, "duo './my bot' eager eager --to 200").exits(0);
    assert!(game.stdout.contains("wins the game"));
}

#[test]
#[ignore = "needs python3; .ci/run runs it"]
fn the_python_example_beats_eager_and_is_the_manual_s() {
    let record = record(
        &in_checkout("examples/bots"),
        "'mine=python3 bot.py' eager --rounds 1000",
    );
    assert_eq!(record["differences"][0]["verdict"], "better");
    let read = |path| fs::read_to_string(in_checkout(path)).unwrap();
    let script = read("examples/bots/bot.py");
    assert!(read("docs/strategies.md").contains(&script[script.find("import").unwrap()..]));
}

#[test]
fn sloppy_answers_and_a_flood_of_errors_change_nothing() {
    let folder = with_odd_bot();
    let counts = |habit| {
        let record = record(
            folder.path(),
            &format!("'a=./odd_bot {habit}' eager --rounds 8"),
        );
        json!([record["turns"], record["entrants"][0]["points"]])
    };
    assert_eq!(
        [counts("sloppy"), counts("loud")],
        [counts("none"), counts("none")]
    );
}

#[test]
fn processes_last_and_none_sees_a_deal_twice_even_across_tables_or_games() {
    for (args, seats, rounds_each, most) in [
        (
            "'a=./odd_bot spy' 'a=./odd_bot spy' eager --rounds 30",
            3,
            1,
            12,
        ),
        (
            "--pairs 'a=./odd_bot spy' eager tactician --rounds 20",
            2,
            1,
            8,
        ),
        ("'a=./odd_bot spy' eager --to 100 --games 8", 2, 200, 4),
        (
            "'a=./odd_bot spy' sleepy --until-decided --max-turns 9",
            2,
            1,
            4,
        ),
    ] {
        let folder = with_odd_bot();
        let args = format!(
            "{args} --threads 2 {}",
            if args.contains("until") {
                "--rounds 200"
            } else {
                ""
            }
        );
        tournament(folder.path(), &args).exits(0);
        let signatures = signatures(folder.path());
        assert!(
            (2..=most).contains(&signatures.len()),
            "{args}: {}",
            signatures.len()
        );
        for (pid, lines) in signatures {
            let place = |line| {
                let line: Value = serde_json::from_str(line).unwrap();
                ["round", "seat", "turn"].map(|field| line[field].as_u64().unwrap())
            };
            let lines = Vec::from_iter(lines.lines().map(place));
            let rounds = lines.chunk_by(|a, b| a[..2] == b[..2] && a[2] < b[2]);
            let deal = |round: u64| ((round - 1) / rounds_each / seats, (round - 1) % rounds_each);
            let deals = Vec::from_iter(rounds.map(|lines| deal(lines[0][0])));
            assert_eq!(BTreeSet::from_iter(&deals).len(), deals.len(), "{args}");
            assert!(!is_running(&pid));
        }
    }
}

#[test]
fn a_line_has_the_view_and_every_event_once_but_no_hidden_card() {
    let folder = with_odd_bot();
    let args = "duo tactician 'a=./odd_bot spy' eager --seed 123456789 --format jsonl";
    let transcript = run_in(folder.path(), args).exits(0).json_lines();
    let (_, lines) = signatures(folder.path()).pop_first().unwrap();
    assert!(!lines.contains("123456789"));
    let (mut heard, mut dice) = (0, BTreeSet::new());
    for line in lines
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap())
    {
        let fields = Vec::from_iter(line.as_object().unwrap().keys().map(String::as_str)).join(" ");
        assert_eq!(
            fields,
            "colour dice discards events hand hand_sizes max_turns pauses pending_draw \
             pending_pause playable protocol round scores seat talon top turn"
        );
        assert!(dice.insert(u32::try_from(line["dice"].as_u64().unwrap()).unwrap()));
        for event in line["events"].as_array().unwrap() {
            heard += 1;
            let turn = &transcript[heard];
            let mut public = json!({ "drew": turn["drew"].as_array().unwrap().len() });
            for field in ["turn", "seat", "action", "played", "wish", "reshuffled"] {
                public[field] = turn[field].clone();
            }
            assert_eq!(*event, public);
        }
        assert_eq!(
            json!([line["turn"], line["talon"]]),
            json!([heard + 1, transcript[heard]["talon"]])
        );
        assert_eq!(
            line["hand_sizes"][1],
            line["hand"].as_array().unwrap().len()
        );
    }
    assert!(heard > 10);
}

#[test]
fn no_process_outlives_the_run_however_it_ends() {
    for (habit, signal) in [
        ("parent", libc::SIGKILL),
        ("parent", libc::SIGINT),
        ("daemon", libc::SIGTERM),
        ("daemon", libc::SIGKILL),
        ("daemon", libc::SIGALRM),
    ] {
        let folder = with_odd_bot();
        let args = format!("duo-tournament 'a=./odd_bot {habit}' eager --threads 1 --move-time 1h");
        let mut running = Running::start(croupier(&args).current_dir(&folder));
        await_that("the bot has forked", || {
            signatures(folder.path()).len() == 2
        });
        running.signal(signal);
        running.await_exit();
        await_that("all are gone", || {
            !signatures(folder.path()).keys().any(|pid| is_running(pid))
        });
        if [libc::SIGINT, libc::SIGTERM].contains(&signal) {
            assert!(
                !running
                    .finish()
                    .exits(128 + signal)
                    .stderr
                    .contains("error")
            );
        }
    }
}

#[test]
fn a_forfeit_leaves_neither_a_helper_nor_a_zombie() {
    let folder = tempfile::tempdir().unwrap();
    // Each process of this bot names those of earlier ones that are still there, and then forfeits.
    let script = "for pid in $(cat pids); do [ -e /proc/$pid ] && echo $pid >>left; done
        sleep 1000 & echo $! >>pids
        setsid sh -c 'sleep 1000 & echo $! >>pids'
        echo nonsense; wait";
    fs::write(folder.path().join("bot"), script).unwrap();
    record(
        folder.path(),
        "'a=sh bot' eager --forfeit --rounds 6 --threads 1",
    );
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap_or_default();
    assert_eq!(
        (read("pids").lines().count(), read("left")),
        (12, String::new())
    );
}

#[test]
fn a_mistake_in_entering_a_bot_is_refused_before_any_play() {
    let folder = with_odd_bot();
    for (args, words) in [
        ("a=./nope eager", "no program ./nope"),
        ("'a=pyhton3 bot.py' eager --forfeit", "no program pyhton3"),
        ("a= eager", "no command"),
        ("./ eager", "is a folder"),
        ("'python3 ./bot.py' eager", "NAME=COMMAND"),
        ("\"a=./odd_bot 'x\" eager", "not closed"),
        ("=./odd_bot eager", "must start with NAME="),
        ("odd_bot eager", "a path with a / in it"),
        ("eager=./odd_bot Eager", "both called"),
        ("./odd_bot 'odd_bot=./odd_bot loud'", "both called odd_bot"),
        ("human eager", "croupier duo"),
    ] {
        tournament(folder.path(), args).refuses(2, &[words]);
    }
}
