//! The strategies that do not think.

use crate::duo::cards::{Colour, Mask};
use crate::duo::engine::{Dice, Move, View};
use crate::sys::cpu::Bits;

/// Picks any card of the hand, and plays it if it happens to fit.
#[inline(always)]
pub(super) fn random(view: &View<'_>, dice: &mut Dice, bits: impl Bits) -> Move {
    let (roll, wish) = roll_and_wish(dice);
    let card = view.hand().pick(roll, bits) & view.fits();
    Move { card, wish }
}

/// Plays any card that fits.
#[inline(always)]
pub(super) fn eager(view: &View<'_>, dice: &mut Dice, bits: impl Bits) -> Move {
    let (roll, wish) = roll_and_wish(dice);
    // At most 46 cards ever fit.
    let card = view.playable().pick_among_few(roll, bits);
    Move { card, wish }
}

/// Plays a double, or else a block, and nothing else.
#[inline(always)]
pub(super) fn malicious(view: &View<'_>) -> Move {
    let playable = view.playable().distinct();
    let attacks = (playable & Mask::DOUBLES).or(playable & Mask::BLOCKS);
    Move {
        card: attacks.lowest(),
        ..Move::PASS
    }
}

/// A roll to pick a card with and a uniform colour, from the two halves of one roll.
#[inline(always)]
fn roll_and_wish(dice: &mut Dice) -> (u32, Colour) {
    let roll = dice.roll();
    ((roll >> 32) as u32, Colour::from_index(roll as u32))
}
