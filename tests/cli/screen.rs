//! What commands look like on a real terminal.

use crate::common::terminal::Terminal;
use crate::common::{Running, croupier, in_checkout, run};
use std::collections::BTreeSet;

/// Both streams of a command that is run among the fixtures.
fn shown(columns: u16, args: &str) -> String {
    let mut command = croupier(args);
    command.current_dir(in_checkout("tests/fixtures"));
    let mut terminal = Terminal::for_command(&mut command);
    terminal.resize(columns);
    let running = Running::start(&mut command);
    let text = terminal.read_until(|_| false);
    running.finish();
    text
}

fn words(text: &str) -> BTreeSet<&str> {
    text.split_whitespace().collect()
}

#[test]
fn no_command_is_wider_than_the_terminal() {
    let commands = [
        "report bench.json peers.json storm.json duo-tournament.json",
        "report duo-tournament-pairs.json duo-tournament-survey.json duo-tournament-shard-1.json",
        "report --verbose bench.json peers.json storm.json duo-tournament-pairs.json",
        "compare bench.json peers.json",
        "report machine.json --verbose",
        "compare machine.json machine.json",
        "bench --threads 4 --workloads all --work 0,1us,20us --imbalance 10% --trials 2 --trial-time 1ms",
        "bench --backends libomp",
        "duo malicious malicious sleepy --seed 1 --max-turns 80 --show-talon",
        "duo eager eager eager tactician tactician tactician random --to 50 --seed 1",
        "ship 7 --auto --games 1 --seed 1",
        "storm --bursts 1 --settle 200ms -- sh -c 'printf \"a %.0s\" $(seq 90) >&2; : a very long command line, which is the name of the target; exit 1'",
        "--help",
        "bench --help",
        "storm --help",
        "duo-tournament --help",
    ];
    for columns in [80, 120] {
        for args in commands {
            let text = shown(columns, args);
            assert!(text.len() > 100, "{args}: {text}");
            for line in text.lines() {
                assert!(line.chars().count() <= columns.into(), "{args}: {line}");
            }
        }
    }
}

#[test]
fn a_narrow_terminal_loses_no_figure_with_verbose() {
    for args in [
        "report peers.json storm.json",
        "compare bench.json bench-again.json",
    ] {
        let verbose = format!("{args} --verbose");
        let (narrow, wide) = (shown(80, &verbose), shown(400, &verbose));
        // A first column that turns into headings loses only its header.
        let mut lost = &words(&wide) - &words(&narrow);
        lost.remove("situation");
        assert_eq!(lost, BTreeSet::new());
    }
    let brief = shown(80, "report peers.json");
    assert!(brief.contains("--verbose shows more") && !brief.contains("p99.9"));
}

#[test]
fn the_last_screen_has_the_whole_answer() {
    for (record, avoid) in [
        ("bench.json", "Avoid std, futex and pthread"),
        ("peers-busy.json", "Avoid libstdc++, hurdles and libomp"),
    ] {
        let text = shown(80, &format!("report {record}"));
        let lines: Vec<_> = text.lines().collect();
        // The prompt takes the last of 24 lines.
        let screen = lines[lines.len() - 23..].join(" ");
        for part in [
            "Speed against pthread",
            "Use adaptive (croupier::Barrier)",
            "At worst",
            avoid,
            "Next, to",
        ] {
            assert!(screen.contains(part), "no {part:?} in {screen}");
        }
        assert!(!screen.contains("spin only"), "{screen}");
    }
}

#[test]
fn the_last_screen_has_all_that_a_machine_costs() {
    let text = shown(80, "report machine.json");
    let (_, last) = text.split_once("Two threads' round trip").unwrap();
    assert!(
        last.lines().count() <= 23 && last.contains("Spin for up to"),
        "{text}"
    );
}

#[test]
fn a_paced_game_shows_each_hand_as_it_is_in_that_round() {
    let mut command = croupier("ship 5 --auto --seed 3 --pace 50ms --backend ring");
    let mut terminal = Terminal::for_command(command.env("TERM", "xterm"));
    terminal.resize(80);
    let table = Running::start(&mut command);
    let has_moved = |frame: &&str| !frame.starts_with("0.") && frame.matches('\n').count() > 5;
    let text = terminal.read_until(|text| {
        text.split(", round ")
            .skip(1)
            .any(|frame| has_moved(&frame))
    });
    table.signal(libc::SIGINT);
    assert!(terminal.read_until(|_| false).contains("Stopped after"));
    table.finish().exits(0);
    assert!(!text.contains("passes") && text.contains("3,600 rounds, or 3 minutes"));

    // Each seat has just received one card and passed another, and holds the one that it passes next.
    let frame = text.split(", round ").skip(1).find(has_moved).unwrap();
    let round: u64 = frame.split_once('.').unwrap().0.parse().unwrap();
    let trace = run("ship 5 --auto --seed 3 --games 1 --trace")
        .exits(0)
        .stdout;
    let passed = |round, seat| {
        let (_, rest) = trace
            .split_once(&format!("round {round}, seat {seat} passes "))
            .unwrap();
        rest.lines().next().unwrap()
    };
    for (seat, hand) in frame.lines().skip(1).take(5).map(words).enumerate() {
        assert!(hand.contains(passed(round, (seat + 4) % 5)), "{frame}");
        assert!(hand.contains(passed(round + 1, seat)), "{frame}");
        assert!(
            !hand.contains(passed(round, seat)) && hand.len() == 10,
            "{frame}"
        );
    }
}

#[test]
fn a_paced_game_in_a_pipe_is_plain_lines() {
    let text = run("ship 7 --auto --games 1 --seed 1 --pace 1us")
        .exits(0)
        .stdout;
    assert!(
        !text.contains('\x1b') && text.lines().count() < 20,
        "{text}"
    );
}
