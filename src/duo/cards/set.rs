//! A heap of cards in no order: a hand, the discard pile, the cards not yet seen.

use std::fmt;
use std::hint::select_unpredictable;

use super::{Card, Colour, Mask};
use crate::sys::cpu::Bits;

/// Some of the deck's 112 cards, so at most two copies of each.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Cards {
    /// The cards held at least once.
    once: Mask,
    /// The cards held twice: always a subset of `once`.
    twice: Mask,
}

impl Cards {
    pub(crate) const DECK: Self = Self {
        once: Mask::ALL,
        twice: Mask::ALL,
    };

    /// `twice` must be a subset of `once`.
    #[inline(always)]
    pub(crate) const fn of(once: Mask, twice: Mask) -> Self {
        Self { once, twice }
    }

    /// How many cards there are, counting both copies.
    #[inline(always)]
    pub const fn len(self) -> usize {
        (self.once.len() + self.twice.len()) as usize
    }

    /// Whether there is no card.
    #[inline(always)]
    pub const fn is_empty(self) -> bool {
        self.once.is_empty()
    }

    /// How many copies of `card` there are: 0, 1 or 2.
    #[inline]
    pub fn count(self, card: Card) -> usize {
        self.within(Mask::card(card)).len()
    }

    /// The cards that are printed in `colour`.
    #[inline(always)]
    pub fn of_colour(self, colour: Colour) -> Self {
        self.within(Mask::colour(colour))
    }

    /// The cards in sorted order. One that is held twice comes twice.
    #[inline]
    pub fn iter(self) -> CardsIter {
        CardsIter(self)
    }

    /// The sum of the cards' points.
    #[inline(always)]
    pub fn points(self) -> u32 {
        /// Plane `n` holds the cards whose points have bit `n` set.
        const PLANES: [Mask; 6] = {
            let mut planes = [Mask::NONE; 6];
            let mut cell = 0;
            while cell < 6 * 64 {
                let (plane, index) = (cell / 64, cell % 64);
                let bit = Card::from_index(index).points() >> plane & 1;
                planes[plane as usize].0 |= (bit as u64) << index;
                cell += 1;
            }
            planes
        };
        let mut points = 0;
        for (n, plane) in PLANES.into_iter().enumerate() {
            points += self.within(plane).len() << n;
        }
        points as u32
    }

    #[inline(always)]
    pub(crate) const fn distinct(self) -> Mask {
        self.once
    }

    /// The cards of which both copies are here.
    #[inline(always)]
    pub(crate) const fn pairs(self) -> Mask {
        self.twice
    }

    #[inline(always)]
    pub(crate) fn within(self, mask: Mask) -> Self {
        Self {
            once: self.once & mask,
            twice: self.twice & mask,
        }
    }

    /// Adds one copy of each of `cards`.
    #[inline(always)]
    pub(crate) fn add(&mut self, cards: Mask) {
        self.twice = self.twice | self.once & cards;
        self.once = self.once | cards;
    }

    /// Removes one copy of each of `cards`.
    #[inline(always)]
    pub(crate) fn remove(&mut self, cards: Mask) {
        self.once = self.once & !cards | self.twice;
        self.twice = self.twice & !cards;
    }

    #[inline(always)]
    pub(crate) fn with(mut self, other: Self) -> Self {
        self.add(other.once);
        self.add(other.twice);
        self
    }

    #[inline(always)]
    pub(crate) fn without(mut self, other: Self) -> Self {
        self.remove(other.once);
        self.remove(other.twice);
        self
    }

    /// The card that a uniform `roll` picks, each copy alike. Empty only if there is no card.
    #[inline(always)]
    pub(crate) fn pick(self, roll: u32, bits: impl Bits) -> Mask {
        let rank = self.rank(roll);
        let (word, rank) = select_unpredictable(
            rank < self.once.len(),
            (self.once, rank),
            (self.twice, rank.wrapping_sub(self.once.len())),
        );
        Mask(bits.nth_set(word.0, rank))
    }

    /// The same as `pick`, a little sooner, for at most 64 cards.
    #[inline(always)]
    pub(crate) fn pick_among_few(self, roll: u32, bits: impl Bits) -> Mask {
        let rank = self.rank(roll);
        // The rank is out of range in one of the two words, which then yields nothing.
        let first_copy = bits.nth_set(self.once.0, rank);
        let second_copy = bits.nth_set(self.twice.0, rank.wrapping_sub(self.once.len()));
        Mask(first_copy | second_copy)
    }

    #[inline(always)]
    fn rank(self, roll: u32) -> u32 {
        ((u64::from(roll) * self.len() as u64) >> 32) as u32
    }

    /// Gathers `cards`, which must hold no card three times.
    #[inline(always)]
    pub(crate) fn gather(cards: impl IntoIterator<Item = Card>) -> Self {
        let mut heap = Self::default();
        for card in cards {
            heap.add(Mask::card(card));
        }
        heap
    }
}

/// The iterator over [`Cards`].
#[derive(Clone, Debug)]
pub struct CardsIter(Cards);

impl Iterator for CardsIter {
    type Item = Card;

    #[inline]
    fn next(&mut self) -> Option<Card> {
        let card = self.0.once.first()?;
        self.0.remove(self.0.once.lowest());
        Some(card)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.len(), Some(self.0.len()))
    }

    /// Strategies pick a random card this way, so `n` comes late and cannot be predicted. The usual few
    /// steps are taken without waiting for it, and the branch for having no card does not wait either.
    #[inline]
    fn nth(&mut self, n: usize) -> Option<Card> {
        const USUAL: usize = 3;
        if self.0.is_empty() {
            return None;
        }
        let mut ahead = self.0;
        for step in 0..USUAL {
            ahead.remove(ahead.once.lowest());
            self.0.once = select_unpredictable(step < n, ahead.once, self.0.once);
            self.0.twice = select_unpredictable(step < n, ahead.twice, self.0.twice);
        }
        for _ in USUAL..n.min(Cards::DECK.len()) {
            self.0.remove(self.0.once.lowest());
        }
        self.next()
    }
}

impl ExactSizeIterator for CardsIter {}

impl IntoIterator for Cards {
    type Item = Card;
    type IntoIter = CardsIter;

    fn into_iter(self) -> CardsIter {
        self.iter()
    }
}

/// # Panics
///
/// If a card comes three times, since the deck has two.
impl FromIterator<Card> for Cards {
    #[inline]
    fn from_iter<I: IntoIterator<Item = Card>>(cards: I) -> Self {
        let mut heap = Self::default();
        for card in cards {
            assert!(
                !heap.twice.meets(Mask::card(card)),
                "the deck has no third {card}"
            );
            heap.add(Mask::card(card));
        }
        heap
    }
}

impl fmt::Debug for Cards {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
