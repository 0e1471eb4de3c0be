//! How rounds enter and leave the lanes.

use crate::duo::cards::Cards;
use crate::duo::engine::{Layout, Outcome, State, Streams};
use crate::duo::strategy::Builtin;

/// A lane counts in 16 bits, so it ends a round as unfinished after this many turns.
pub(crate) const LONGEST_ROUND: u32 = 60_000;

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
