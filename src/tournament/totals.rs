//! Running integer sums over deals: all that the statistics need, in constant memory.

use crate::duo::MAX_PLAYERS;
use crate::record::tournament::Table;
use std::ops::AddAssign;

pub(super) type PerEntrant = [u64; MAX_PLAYERS];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Totals {
    pub(super) deals: u64,
    pub(super) turns: u64,
    pub(super) unfinished: u64,
    pub(super) wins: PerEntrant,
    pub(super) points: PerEntrant,
    /// The sum over deals of one entrant's wins times another's; the squares are on the diagonal.
    pub(super) win_products: [PerEntrant; MAX_PLAYERS],
}

impl Totals {
    /// Counts a deal, in which each entrant won `wins` of the rotations.
    pub(super) fn add_deal(&mut self, wins: &[u64]) {
        self.deals += 1;
        add(&mut self.wins, wins);
        for (products, own) in self.win_products.iter_mut().zip(wins) {
            for (product, other) in products.iter_mut().zip(wins) {
                *product += own * other;
            }
        }
    }
}

impl AddAssign<&Self> for Totals {
    fn add_assign(&mut self, other: &Self) {
        self.deals += other.deals;
        self.turns += other.turns;
        self.unfinished += other.unfinished;
        add(&mut self.wins, &other.wins);
        add(&mut self.points, &other.points);
        for (sums, products) in self.win_products.iter_mut().zip(&other.win_products) {
            add(sums, products);
        }
    }
}

impl From<&Table> for Totals {
    fn from(table: &Table) -> Self {
        let mut totals = Self {
            deals: table.deals,
            turns: table.turns,
            unfinished: table.unfinished,
            ..Self::default()
        };
        for (index, entrant) in table.entrants.iter().enumerate() {
            totals.wins[index] = entrant.wins;
            totals.points[index] = entrant.points;
            add(&mut totals.win_products[index], &entrant.win_products);
        }
        totals
    }
}

fn add(sums: &mut PerEntrant, values: &[u64]) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += value;
    }
}
