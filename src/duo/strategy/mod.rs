//! The trait that users implement, and the built-in strategies.

mod belief;
mod playouts;
mod searcher;
mod simple;
mod tactician;

pub use searcher::Searcher;

use crate::duo::engine::{Dice, Event, Move, View};
use crate::sys::cpu::{self, Bits, Job};

/// A way to play Duo.
///
/// Each seat gets a fresh value for each round, so a strategy may remember what it likes within a
/// round. For results to repeat, it should take its randomness from the `dice` alone.
pub trait Strategy {
    /// Decides a turn. The card must be among [`View::playable`]; [`Move::PASS`] is always legal.
    /// It is not called while the player is pausing.
    fn choose(&mut self, view: &View<'_>, dice: &mut Dice) -> Move;

    /// Hears of every turn in order, the strategy's own included. It has heard of all so far when it is
    /// asked to choose, and when the round is over.
    fn observe(&mut self, _event: &Event) {}
}

/// The built-in strategies that remember nothing, so that yours can ask for their move.
///
/// ```
/// use croupier::duo::{Builtin, Dice, Face, Move, Strategy, View};
///
/// /// `tactician`, but for one rule.
/// struct Spoiler;
///
/// impl Strategy for Spoiler {
///     fn choose(&mut self, view: &View, dice: &mut Dice) -> Move {
///         let double = view.playable().iter().find(|card| card.face() == Face::Double);
///         match double {
///             Some(card) if view.hand_size(view.next_seat()) == 1 => Move::play(card),
///             _ => Builtin::Tactician.choose(view, dice),
///         }
///     }
/// }
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Builtin {
    /// Picks any card of its hand, and plays it if it fits.
    Random,
    /// Never plays.
    Sleepy,
    /// Plays only doubles and blocks.
    Malicious,
    /// Plays any card that fits.
    Eager,
    /// Plays by rules of thumb.
    Tactician,
}

impl Strategy for Builtin {
    fn choose(&mut self, view: &View<'_>, dice: &mut Dice) -> Move {
        cpu::dispatch((*self, view, dice))
    }
}

impl Job for (Builtin, &View<'_>, &mut Dice) {
    type Output = Move;

    #[inline(always)]
    fn run(self, bits: impl Bits) -> Move {
        self.0.decide(self.1, self.2, bits)
    }
}

impl Builtin {
    /// The engine inlines this into its loop.
    #[inline(always)]
    pub(crate) fn decide(self, view: &View<'_>, dice: &mut Dice, bits: impl Bits) -> Move {
        // Two small matches become plain branches. One of five is a jump table, which some processors
        // mispredict so often that a mixed table plays a third slower.
        if self as u8 >= Self::Eager as u8 {
            return match self {
                Self::Eager => simple::eager(view, dice, bits),
                _ => tactician::choose(view),
            };
        }
        match self {
            Self::Random => simple::random(view, dice, bits),
            Self::Malicious => simple::malicious(view),
            _ => Move::PASS,
        }
    }
}
