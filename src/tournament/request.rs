//! What the user asked for, and the tables that come of it.

use super::schedule::Rules;
use super::transcripts::TranscriptSink;
use crate::duo::{Entrant, Roster};
use crate::tournament::record::{Mode, Shard, pairs};
use std::sync::Arc;

/// The most rounds that a table with a slow strategy plays, unless it was asked for more.
pub(crate) const SLOW_ROUNDS: u64 = 400;

/// A game takes about this many.
const ROUNDS_TO_A_GAME: u64 = 10;

#[derive(Clone)]
pub(crate) struct Request {
    /// None means every strategy.
    pub(crate) entrants: Vec<Entrant>,
    pub(crate) format: Format,
    /// At each table, or with a target the games.
    pub(crate) rounds: Option<u64>,
    pub(crate) rules: Rules,
    /// Stop once decided, calling win rates this close equal. Only for one table of two.
    pub(crate) margin: Option<f64>,
    pub(crate) shard: Option<Shard>,
    /// The name whose losses are listed.
    pub(crate) loser: Option<String>,
    pub(crate) transcripts: Option<Arc<dyn TranscriptSink>>,
}

#[derive(Clone)]
pub(crate) enum Format {
    /// Of 2 to 7 entrants. With none, each strategy meets three `eager` players.
    OneTable,
    Pairs,
    Against(Entrant),
}

/// Everybody in a run, and each table's entrants by their indexes among those.
pub(super) struct Lineups {
    pub(super) mode: Mode,
    pub(super) field: Vec<Entrant>,
    pub(super) tables: Vec<Vec<usize>>,
}

impl Request {
    /// Everybody who plays.
    pub(crate) fn field(&self, roster: &Roster) -> Vec<Entrant> {
        self.lineups(roster).field
    }

    pub(super) fn lineups(&self, roster: &Roster) -> Lineups {
        let mut field = match &self.entrants[..] {
            [] => roster.all().to_vec(),
            named => named.to_vec(),
        };
        let (own, last) = (0..field.len(), field.len());
        let (mode, tables) = match &self.format {
            Format::Pairs => (Mode::Pairs, pairs(last).map(|(a, b)| vec![a, b]).collect()),
            Format::Against(baseline) => {
                field.push(baseline.clone());
                (Mode::Against, own.map(|it| vec![it, last]).collect())
            }
            Format::OneTable if self.entrants.is_empty() => {
                field.push(roster.find("eager").expect("it is built in").clone());
                let table = |it| vec![it, last, last, last];
                (Mode::Survey, own.map(table).collect())
            }
            Format::OneTable => (Mode::Table, vec![own.collect()]),
        };
        Lineups {
            mode,
            field,
            tables,
        }
    }

    /// The contests at each table. A bot is some thousand times slower than a built-in strategy.
    pub(super) fn contests(&self, lineups: &Lineups) -> u64 {
        let has_bot = lineups.field.iter().any(|it| it.command().is_some());
        let usual = match (lineups.mode, has_bot) {
            _ if self.margin.is_some() => 100_000_000,
            (Mode::Pairs, true) => 2_000,
            (_, true) => 10_000,
            (Mode::Pairs, false) => 100_000,
            (_, false) => 1_000_000,
        };
        self.rounds.unwrap_or(self.as_contests(usual))
    }

    /// The most at a table with a slow strategy, if they are limited.
    pub(super) fn slow_contests(&self) -> Option<u64> {
        let insisted = self.rounds.is_some() && !self.entrants.is_empty();
        (!insisted && self.margin.is_none()).then(|| self.as_contests(SLOW_ROUNDS))
    }

    fn as_contests(&self, rounds: u64) -> u64 {
        rounds / self.rules.target.map_or(1, |_| ROUNDS_TO_A_GAME)
    }
}
