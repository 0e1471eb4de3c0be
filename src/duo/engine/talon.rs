//! The face-down pile, shuffled only as far down as it is drawn.

use super::Dice;
use crate::duo::cards::{Card, Cards, Mask};

/// A power of two above the deck's size, so that indexing needs a mask and no check.
const SLOTS: usize = 128;
/// Cards shuffled when the next one is not ready: few enough to waste little.
const BATCH: usize = 16;
/// Cards placed by one 64-bit roll. Four use under 28 of its bits, so the bias is below 2^-36.
const CARDS_PER_ROLL: usize = 4;

#[derive(Clone)]
pub(crate) struct Talon {
    /// `next..shuffled` is in drawing order; `shuffled..end` is still to be shuffled.
    slots: [Card; SLOTS],
    next: usize,
    shuffled: usize,
    end: usize,
    dice: Dice,
}

impl Talon {
    /// All 112 cards.
    #[inline(always)]
    pub(crate) fn full(dice: Dice) -> Self {
        const DECK: [Card; SLOTS] = {
            let mut slots = [Card::from_index(0); SLOTS];
            let mut n = 0;
            while n < Cards::DECK.len() as u32 {
                slots[n as usize] = Card::from_index(n / 28 * 16 + n % 14);
                n += 1;
            }
            slots
        };
        Self {
            slots: DECK,
            next: 0,
            shuffled: 0,
            end: Cards::DECK.len(),
            dice,
        }
    }

    pub(crate) fn of(cards: Cards, dice: Dice) -> Self {
        let mut talon = Self::full(dice);
        talon.refill(cards);
        talon
    }

    /// Replaces the content with `cards`.
    #[inline(never)]
    pub(crate) fn refill(&mut self, cards: Cards) {
        let mut end = 0;
        for card in cards.distinct().cards() {
            // Each is written twice, and the next one overwrites a copy that is not there.
            (self.slots[end % SLOTS], self.slots[(end + 1) % SLOTS]) = (card, card);
            end += 1 + usize::from(cards.pairs().meets(Mask::card(card)));
        }
        (self.next, self.shuffled, self.end) = (0, 0, end);
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.end - self.next
    }

    pub(crate) fn cards(&self) -> Cards {
        Cards::gather(self.slots[self.next..self.end].iter().copied())
    }

    /// Whether `peek` shows the next card. If not, the talon is empty or due for more shuffling.
    #[inline(always)]
    pub(crate) fn is_ready(&self) -> bool {
        self.next < self.shuffled
    }

    #[inline(always)]
    pub(crate) fn peek(&self) -> Card {
        self.slots[self.next % SLOTS]
    }

    /// How many of the next cards are shuffled.
    #[inline(always)]
    pub(crate) fn ready(&self) -> usize {
        self.shuffled - self.next
    }

    /// The indexes of the eight cards after the next `skip`, a byte to each and the first lowest.
    /// Those that are not `ready` mean nothing.
    #[inline(always)]
    pub(crate) fn peek_several(&self, skip: usize) -> u64 {
        let cards = self.slots[(self.next + skip).min(SLOTS - 8)..].first_chunk();
        u64::from_le_bytes(cards.expect("there is room").map(|card| card.index() as u8))
    }

    /// Removes cards that a peek has shown.
    #[inline(always)]
    pub(crate) fn advance(&mut self, cards: usize) {
        self.next += cards;
    }

    /// Leaves the dice as if that many talons of one card had been shuffled.
    #[inline(always)]
    pub(crate) fn skip_shuffles(&mut self, count: u64) {
        self.dice.skip(count);
    }

    /// Makes the talon anew from the `discards` below the `top` one, and tells whether there was any.
    #[inline(always)]
    pub(crate) fn reshuffle(&mut self, discards: &mut Cards, top: Mask) -> bool {
        let mut buried = *discards;
        buried.remove(top);
        if buried.is_empty() {
            return false;
        }
        *discards = Cards::of(top, Mask::NONE);
        self.refill(buried);
        true
    }

    #[inline(always)]
    pub(crate) fn draw(&mut self) -> Option<Card> {
        if !self.is_ready() {
            if self.len() == 0 {
                return None;
            }
            self.prepare(BATCH);
        }
        Some(self.take(1)[0])
    }

    /// Draws `count` cards, which must have been prepared.
    #[inline(always)]
    pub(crate) fn take(&mut self, count: usize) -> &[Card] {
        self.next += count;
        debug_assert!(self.next <= self.shuffled);
        &self.slots[self.next - count..self.next]
    }

    /// Continues a Fisher-Yates shuffle by `count` cards, or to the end. The order that results
    /// does not depend on the counts.
    #[inline(never)]
    pub(crate) fn prepare(&mut self, count: usize) {
        let (mut place, end) = (self.shuffled, self.end);
        let goal = end.min(place + count);
        while place < goal {
            let mut roll = self.dice.roll();
            if place + CARDS_PER_ROLL <= end.min(SLOTS) {
                for step in 0..CARDS_PER_ROLL {
                    self.fill(place + step, end, &mut roll);
                }
            } else {
                (place..end).for_each(|place| self.fill(place, end, &mut roll));
            }
            place += CARDS_PER_ROLL;
        }
        self.shuffled = end.min(place);
    }

    /// Swaps a uniform one of the cards in `place..end` into `place`.
    #[inline(always)]
    fn fill(&mut self, place: usize, end: usize, roll: &mut u64) {
        // The high half is a uniform offset, and the low half is what is left of the roll.
        let product = u128::from(*roll) * (end - place) as u128;
        *roll = product as u64;
        let chosen = place + (product >> 64) as usize;
        self.slots.swap(place % SLOTS, chosen % SLOTS);
    }
}
