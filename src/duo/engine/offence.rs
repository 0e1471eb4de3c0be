//! Moves that end a round early.

use crate::duo::cards::Card;

/// What a strategy did wrong.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Offence {
    /// It played a card that was not in its hand.
    #[error("played {0}, which it does not hold")]
    NotHeld(Card),
    /// It played a card that did not fit.
    #[error("played {0}, which does not fit")]
    DoesNotFit(Card),
    /// It panicked, with this message.
    #[error("panicked with {0:?}")]
    Panicked(String),
    /// Only the command line reports this, since it alone has a clock; no part of the API.
    #[doc(hidden)]
    #[non_exhaustive]
    #[error("has not returned from {entry} after {seconds} s")]
    Stalled { entry: &'static str, seconds: u64 },
}

/// An offence as the engine sees it, which knows seats but no names or seeds.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Fault {
    pub(crate) seat: usize,
    pub(crate) offence: Offence,
}
