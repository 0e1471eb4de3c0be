//! The Duo commands.

mod entrants;
mod human;
mod merge;
mod round;
mod shared;
mod show;
mod tournament;
mod transcripts;
mod watched;

use super::status::{Status, usage};
use crate::duo::{Entrant, Roster, Strategy};
use crate::kinds::Harness;
use crate::sys::cpu::Vectors;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Play one round of Duo, or a whole game, and print every turn
    Duo(round::Args),
    /// Play many rounds of Duo, and show which strategy wins how often
    DuoTournament(Box<tournament::Args>),
    /// Join the shards of a Duo tournament into one record
    Merge(merge::Args),
}

pub(super) fn run(command: Command, roster: &Roster) -> anyhow::Result<Status> {
    Vectors::asked_for().map_err(usage)?;
    match command {
        Command::Duo(args) => round::run(&args, roster),
        Command::DuoTournament(args) => tournament::run(&args, roster),
        Command::Merge(args) => merge::run(&args),
    }
}

impl Harness {
    /// Adds a Duo strategy, which `duo` and `duo-tournament` then take by `name`.
    ///
    /// `make` is called for each seat that the strategy takes in each round, from any thread.
    ///
    /// ```no_run
    /// use croupier::Harness;
    /// use croupier::duo::{Dice, Move, Strategy, View};
    ///
    /// struct First;
    ///
    /// impl Strategy for First {
    ///     fn choose(&mut self, view: &View, _: &mut Dice) -> Move {
    ///         view.playable().iter().next().map_or(Move::PASS, Move::play)
    ///     }
    /// }
    ///
    /// fn main() -> std::process::ExitCode {
    ///     Harness::new().strategy("first", || First).run()
    /// }
    /// ```
    ///
    /// # Panics
    ///
    /// If the name is taken, in any letter case, or is not a letter or digit followed by letters,
    /// digits, `-`, `_` and `.`.
    #[track_caller]
    pub fn strategy<S: Strategy + 'static>(
        self,
        name: &str,
        make: impl Fn() -> S + Send + Sync + 'static,
    ) -> Self {
        self.entrant(Entrant::new(name, make))
    }

    /// Like [`strategy`](Self::strategy), for one that has a [version](Entrant::with_version).
    ///
    /// # Panics
    ///
    /// As `strategy` does.
    #[track_caller]
    pub fn entrant(mut self, entrant: Entrant) -> Self {
        self.roster.add(entrant);
        self
    }
}
