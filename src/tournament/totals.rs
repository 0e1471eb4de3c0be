//! Running integer sums over deals: all that the statistics need, in constant memory.

use crate::duo::{self, MAX_PLAYERS};
use crate::tournament::record::Table;
use std::ops::AddAssign;

/// The most lost rounds that are listed for one table.
const MOST_LOSSES: usize = 20;

pub(super) type PerEntrant = [u64; MAX_PLAYERS];

/// With `--to`, wins and unfinished ones are games.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Totals {
    pub(super) deals: u64,
    pub(super) rounds: u64,
    pub(super) turns: u64,
    pub(super) unfinished: u64,
    pub(super) wins: PerEntrant,
    pub(super) points: PerEntrant,
    /// The sum over deals of an entrant's points squared, or `UNKNOWN`.
    pub(super) point_squares: PerEntrant,
    pub(super) forfeits: PerEntrant,
    /// The sum over deals of one entrant's wins times another's; the squares are on the diagonal.
    pub(super) win_products: [PerEntrant; MAX_PLAYERS],
    pub(super) examples: Examples,
}

/// A sum that an older record lacks, or that has overflowed. Adding to it leaves it so.
pub(super) const UNKNOWN: u64 = u64::MAX;

/// The earliest rounds or games of some kinds, by their numbers at the table.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Examples {
    /// Those that the entrant of `--lost-by` lost.
    pub(crate) losses: Vec<u64>,
    /// Each entrant's first, with its index.
    pub(crate) forfeits: Vec<(u64, usize, duo::Error)>,
}

impl Totals {
    /// Counts a deal, in whose rotations each entrant had these wins and points.
    pub(super) fn add_deal(&mut self, wins: &[u64], points: &[u64]) {
        self.deals += 1;
        add(&mut self.wins, wins);
        add(&mut self.points, points);
        for (squares, points) in self.point_squares.iter_mut().zip(points) {
            *squares = squares.saturating_add(points * points);
        }
        for (products, own) in self.win_products.iter_mut().zip(wins) {
            for (product, other) in products.iter_mut().zip(wins) {
                *product += own * other;
            }
        }
    }
}

impl Examples {
    pub(super) fn add_loss(&mut self, number: u64) {
        self.losses
            .insert(self.losses.partition_point(|&it| it < number), number);
        self.losses.truncate(MOST_LOSSES);
    }

    pub(super) fn add_forfeit(&mut self, number: u64, entrant: usize, error: &duo::Error) {
        self.forfeits.retain(|it| it.1 != entrant || it.0 <= number);
        if self.forfeits.iter().all(|it| it.1 != entrant) {
            self.forfeits.push((number, entrant, error.clone()));
        }
    }
}

impl AddAssign<&Self> for Totals {
    fn add_assign(&mut self, other: &Self) {
        self.deals += other.deals;
        self.rounds += other.rounds;
        self.turns += other.turns;
        self.unfinished += other.unfinished;
        add(&mut self.wins, &other.wins);
        add(&mut self.points, &other.points);
        add(&mut self.point_squares, &other.point_squares);
        add(&mut self.forfeits, &other.forfeits);
        for (sums, products) in self.win_products.iter_mut().zip(&other.win_products) {
            add(sums, products);
        }
        for &number in &other.examples.losses {
            self.examples.add_loss(number);
        }
        for (number, entrant, error) in &other.examples.forfeits {
            self.examples.add_forfeit(*number, *entrant, error);
        }
    }
}

impl From<&Table> for Totals {
    fn from(table: &Table) -> Self {
        let mut totals = Self {
            deals: table.deals,
            rounds: table.rounds,
            turns: table.turns,
            unfinished: table.unfinished,
            ..Self::default()
        };
        for (index, entrant) in table.entrants.iter().enumerate() {
            totals.wins[index] = entrant.wins;
            totals.points[index] = entrant.points;
            totals.point_squares[index] = entrant.point_squares.unwrap_or(UNKNOWN);
            totals.forfeits[index] = entrant.forfeits;
            add(&mut totals.win_products[index], &entrant.win_products);
        }
        totals
    }
}

fn add(sums: &mut PerEntrant, values: &[u64]) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum = sum.saturating_add(*value);
    }
}
