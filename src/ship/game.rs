//! What a seed decides: the deal, and each seat's choices. The scheduler decides nothing.

use super::{Card, Hand};
use crate::random::Stream;
use std::array;
use std::ops::RangeInclusive;

pub(crate) const PLAYERS: RangeInclusive<usize> = 4..=7;

/// Half of all games are over by this round, as found in 10,000 games of each size.
pub(crate) fn median_rounds(players: usize) -> u64 {
    [6100, 3600, 2800, 2300][players - PLAYERS.start()]
}

/// One game of a seed's series.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Game {
    pub(crate) seed: u64,
    pub(crate) number: u64,
}

impl Game {
    pub(super) fn hand(self, seat: usize) -> Hand {
        let mut deck: [Card; Card::DECK] = array::from_fn(|card| Card(card as u8));
        Stream::new(self.seed, &[self.number, 0]).shuffle(&mut deck);
        Hand(deck.as_chunks().0[seat])
    }

    /// The stream from which a seat picks the card to pass, once in each round.
    pub(super) fn choices(self, seat: usize) -> Stream {
        Stream::new(self.seed, &[self.number, 1 + seat as u64])
    }
}
