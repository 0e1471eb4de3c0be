//! What lies in front of each seat, and the talon.

use super::Talon;
use crate::duo::MAX_PLAYERS;
use crate::duo::cards::Cards;

/// One value for each seat. There are eight, so that indexing needs a mask and no check.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PerSeat<T>(pub(crate) [T; MAX_PLAYERS + 1]);

impl<T> std::ops::Index<usize> for PerSeat<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, seat: usize) -> &T {
        &self.0[seat % self.0.len()]
    }
}

impl<T> std::ops::IndexMut<usize> for PerSeat<T> {
    #[inline(always)]
    fn index_mut(&mut self, seat: usize) -> &mut T {
        &mut self.0[seat % self.0.len()]
    }
}

/// The part of a round that lives in arrays. The rest is a `State`, which fits in registers.
#[derive(Clone)]
pub(crate) struct Layout {
    pub(crate) players: usize,
    pub(crate) hands: PerSeat<Cards>,
    /// The turns that each seat has yet to sit out.
    pub(crate) pauses: PerSeat<u32>,
    /// The game's scores before this round.
    pub(crate) scores: PerSeat<u32>,
    pub(crate) talon: Talon,
    /// The discard pile, with its top card.
    pub(crate) discards: Cards,
}

impl Layout {
    /// The points of all the cards that the others hold.
    #[inline(always)]
    pub(crate) fn points_for(&self, winner: usize) -> u32 {
        let mut held = Cards::default();
        for seat in 0..self.players {
            held = held.with(self.hands[seat]);
        }
        held.without(self.hands[winner]).points()
    }
}
