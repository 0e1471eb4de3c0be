//! What `duo` and `duo-tournament` have in common.

use super::entrants::Reader;
use crate::cli::args::{Format, SeedArg, count, duration};
use crate::cli::{invocation, output};
use crate::duo::{self, MAX_TURNS, Roster};
use crate::report::command::Command;
use crate::report::transcript::table_talk::Endings;
use crate::report::transcript::{JsonLines, Text, TranscriptWriter};
use std::io::{self, BufWriter};
use std::time::Duration;

pub(super) const STRATEGIES_HELP: &str = "\
A STRATEGY is a built-in one: random (or losowy), sleepy (senny), malicious (złośliwy), eager, \
tactician or searcher. Or it is a bot in any language: NAME=COMMAND, or a path with a / in it.";

const USUAL_MOVE_TIME: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub(super) struct PlayArgs {
    /// End a round as unfinished after this many turns
    #[arg(long, value_name = "N", default_value = "1000", value_parser = count(1..=MAX_TURNS))]
    pub(super) max_turns: u32,

    /// How long a bot may take over a decision, not counting waits for a core; its first has 10s more [default: 1s]
    #[arg(long, value_name = "DURATION", value_parser = duration(Duration::from_millis(1)..=Duration::from_hours(24)))]
    move_time: Option<Duration>,

    #[command(flatten)]
    pub(super) seed: SeedArg,
}

impl PlayArgs {
    pub(super) fn move_time(&self) -> Duration {
        self.move_time.unwrap_or(USUAL_MOVE_TIME)
    }

    pub(super) fn reader<'a>(&self, roster: &'a Roster) -> Reader<'a> {
        let move_time = self.move_time();
        Reader { roster, move_time }
    }

    /// The start of a command that plays the same cards again.
    pub(super) fn again(&self, command: &str, entrants: &[String], seed: u64) -> Command {
        let move_time = self.move_time.map(humantime::format_duration);
        Command(vec![invocation::program(), command.to_owned()])
            .with(entrants)
            .with(["--seed", &seed.to_string()])
            .with(["--max-turns", &self.max_turns.to_string()])
            .with(option("--move-time", move_time))
    }
}

/// The words `flag VALUE`, if there is a value.
pub(super) fn option(flag: &str, value: Option<impl ToString>) -> Vec<String> {
    value.map_or(Vec::new(), |value| vec![flag.to_owned(), value.to_string()])
}

#[derive(clap::Args)]
pub(super) struct TranscriptArgs {
    /// List the talon's cards after each turn of the transcript
    #[arg(long)]
    pub(super) show_talon: bool,

    /// How to print the transcript [default: text]
    #[arg(long, value_enum, ignore_case = true)]
    pub(super) format: Option<Format>,
}

impl TranscriptArgs {
    pub(super) fn are_given(&self) -> bool {
        self.show_talon || self.format.is_some()
    }

    pub(super) fn writer(&self, has_person: bool) -> Box<dyn TranscriptWriter + Send> {
        let text = Text {
            out: BufWriter::new(anstream::stdout()),
            width: output::width(io::stdout()),
            show_talon: self.show_talon,
        };
        match self.format.unwrap_or(Format::Text) {
            _ if has_person => Box::new(Endings(text)),
            Format::Text => Box::new(text),
            Format::Jsonl => Box::new(JsonLines {
                out: text.out,
                show_talon: self.show_talon,
                replay: None,
            }),
        }
    }
}

/// A strategy's misplay, with the command that shows it happen. A bot's last lines are shown first.
pub(super) fn misplay(error: &duo::Error, replay: &Command) -> anyhow::Error {
    show_last_lines(error);
    anyhow::anyhow!("{error}; replay it with: {replay}")
}

pub(super) fn show_last_lines(error: &duo::Error) {
    if let duo::Error::Misplay {
        strategy, offence, ..
    } = error
        && let lines @ [_, ..] = offence.last_lines()
    {
        output::note(&format!("the last lines of {strategy} on standard error:"));
        lines.iter().for_each(|line| output::quote(line));
    }
}

/// Names a strategy that is taking long, and is still waited for.
pub(super) fn warn_of_stall(stall: &anyhow::Error) {
    output::tell(&format!("warning: still waiting, until Ctrl-C: {stall}"));
}
