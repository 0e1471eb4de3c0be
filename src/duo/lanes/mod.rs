//! Many rounds side by side in vector lanes, with exactly the results of one at a time.
//!
//! Every turn, paused or not, moves on one seat. So each round is rotated to put its seats in *columns*,
//! and all lanes take the turn of the same column together. `turn.rs` has the rules.
//!
//! Only inlined code is compiled for the vectors that are found at run time, so nearly all of it is.

mod cards;
mod dice;
mod strategy;
mod table;
mod talons;
mod turn;
mod vector;

use super::cards::Cards;
use super::engine::{Layout, Outcome, State, Streams};
use super::strategy::Builtin;
use crate::sys::cpu::VectorJob;
use fearless_simd::Simd;
use table::Table;

pub(crate) use vector::MOST_LANES;

/// A lane counts in 16 bits, so it ends a round as unfinished after this many turns.
pub(crate) const LONGEST_ROUND: u32 = 60_000;

/// The fewest turns between two looks for rounds that have ended.
const STRIDE: usize = 8;

/// A round that is ready for its next turn.
pub(crate) struct Entry<'a> {
    pub(crate) state: State,
    pub(crate) layout: &'a Layout,
    /// By seat.
    pub(crate) strategies: &'a [Builtin],
    /// The deal's streams and the rotation, unless none of the strategies rolls dice.
    pub(crate) dice: Option<(Streams, usize)>,
    /// The seat that goes in the first column. While a penalty is pending, it must be the one to move.
    pub(crate) anchor: usize,
}

/// How a round stood when it left its lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Exit {
    pub(crate) winner: Option<usize>,
    /// Only those that were taken in the lane.
    pub(crate) turns: u32,
    /// All the hands together.
    pub(crate) held: Cards,
}

impl Exit {
    #[inline(always)]
    pub(crate) fn outcome(self) -> Outcome {
        Outcome {
            winner: self.winner,
            points: self.winner.map_or(0, |_| self.held.points()),
            turns: self.turns,
        }
    }
}

/// Supplies rounds, and hears how they end, in any order.
pub(crate) trait Rounds {
    /// The round for a lane that is free.
    fn next(&mut self, lane: usize) -> Option<Entry<'_>>;

    fn end(&mut self, lane: usize, exit: Exit);
}

/// Plays all the `rounds`.
pub(crate) struct Lanes<'a, R> {
    /// For each player, the strategies that can be in that column. Each of them is asked in every lane,
    /// so the costliest is best kept to one column.
    pub(crate) columns: &'a [&'a [Builtin]],
    pub(crate) rounds: &'a mut R,
}

impl<R: Rounds> VectorJob for Lanes<'_, R> {
    fn run(self, simd: impl Simd) {
        simd.vectorize(
            #[inline(always)]
            || {
                let mut table = Table::new(simd, self.columns.len());
                while table.replace_ended(self.rounds) {
                    take_turns(&mut table, self.columns);
                }
            },
        );
    }
}

/// Whole circles of the table. It is not inlined, so that all kinds of `Rounds` share it.
#[inline(never)]
fn take_turns<S: Simd>(table: &mut Table<S>, columns: &[&[Builtin]]) {
    table.simd.vectorize(
        #[inline(always)]
        || {
            table.talons.top_up();
            for _ in 0..STRIDE.div_ceil(columns.len()) {
                for (column, strategies) in columns.iter().enumerate() {
                    table.take_turn(column, strategies);
                }
            }
        },
    );
}
