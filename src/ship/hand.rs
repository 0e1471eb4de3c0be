//! A player's seven cards.

use super::Card;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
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

    /// For an onlooker, who knows the cards and not their places.
    pub(crate) fn swap(&mut self, passed: Card, received: Card) {
        let exchange = |card| if card == passed { received } else { card };
        self.0 = self.0.map(exchange);
    }

    /// The longest suit first.
    pub(crate) fn by_suit(self) -> [Vec<Card>; 4] {
        let cards = self.sorted().0;
        let of = |suit| Vec::from_iter(cards.into_iter().filter(|card| card.suit() == suit));
        let mut suits = [0, 1, 2, 3].map(of);
        suits.sort_by_key(|cards| Reverse(cards.len()));
        suits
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
