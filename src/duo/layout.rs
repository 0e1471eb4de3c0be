//! What lies in front of each seat, and the talon.

use super::MAX_PLAYERS;
use super::cards::Cards;
use super::talon::Talon;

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
pub(super) struct Layout {
    pub(super) players: usize,
    pub(super) hands: PerSeat<Cards>,
    /// The turns that each seat has yet to sit out.
    pub(super) pauses: PerSeat<u32>,
    /// The game's scores before this round.
    pub(super) scores: PerSeat<u32>,
    pub(super) talon: Talon,
    /// The discard pile, with its top card.
    pub(super) discards: Cards,
}

impl Layout {
    /// The points of all the cards that are still held.
    #[inline(always)]
    pub(super) fn points_in_hands(&self) -> u32 {
        let mut held = Cards::default();
        for seat in 0..self.players {
            held = held.with(self.hands[seat]);
        }
        held.points()
    }
}
