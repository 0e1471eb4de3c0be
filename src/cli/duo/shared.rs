//! What `duo` and `duo-tournament` have in common.

use crate::cli::args::{Format, SeedArg, count};
use crate::cli::status::usage;
use crate::cli::{invocation, output};
use crate::duo::{Entrant, MAX_TURNS, Roster};
use crate::report::transcript::{JsonLines, Text, TranscriptWriter};
use std::fmt::Display;
use std::io::{self, BufWriter};

pub(super) const STRATEGIES_HELP: &str = "\
The built-in strategies are random (or losowy), sleepy (senny), malicious (złośliwy), eager, \
tactician and searcher.";

#[derive(clap::Args)]
pub(super) struct PlayArgs {
    /// End a round as unfinished after this many turns
    #[arg(long, value_name = "N", default_value = "1000", value_parser = count(1..=MAX_TURNS))]
    pub(super) max_turns: u32,

    #[command(flatten)]
    pub(super) seed: SeedArg,
}

#[derive(clap::Args)]
pub(super) struct TranscriptArgs {
    /// List the talon's cards after each turn of the transcript
    #[arg(long)]
    show_talon: bool,

    /// How to print the transcript [default: text]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,
}

impl TranscriptArgs {
    pub(super) fn are_given(&self) -> bool {
        self.show_talon || self.format.is_some()
    }

    pub(super) fn writer(&self) -> Box<dyn TranscriptWriter + Send> {
        let (out, show_talon) = (BufWriter::new(anstream::stdout()), self.show_talon);
        match self.format.unwrap_or(Format::Text) {
            Format::Text => Box::new(Text {
                out,
                width: output::width(io::stdout()),
                show_talon,
            }),
            Format::Jsonl => Box::new(JsonLines { out, show_talon }),
        }
    }
}

/// Looks up names, which spaces or commas keep apart.
pub(super) fn entrants<'a>(
    words: &[String],
    roster: &'a Roster,
) -> anyhow::Result<Vec<&'a Entrant>> {
    let words = words.iter().filter(|word| word.trim() != ",");
    let names = words.flat_map(|word| word.trim().trim_end_matches(',').split(','));
    names.map(|name| roster.find(name).map_err(usage)).collect()
}

/// A strategy's misplay, with the command that shows it happen.
pub(super) fn misplay(
    error: impl Display,
    command: &str,
    names: &[String],
    flags: &[(&str, u64)],
) -> anyhow::Error {
    let mut words = vec![invocation::program(), command.to_owned()];
    words.extend_from_slice(names);
    for (flag, value) in flags {
        words.extend([(*flag).to_owned(), value.to_string()]);
    }
    anyhow::anyhow!("{error}; replay it with: {}", invocation::quoted(&words))
}

/// Names a strategy that is taking long, and is still waited for.
pub(super) fn warn_of_stall(stall: &anyhow::Error) {
    output::tell(&format!("warning: still waiting, until Ctrl-C: {stall}"));
}
