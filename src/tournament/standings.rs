//! From totals to win rates, differences and verdicts.

use super::interval::Sample;
use super::retirement::Strikes;
use super::schedule::Schedule;
use super::totals::{Totals, UNKNOWN};
use crate::duo::{self, ENGINE};
use crate::stats::ALPHA;
use crate::tournament::record::{Difference, Entrant, Mode, Table, Tournament, Verdict, pairs};
use std::sync::Arc;
use std::time::Duration;

/// How a run's tables are judged.
#[derive(Clone, Copy)]
pub(super) struct Judge {
    pub(super) mode: Mode,
    pub(super) tables: usize,
    /// Set if the run may stop early, which the intervals must then allow for.
    pub(super) margin: Option<f64>,
}

/// A record's tables, with everything but the totals worked out afresh.
pub(crate) fn restate(tournament: &Tournament) -> Vec<Table> {
    let judge = Judge::of(tournament);
    let restate = |table: &Table| judge.fill(table.clone(), &table.into());
    tournament.tables().iter().map(restate).collect()
}

/// A table whose counts have yet to be filled in.
pub(super) fn blank(schedule: &Schedule, planned_deals: u64, time: Duration) -> Table {
    let entrant = |(entrant, strikes): (&duo::Entrant, &Arc<Strikes>)| Entrant {
        name: entrant.name().to_owned(),
        command: entrant.command().map(str::to_owned),
        version: entrant.version().map(str::to_owned),
        retired: strikes.is_retired(),
        ..Entrant::default()
    };
    let entrants = schedule.entrants.iter().zip(&schedule.strikes);
    Table {
        engine: ENGINE,
        seed: schedule.rules.seed,
        games: schedule.rules.target.map(|_| 0),
        seconds: time.as_secs_f64(),
        planned_deals,
        entrants: entrants.map(entrant).collect(),
        ..Table::default()
    }
}

impl Judge {
    pub(super) fn of(tournament: &Tournament) -> Self {
        Self {
            mode: tournament.mode,
            tables: tournament.tables().len(),
            margin: tournament.margin,
        }
    }

    /// Replaces the figures of `table` with those of `totals`.
    pub(super) fn fill(self, mut table: Table, totals: &Totals) -> Table {
        let seats = table.entrants.len();
        table.deals = totals.deals;
        table.games = table.games.map(|_| totals.deals * seats as u64);
        table.rounds = totals.rounds;
        table.turns = totals.turns;
        table.unfinished = totals.unfinished;
        for (index, entrant) in table.entrants.iter_mut().enumerate() {
            entrant.wins = totals.wins[index];
            entrant.points = totals.points[index];
            entrant.forfeits = totals.forfeits[index];
            entrant.point_squares = Some(totals.point_squares[index]).filter(|&sum| sum != UNKNOWN);
            let points =
                |squares: u64| sample(totals, seats, entrant.points.into(), squares.into());
            entrant.points_interval = entrant.point_squares.map(points).and_then(Sample::student);
            entrant.win_products = totals.win_products[index][..seats].to_vec();
            (entrant.win_rate, entrant.interval) = self.win_rate(totals, seats, index);
        }
        table.differences = self.differences(totals, seats);
        table
    }

    pub(super) fn differences(self, totals: &Totals, seats: usize) -> Vec<Difference> {
        // In a survey, the question is only how the challenger compares with an `eager` player.
        let compared = if self.mode == Mode::Survey { 2 } else { seats };
        // Bonferroni's correction: the verdicts of a whole run share one chance of error.
        let alpha = ALPHA / (pairs(compared).count() * self.tables) as f64;
        let difference = |(first, second)| {
            let gap = gap(totals, seats, first, second);
            let (difference, interval) = match self.margin {
                _ if totals.deals == 0 => (0.0, [-1.0, 1.0]),
                Some(_) => (gap.rate(), gap.sequential_gap()),
                None => (gap.rate(), gap.paired(alpha)),
            };
            Difference {
                first,
                second,
                difference,
                interval,
                verdict: self.verdict(interval),
            }
        };
        pairs(compared).map(difference).collect()
    }

    fn win_rate(self, totals: &Totals, seats: usize, entrant: usize) -> (f64, [f64; 2]) {
        let squares = totals.win_products[entrant][entrant];
        let wins = sample(totals, seats, totals.wins[entrant].into(), squares.into());
        match self.margin {
            _ if totals.deals == 0 => (0.0, [0.0, 1.0]),
            Some(_) => (wins.rate(), wins.sequential_rate()),
            None => (wins.rate(), wins.wilson()),
        }
    }

    fn verdict(self, [low, high]: [f64; 2]) -> Verdict {
        match self.margin {
            _ if low > 0.0 => Verdict::Better,
            _ if high < 0.0 => Verdict::Worse,
            Some(margin) if -margin < low && high < margin => Verdict::Equal,
            _ => Verdict::Undecided,
        }
    }
}

/// The wins of `first` less those of `second`, deal by deal.
fn gap(totals: &Totals, seats: usize, first: usize, second: usize) -> Sample {
    let product = |a: usize, b: usize| i128::from(totals.win_products[a][b]);
    let sum = i128::from(totals.wins[first]) - i128::from(totals.wins[second]);
    let squares = product(first, first) + product(second, second) - 2 * product(first, second);
    sample(totals, seats, sum, squares)
}

fn sample(totals: &Totals, seats: usize, sum: i128, squares: i128) -> Sample {
    Sample {
        deals: totals.deals,
        seats: seats as u64,
        sum,
        squares,
    }
}
