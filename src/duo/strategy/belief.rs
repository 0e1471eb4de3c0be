//! What the turns so far suggest about a hidden hand.

use crate::duo::cards::Cards;
use crate::duo::deal::HAND_SIZE;
use crate::duo::dice::Dice;
use crate::duo::mask::Mask;
use crate::duo::turn::{Action, Event};
use crate::sys::cpu::Bits;

/// Clues are kept for this many of a hand's cards. A larger hand is no threat.
const TRACKED: usize = 24;

/// A player who passes most likely holds nothing that fits. That says something of the cards it
/// held then, and nothing of those it draws later, so the clues are kept card by card.
#[derive(Clone, Copy, Default)]
pub(super) struct Belief {
    /// For each card of the hand, oldest first, what it is thought not to be.
    ruled_out: [Mask; TRACKED],
    /// How many more cards the player holds than it was dealt.
    growth: isize,
    /// The player once played a card that it was thought to lack, so its passes prove nothing.
    bluffs: bool,
}

impl Belief {
    /// Takes in one of this player's turns.
    pub(super) fn update(&mut self, event: &Event) {
        if let Some(card) = event.played {
            self.forget(Mask::card(card));
        } else if !self.bluffs {
            let held = self.held();
            for ruled_out in &mut self.ruled_out[..held] {
                *ruled_out = *ruled_out | event.allowed;
            }
        }
        self.growth += event.drew as isize - isize::from(event.action == Action::Play);
    }

    /// Takes a hand of `size` out of `pool`, in keeping with the clues as far as the pool allows.
    #[inline(always)]
    pub(super) fn sample(
        &self,
        size: usize,
        pool: &mut Cards,
        dice: &mut Dice,
        bits: impl Bits,
    ) -> Cards {
        let mut hand = Cards::default();
        for age in 0..size {
            let ruled_out = self.ruled_out.get(age).copied().unwrap_or_default();
            let likely = (pool.distinct() & !ruled_out).or(Mask::ALL);
            let card = pool.within(likely).pick(dice.roll() as u32, bits);
            pool.remove(card);
            hand.add(card);
        }
        hand
    }

    /// Drops the oldest card that could have been `played`.
    fn forget(&mut self, played: Mask) {
        let held = &self.ruled_out[..self.held()];
        match held.iter().position(|ruled_out| !ruled_out.meets(played)) {
            Some(age) => {
                self.ruled_out.copy_within(age + 1.., age);
                self.ruled_out[TRACKED - 1] = Mask::NONE;
            }
            None => (self.ruled_out, self.bluffs) = ([Mask::NONE; TRACKED], true),
        }
    }

    fn held(&self) -> usize {
        HAND_SIZE.saturating_add_signed(self.growth).min(TRACKED)
    }
}
