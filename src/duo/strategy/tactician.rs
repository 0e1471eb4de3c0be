//! `tactician`: rules of thumb, each of which narrows down the cards that the ones before it left.
//!
//! Jokers and blocks are wild, and the other cards tame.

use crate::duo::cards::{Colour, Mask};
use crate::duo::engine::{Move, View};

#[inline(always)]
pub(super) fn choose(view: &View<'_>) -> Move {
    let (hand, discards) = (view.hand(), view.discards());
    let tame = hand.within(!Mask::WILD);
    let mut cards = view.playable().distinct();
    // On most turns there is nothing to decide.
    if cards.len() <= 1 && !cards.meets(Mask::CHANGES) {
        return Move {
            card: cards,
            ..Move::PASS
        };
    }

    // 1. With two tame cards or fewer, play a change, and name the colour of the other one.
    cards = prefer(cards, Mask::CHANGES.only_if(tame.len() <= 2));
    // 2. Save jokers and blocks. They fit on anything, so they are the surest last cards.
    cards = prefer(cards, !Mask::WILD);
    // 3. Shed a card that you hold twice: the second copy gives you no new way to follow.
    cards = prefer(cards, hand.pairs());
    // 4. If it must be a wild card, a block also costs the next player a turn.
    cards = prefer(cards, Mask::BLOCKS);
    // 5. Play the colour that you hold most of and the others least, going by the discards.
    let best = best_colour(|colour| {
        let edge = 2 * tame.of_colour(colour).len() + discards.of_colour(colour).len();
        usize::from(cards.meets(Mask::colour(colour))) * (1 + edge)
    });
    cards = cards & Mask::colour(best);
    // 6. A double fits only its colour, so use the chance.
    cards = prefer(cards, Mask::DOUBLES);
    // 7. A number that has been played in another colour is harder for the others to turn.
    cards = prefer(cards, discards.distinct().numbers_in_other_colours());

    let card = cards.lowest();
    let mut wish = best;
    if card.meets(Mask::CHANGES) {
        // 8. Name the colour that you have most of.
        let mut rest = tame;
        rest.remove(card);
        wish = best_colour(|colour| rest.of_colour(colour).len());
    }
    Move { card, wish }
}

/// The `preferred` ones among `cards`, or all of `cards` if there is none.
#[inline(always)]
fn prefer(cards: Mask, preferred: Mask) -> Mask {
    (cards & preferred).or(cards)
}

#[inline(always)]
fn best_colour(score: impl Fn(Colour) -> usize) -> Colour {
    // The colour rides in the low bits, so that a plain maximum finds it without a branch.
    let mut best = 0;
    for colour in Colour::ALL {
        best = best.max(score(colour) << 2 | colour as usize);
    }
    Colour::from_index(best as u32)
}
