//! A player's seven cards.

use super::Card;
use serde::{Deserialize, Serialize};
use std::fmt;

/// A card that arrives takes the place of the one that left, so the order is part of the game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Hand(pub(super) [Card; Hand::SIZE]);

impl Hand {
    pub(super) const SIZE: usize = 7;

    /// Seven cards of one suit.
    #[inline]
    pub(super) fn sails(&self) -> bool {
        // No early exit: a branch on random cards would cost more than the rest of the round.
        self.0
            .iter()
            .fold(0, |other, card| other | (card.suit() ^ self.0[0].suit()))
            == 0
    }

    pub(super) fn sorted(mut self) -> Self {
        self.0.sort_unstable();
        self
    }
}

impl fmt::Display for Hand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.map(|card| card.to_string()).join(" "))
    }
}
