//! Which tables play which deals, and the run itself.

use super::parallel::{self, Monitor};
use super::schedule::Schedule;
use super::standings::{self, Judge};
use super::totals::Totals;
use crate::duo::{self, Entrant, Roster, Transcript};
use crate::record::tournament::{
    Difference, Mode, Shard, Table, Tables, Tournament, Verdict, pairs,
};
use std::io;
use std::ops::Range;
use std::time::Instant;

/// The most rounds that a table with a slow strategy plays, unless it was asked for more.
pub(crate) const SLOW_ROUNDS: u64 = 400;
/// The deals before the sequential test first looks, and the fewest between two looks.
const LOOK_EVERY: u64 = 16;

/// What the user asked for.
#[derive(Clone)]
pub(crate) struct Request<'a> {
    /// None means every strategy. Otherwise 2 to 7, or at least 2 with `pairs`.
    pub(crate) entrants: Vec<&'a Entrant>,
    pub(crate) pairs: bool,
    pub(crate) rounds: Option<u64>,
    pub(crate) seed: u64,
    pub(crate) max_turns: u32,
    /// Stop once decided, calling win rates this close equal. Only for one table of two.
    pub(crate) margin: Option<f64>,
    pub(crate) shard: Option<Shard>,
}

pub(crate) struct Plan<'a> {
    mode: Mode,
    /// Each table, with the number of its deals in the whole run.
    tables: Vec<(Schedule<'a>, u64)>,
    margin: Option<f64>,
    shard: Option<Shard>,
    shortened: bool,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error("{error}")]
    Misplay {
        error: duo::Error,
        /// The entrants of the table, in their order. With them the round can be replayed.
        table: Vec<String>,
    },
    #[error("cannot start a thread; try fewer --threads")]
    Spawn(#[source] io::Error),
}

impl<'a> Plan<'a> {
    pub(crate) fn new(request: &Request<'a>, roster: &'a Roster) -> Self {
        let (mode, lineups) = lineups(request, roster);
        let rounds = request.rounds.unwrap_or(match mode {
            _ if request.margin.is_some() => 100_000_000,
            Mode::Pairs => 100_000,
            Mode::Table | Mode::Survey => 1_000_000,
        });
        let insisted = request.rounds.is_some() && !request.entrants.is_empty();
        let may_shorten = rounds > SLOW_ROUNDS && !insisted && request.margin.is_none();
        let is_short = |lineup: &[&Entrant]| may_shorten && lineup.iter().any(|e| e.is_slow());
        let shortened = lineups.iter().any(|lineup| is_short(lineup));
        let table = |entrants: Vec<&'a Entrant>| {
            let rounds = if is_short(&entrants) {
                SLOW_ROUNDS
            } else {
                rounds
            };
            let deals = rounds.div_ceil(entrants.len() as u64);
            let schedule = Schedule {
                entrants,
                seed: request.seed,
                max_turns: request.max_turns,
            };
            (schedule, deals)
        };
        Self {
            mode,
            tables: lineups.into_iter().map(table).collect(),
            margin: request.margin,
            shard: request.shard,
            shortened,
        }
    }

    /// Whether some table plays only `SLOW_ROUNDS`.
    pub(crate) fn is_shortened(&self) -> bool {
        self.shortened
    }

    /// The rounds of all the tables and all the shards together.
    pub(crate) fn rounds(&self) -> u64 {
        let rounds = |(schedule, deals): &(Schedule<'_>, u64)| deals * schedule.seats();
        self.tables.iter().map(rounds).sum()
    }

    /// Plays `round` again, counting from 1 through the tables in turn. The last table goes on
    /// for as long as it takes, since a round does not depend on how many were planned.
    pub(crate) fn replay(&self, mut round: u64) -> Transcript {
        let ((last, _), earlier) = self.tables.split_last().expect("a plan has a table");
        for (schedule, deals) in earlier {
            if round <= deals * schedule.seats() {
                return schedule.replay(round);
            }
            round -= deals * schedule.seats();
        }
        last.replay(round)
    }

    /// Plays the tables in turn, and also tells whether all were played to their end.
    pub(crate) fn run(
        &self,
        threads: usize,
        monitor: &impl Monitor,
    ) -> Result<(Tournament, bool), Failure> {
        let mut tables = Vec::new();
        let mut complete = true;
        for (schedule, planned) in &self.tables {
            let table = self.run_table(schedule, *planned, threads, monitor)?;
            let decided = self.margin.is_some() && is_decided(&table.differences);
            complete &= decided || is_whole(&table, self.shard);
            tables.push(table);
        }
        let tournament = Tournament {
            mode: self.mode,
            max_turns: self.tables[0].0.max_turns,
            margin: self.margin,
            shard: self.shard,
            threads,
            tables: Tables::new(self.mode, tables),
        };
        Ok((tournament, complete))
    }

    fn run_table(
        &self,
        schedule: &Schedule<'_>,
        planned: u64,
        threads: usize,
        monitor: &impl Monitor,
    ) -> Result<Table, Failure> {
        let judge = Judge {
            mode: self.mode,
            tables: self.tables.len(),
            margin: self.margin,
        };
        let Range { mut start, end } = slice(planned, self.shard);
        monitor.begin(&schedule.names(), (end - start) * schedule.seats());

        let began = Instant::now();
        let mut totals = Totals::default();
        while start < end && !monitor.should_stop() {
            // The looks come at fixed deals, so the stopping point cannot depend on the threads.
            let look = match self.margin {
                Some(_) => end.min(start + LOOK_EVERY.max(start / 16)),
                None => end,
            };
            totals += &parallel::play(schedule, start..look, threads, monitor)
                .map_err(|error| failure(error, schedule))?;
            if self.margin.is_some() && is_decided(&judge.differences(&totals, 2)) {
                break;
            }
            start = look;
        }
        let table = Table {
            seconds: began.elapsed().as_secs_f64(),
            ..standings::blank(&schedule.names(), schedule.seed, planned)
        };
        Ok(judge.fill(table, &totals))
    }
}

/// Whether `table` holds every deal that falls to `shard`.
pub(super) fn is_whole(table: &Table, shard: Option<Shard>) -> bool {
    let deals = slice(table.planned_deals, shard);
    table.deals == deals.end - deals.start
}

fn slice(deals: u64, shard: Option<Shard>) -> Range<u64> {
    // The limits on deals and shards keep these products within 64 bits.
    shard.map_or(0..deals, |Shard { index, count }| {
        deals * (index - 1) / count..deals * index / count
    })
}

fn lineups<'a>(request: &Request<'a>, roster: &'a Roster) -> (Mode, Vec<Vec<&'a Entrant>>) {
    let field = match &request.entrants[..] {
        [] => roster.all().iter().collect(),
        named => named.to_vec(),
    };
    if request.pairs {
        let pair = |(first, second)| vec![field[first], field[second]];
        (Mode::Pairs, pairs(field.len()).map(pair).collect())
    } else if request.entrants.is_empty() {
        let eager = roster.find("eager").expect("it is built in");
        let challenge = |challenger| vec![challenger, eager, eager, eager];
        (Mode::Survey, field.into_iter().map(challenge).collect())
    } else {
        (Mode::Table, vec![field])
    }
}

fn is_decided(differences: &[Difference]) -> bool {
    differences.iter().all(|d| d.verdict != Verdict::Undecided)
}

fn failure(error: parallel::Error, schedule: &Schedule<'_>) -> Failure {
    match error {
        parallel::Error::Spawn(error) => Failure::Spawn(error),
        parallel::Error::Misplay(error) => Failure::Misplay {
            error,
            table: schedule.names().into_iter().map(str::to_owned).collect(),
        },
    }
}
