//! What it costs to be an author: bots against a bare line echo, and a linked strategy against the
//! built-in one that it copies. Each figure is the median of interleaved pairs, on one thread.

mod common;

use common::compare;
use croupier::Harness;
use croupier::duo::{Colour, Dice, Move, Strategy, View};
use serde_json::Value;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, ExitCode, Stdio};
use std::time::Instant;
use std::{env, fs};

const ECHO: &str = "#include <stdio.h>
int main(void) { char line[64]; while (fgets(line, 64, stdin)) fputs(line, stdout), fflush(stdout); }";

/// `eager`, as an author would write it.
struct Copy;

impl Strategy for Copy {
    fn choose(&mut self, view: &View, dice: &mut Dice) -> Move {
        InlinedCopy.choose(view, dice)
    }
}

/// The same, with the attribute that the manual advises.
struct InlinedCopy;

impl Strategy for InlinedCopy {
    #[inline(always)]
    fn choose(&mut self, view: &View, dice: &mut Dice) -> Move {
        let playable = view.playable();
        match playable.iter().nth(dice.below(playable.len())) {
            Some(card) => Move::play(card).naming(Colour::ALL[dice.below(4)]),
            None => Move::PASS,
        }
    }
}

fn main() -> ExitCode {
    if env::args().nth(1).as_deref() == Some("duo-tournament") {
        let harness = Harness::new().strategy("copy", || Copy);
        return harness.strategy("inlined", || InlinedCopy).run();
    }
    if !common::is_wanted("bots") {
        return ExitCode::SUCCESS;
    }
    let examples = format!("{}/examples/bots", env!("CARGO_MANIFEST_DIR"));
    let folder = tempfile::tempdir().expect("a scratch folder");
    env::set_current_dir(&folder).expect("it exists");
    fs::write("echo.c", ECHO).expect("it is ours");
    for (source, program) in [("echo.c", "echo"), (&*format!("{examples}/bot.c"), "bot")] {
        let built = Command::new("cc")
            .args(["-O2", source, "-o", program])
            .status();
        assert!(built.is_ok_and(|status| status.success()), "cc failed");
    }

    common::print_header();
    let echo = ("a bare line echo", &echoes as &dyn Fn() -> f64);
    compare(("decisions of `bot.c`", &decisions("bot=./bot")), echo);
    if Command::new("python3").arg("-V").output().is_ok() {
        let bot = format!("bot=python3 '{examples}/bot.py'");
        compare(("decisions of `bot.py`", &decisions(&bot)), echo);
    }
    let turns = |name| {
        move || {
            let record = record(&[name, name, name, name, "--rounds", "200k"]);
            record["turns"].as_f64().unwrap() / record["seconds"].as_f64().unwrap()
        }
    };
    let built_in = (
        "the built-in one, a round at a time",
        &turns("eager") as &dyn Fn() -> f64,
    );
    compare(
        ("turns of four linked copies of `eager`", &turns("copy")),
        built_in,
    );
    compare(
        ("the same with `#[inline(always)]`", &turns("inlined")),
        built_in,
    );
    ExitCode::SUCCESS
}

fn tournament(args: &[&str]) -> String {
    let mut command = Command::new(env::current_exe().expect("it is running"));
    command.args(["duo-tournament", "--seed", "1", "--threads", "1"]);
    command.env("CROUPIER_VECTORS", "none");
    let output = command.args(args).output().expect("it starts");
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).expect("it prints JSON")
}

fn record(args: &[&str]) -> Value {
    serde_json::from_str(&tournament(&[args, &["--json", "-"]].concat())).expect("a record")
}

/// Against `eager`, with the start of its processes. A decision to pause is not counted.
fn decisions(bot: &str) -> impl Fn() -> f64 {
    let table = [bot, "eager", "--rounds", "2000"];
    let (mut seat, mut decisions) = (Value::Null, 0);
    for line in tournament(&[&table[..], &["--transcripts", "-"]].concat()).lines() {
        let line: Value = serde_json::from_str(line).expect("a JSON line");
        if line["event"] == "deal" {
            seat = usize::from(line["players"][0] == "eager").into();
        }
        decisions += u32::from(line["seat"] == seat && line["action"] != "pause");
    }
    move || f64::from(decisions) / record(&table)["seconds"].as_f64().unwrap()
}

fn echoes() -> f64 {
    const LINES: u32 = 30_000;
    let mut command = Command::new("./echo");
    let mut echo = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("it is built");
    let (mut input, output) = (echo.stdin.take().unwrap(), echo.stdout.take().unwrap());
    let (mut output, mut line, start) = (BufReader::new(output), String::new(), Instant::now());
    for _ in 0..LINES {
        input.write_all(b"red-5\n").expect("it reads");
        line.clear();
        output.read_line(&mut line).expect("it writes");
    }
    let rate = f64::from(LINES) / start.elapsed().as_secs_f64();
    drop(input);
    echo.wait().expect("it ends");
    rate
}
