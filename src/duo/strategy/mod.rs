//! The trait that users implement, and the built-in strategies.

mod belief;
mod searcher;
mod simple;
mod tactician;

pub(super) use searcher::Searcher;

use crate::duo::engine::{Dice, Event, Move, View};
use crate::sys::cpu::Bits;

/// A way to play Duo.
///
/// Each seat gets a fresh value for each round, so a strategy may remember what it likes within a
/// round. For results to repeat, it should take its randomness from the `dice` alone.
pub trait Strategy {
    /// Decides a turn. The card must be among [`View::playable`]; [`Move::PASS`] is always legal.
    /// It is not called while the player is pausing.
    fn choose(&mut self, view: &View<'_>, dice: &mut Dice) -> Move;

    /// Hears of every turn just after it happened, the strategy's own included.
    fn observe(&mut self, _event: &Event) {}
}

/// The built-in strategies that remember nothing. They are inlined into the engine's loop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Stateless {
    Random,
    #[default]
    Sleepy,
    Malicious,
    Eager,
    Tactician,
}

impl Stateless {
    #[inline(always)]
    pub(crate) fn choose(self, view: &View<'_>, dice: &mut Dice, bits: impl Bits) -> Move {
        match self {
            Self::Random => simple::random(view, dice, bits),
            Self::Sleepy => Move::PASS,
            Self::Malicious => simple::malicious(view),
            Self::Eager => simple::eager(view, dice, bits),
            Self::Tactician => tactician::choose(view),
        }
    }
}
