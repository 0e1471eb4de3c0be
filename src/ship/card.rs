//! A card of the 52-card deck.

use serde::{Deserialize, Serialize};
use std::fmt;

/// A number from 0 to 51: four times the value, plus the suit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Card(pub(super) u8);

impl Card {
    pub(super) const DECK: usize = 52;

    pub(super) fn suit(self) -> u8 {
        self.0 % 4
    }
}

impl fmt::Display for Card {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const VALUES: [&str; 13] = [
            "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A",
        ];
        const SUITS: [char; 4] = ['♣', '♦', '♥', '♠'];
        let (value, suit) = (usize::from(self.0 / 4), usize::from(self.suit()));
        write!(f, "{}{}", VALUES[value], SUITS[suit])
    }
}
