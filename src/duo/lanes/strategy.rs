//! The built-in strategies, for every lane at once. Each makes the move that its twin in `strategy/` does.

use super::cards::{BLOCK, CHANGE, Card, DOUBLE, Heap, NUMBERS, Set, WILD, sum};
use super::dice::Dice;
use super::vector::{Conditions, Each, Numbers, Which, four};
use crate::duo::strategy::Builtin;
use fearless_simd::prelude::*;

#[derive(Clone, Copy)]
pub(super) struct Move<S: Simd> {
    pub(super) card: Card<S>,
    /// The colour that a change names.
    pub(super) wish: Each<S>,
}

pub(super) struct View<'a, S: Simd> {
    pub(super) hand: &'a Heap<S>,
    pub(super) fits: Set<S>,
    pub(super) discards: &'a Heap<S>,
}

impl<S: Simd> Move<S> {
    #[inline(always)]
    pub(super) fn pass(simd: S) -> Self {
        let none = Each::<S>::splat(simd, 0);
        Self {
            card: Card {
                face: none,
                colour: none,
            },
            wish: none,
        }
    }

    /// Lets `strategy` decide in those `lanes`.
    #[inline(always)]
    pub(super) fn ask(
        &mut self,
        strategy: Builtin,
        lanes: Which<S>,
        view: &View<'_, S>,
        dice: &mut Dice<S>,
    ) {
        let Self { card, wish } = match strategy {
            Builtin::Sleepy => return,
            Builtin::Random => {
                let roll = dice.roll(lanes);
                let mut card = view.hand.pick(roll);
                card.face &= view.fits.of_colour(card.colour);
                Self {
                    card,
                    wish: roll.colour(),
                }
            }
            Builtin::Eager => {
                let roll = dice.roll(lanes);
                Self {
                    card: view.hand.within(view.fits).pick(roll),
                    wish: roll.colour(),
                }
            }
            Builtin::Malicious => Self {
                card: malicious(view),
                ..*self
            },
            Builtin::Tactician => tactician(view),
        };
        self.card.face = lanes.select(card.face, self.card.face);
        self.card.colour = lanes.select(card.colour, self.card.colour);
        self.wish = lanes.select(wish, self.wish);
    }
}

#[inline(always)]
fn malicious<S: Simd>(view: &View<'_, S>) -> Card<S> {
    let playable = view.hand.once & view.fits;
    let face = (playable.faces() & DOUBLE).or(playable.faces() & BLOCK);
    let lacks = four!(|c| (playable.0[c] & face).is_zero());
    let colour = lacks[0].to_one()
        + (lacks[0] & lacks[1]).to_one()
        + (lacks[0] & lacks[1] & lacks[2]).to_one();
    Card { face, colour }
}

/// The numbers are those of the rules in `strategy/tactician.rs`, which gives their reasons.
#[inline(always)]
fn tactician<S: Simd>(
    &View {
        hand,
        fits,
        discards,
    }: &View<'_, S>,
) -> Move<S> {
    let simd = fits.0[0].token();
    let (change, tame_faces) = (
        Each::<S>::splat(simd, CHANGE),
        Each::<S>::splat(simd, !WILD),
    );
    let tame = hand.within(Set([tame_faces; 4])).len_by_colour();
    let mut cards = hand.once & fits;

    // 1 and 2. A change if the hand is nearly out, and otherwise anything but a wild card.
    let faces = prefer(cards.faces(), change.only_in(sum(tame).is_below(3)));
    cards = cards & Set([prefer(faces, tame_faces); 4]);
    // 3. A card that is held twice.
    let pairs = cards & hand.twice;
    let has_no_pair = pairs.faces().is_zero();
    cards = Set(four!(|c| has_no_pair.select(cards.0[c], pairs.0[c])));
    // 4. A block before a joker.
    cards = cards & Set([prefer(cards.faces(), Each::<S>::splat(simd, BLOCK)); 4]);
    // 5. The colour with the best edge.
    let discarded = discards.len_by_colour();
    let edges = four!(|c| (tame[c] * 2 + discarded[c] + 1).only_in(!cards.0[c].is_zero()));
    let colour = best_colour(edges);
    // 6 and 7. A double, and then a number that has been played in another colour.
    let elsewhere = Set::<S>(four!(
        |c| discards.once.0[c].only_in(!colour.simd_eq(c as u16))
    ));
    let faces = prefer(cards.of_colour(colour), Each::<S>::splat(simd, DOUBLE));
    let face = prefer(faces, elsewhere.faces() & NUMBERS).lowest_bit();
    // 8. A change names the colour with the most cards left. After any other card this means nothing.
    let wish = best_colour(four!(|c| tame[c] - colour.simd_eq(c as u16).to_one()));
    Move {
        card: Card { face, colour },
        wish,
    }
}

/// The `preferred` ones among `faces`, or all of `faces` if there is none.
#[inline(always)]
fn prefer<S: Simd, V: Numbers<S>>(faces: V, preferred: V) -> V {
    (faces & preferred).or(faces)
}

/// The colour with the highest score, and of equals the last.
#[inline(always)]
fn best_colour<S: Simd, V: Numbers<S>>(scores: [V; 4]) -> V {
    let [a, b, c, d] = four!(|c| scores[c] << 2 | c as u16);
    a.max(b).max(c.max(d)) & 3
}
