//! What follows a tournament's tables: lost rounds, forfeits and failures, each with how to replay it.

use super::Args;
use crate::cli::duo::shared;
use crate::cli::output;
use crate::cli::status::{Status, tell_error};
use crate::duo::Offence;
use crate::signals::StopSignal;
use crate::tournament::record::{Table, Tournament};
use crate::tournament::{Failure, Misplay, Notes};
use crate::units::{and_list, count, counted};
use std::io;

pub(super) struct Aftermath<'a> {
    pub(super) args: &'a Args,
    pub(super) seed: u64,
}

impl Aftermath<'_> {
    pub(super) fn misplay(&self, misplay: &Misplay) -> anyhow::Error {
        let again = self.args.again(&misplay.table, self.seed);
        let replay = again.with(["--replay", &misplay.contest.to_string()]);
        shared::misplay(&misplay.error, &replay)
    }

    pub(super) fn explain(&self, failure: &Failure) -> anyhow::Error {
        match failure {
            Failure::Misplay(misplay) => self.misplay(misplay),
            _ => anyhow::anyhow!("{failure}"),
        }
    }

    /// A line for each table at which `name` lost, and one with the command that replays the first.
    pub(super) fn losses(
        &self,
        name: &str,
        tournament: &Tournament,
        first: &[Vec<u64>],
    ) -> Vec<String> {
        let unit = tournament.unit();
        let line = |(table, first): (&Table, &Vec<u64>)| {
            let others = || table.entrants.iter().filter(|it| it.name != name);
            let lost: u64 = others().map(|it| it.wins).sum();
            let mut names = Vec::from_iter(others().map(|it| &it.name));
            names.dedup();
            let which = match first.len() as u64 {
                0 => return None,
                all if all == lost => String::new(),
                some => format!(", the first {}", count(some)),
            };
            let numbers = Vec::from_iter(first.iter().map(u64::to_string)).join(" ");
            let (lost, names) = (counted(lost, unit), and_list(&names));
            Some(format!("{name} lost {lost} to {names}{which}: {numbers}"))
        };
        let mut lines = Vec::from_iter(tournament.tables().iter().zip(first).filter_map(line));
        lines.push(match first.iter().flatten().next() {
            None => format!("{name} lost no {unit}."),
            Some(number) => {
                let again = self.args.whole_again(self.seed);
                let replay = again.with(["--replay", &number.to_string()]);
                format!("Replay one with: {replay}")
            }
        });
        lines
    }

    /// `signal` is what cut the run short, if one did.
    pub(super) fn conclude(
        &self,
        notes: Notes,
        published: anyhow::Result<()>,
        signal: Option<StopSignal>,
    ) -> anyhow::Result<Status> {
        for (name, first) in &notes.forfeits {
            let first = self.misplay(first);
            output::tell(&format!("warning: the first forfeit of {name}: {first}"));
        }
        match notes.failure {
            None => published.map(|()| signal.into()),
            // It was the signal that ended the run, and the strategy might have returned yet.
            Some(Failure::Misplay(stall))
                if matches!(stall.error.offence(), Some(Offence::Stalled { .. })) =>
            {
                tell_error(&self.misplay(&stall));
                published.map(|()| signal.into())
            }
            Some(failure) => {
                published.unwrap_or_else(|error| tell_error(&error));
                Err(self.explain(&failure))
            }
        }
    }
}

/// After the tables, or on standard error if a record or transcripts have taken their place.
pub(super) fn show(lines: &[String], is_stdout_taken: bool) -> anyhow::Result<()> {
    if is_stdout_taken {
        lines.iter().for_each(|line| output::tell(line));
        return Ok(());
    }
    let line = |line: &String| output::fitted(line, output::width(io::stdout())) + "\n";
    output::print(&format!("\n{}", String::from_iter(lines.iter().map(line))))
}
