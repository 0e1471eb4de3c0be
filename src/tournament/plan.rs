//! Which tables play which deals, and the run itself.

use super::parallel::{self, Failure, Monitor};
use super::schedule::Schedule;
use super::standings::{self, Judge};
use super::totals::Totals;
use crate::duo::{Entrant, Roster};
use crate::record::tournament::{
    Difference, Mode, Shard, Table, Tables, Tournament, Verdict, pairs,
};
use std::ops::Range;
use std::time::Duration;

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

pub(crate) struct Plan {
    mode: Mode,
    /// Each table, with the number of its deals in the whole run.
    tables: Vec<(Schedule, u64)>,
    margin: Option<f64>,
    shard: Option<Shard>,
    shortened: bool,
}

/// What a run has played, however it ended.
pub(crate) struct Ending {
    pub(crate) tournament: Tournament,
    /// Whether every table was played to its end.
    pub(crate) complete: bool,
    pub(crate) failure: Option<Failure>,
}

impl Plan {
    pub(crate) fn new<'a>(request: &Request<'a>, roster: &'a Roster) -> Self {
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
                entrants: entrants.into_iter().cloned().collect(),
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
        let rounds = |(schedule, deals): &(Schedule, u64)| deals * schedule.seats();
        self.tables.iter().map(rounds).sum()
    }

    /// The table of `round`, which counts from 1 through the tables in turn, and its number there.
    /// The last table has no end, since a round does not depend on how many were planned.
    pub(crate) fn find(&self, mut round: u64) -> (&Schedule, u64) {
        let ((last, _), earlier) = self.tables.split_last().expect("a plan has a table");
        for (schedule, deals) in earlier {
            if round <= deals * schedule.seats() {
                return (schedule, round);
            }
            round -= deals * schedule.seats();
        }
        (last, round)
    }

    /// Plays the tables in turn. Those after a stop or a failure stay blank.
    pub(crate) fn run(&self, threads: usize, monitor: &impl Monitor) -> Ending {
        let mut tables = Vec::new();
        let (mut complete, mut failure) = (true, None);
        for (schedule, planned) in &self.tables {
            let table = self.run_table(schedule, *planned, threads, monitor, &mut failure);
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
            failure: failure.as_ref().map(Failure::to_string),
            tables: Tables::new(self.mode, tables),
        };
        Ending {
            tournament,
            complete: complete && failure.is_none(),
            failure,
        }
    }

    fn run_table(
        &self,
        schedule: &Schedule,
        planned: u64,
        threads: usize,
        monitor: &impl Monitor,
        failure: &mut Option<Failure>,
    ) -> Table {
        let judge = Judge {
            mode: self.mode,
            tables: self.tables.len(),
            margin: self.margin,
        };
        let Range { mut start, end } = slice(planned, self.shard);
        monitor.begin(&schedule.names(), (end - start) * schedule.seats());

        let (mut totals, mut time) = (Totals::default(), Duration::ZERO);
        while start < end && failure.is_none() && !monitor.should_stop() {
            // The looks come at fixed deals, so the stopping point cannot depend on the threads.
            let look = match self.margin {
                Some(_) => end.min(start + LOOK_EVERY.max(start / 16)),
                None => end,
            };
            let played = parallel::play(schedule, start..look, threads, monitor);
            totals += &played.totals;
            time += played.time;
            *failure = played.failure;
            if self.margin.is_some() && is_decided(&judge.differences(&totals, 2)) {
                break;
            }
            start = look;
        }
        let table = Table {
            seconds: time.as_secs_f64(),
            ..standings::blank(&schedule.names(), schedule.seed, planned)
        };
        judge.fill(table, &totals)
    }
}

/// Whether a run that could not stop early has played fewer deals than it planned.
pub(crate) fn lacks_deals(tournament: &Tournament) -> bool {
    let is_whole = |table| is_whole(table, tournament.shard);
    tournament.margin.is_none() && !tournament.tables().iter().all(is_whole)
}

/// Whether `table` holds every deal that falls to `shard`.
fn is_whole(table: &Table, shard: Option<Shard>) -> bool {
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
