//! Many rounds side by side in vector lanes, with exactly the results of one at a time.
//!
//! Every turn, paused or not, moves on one seat. So each round is rotated to put its seats in *columns*,
//! and all lanes take the turn of the same column together. `turn.rs` has the rules.
//!
//! Only inlined code is compiled for the vectors that are found at run time, so nearly all of it is.

mod cards;
mod dice;
mod rounds;
mod strategy;
mod table;
mod talons;
mod turn;
mod vector;

use super::strategy::Builtin;
use crate::sys::cpu::VectorJob;
use fearless_simd::Simd;
use table::Table;

#[cfg(test)]
pub(crate) use rounds::LONGEST_ROUND;
pub(crate) use rounds::{Entry, Exit, Rounds};
pub(crate) use vector::MOST_LANES;

/// The fewest turns between two looks for rounds that have ended.
const STRIDE: usize = 8;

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
