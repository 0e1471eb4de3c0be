//! The rules of a turn, for every lane at once. Each case is worked out, and where it does not apply it
//! comes to no card or to zero.

use super::cards::Middle;
use super::cards::{ALL, BLOCK, CHANGE, DOUBLE, NUMBERS, Set, WILD};
use super::strategy::{Move, View};
use super::table::{Seat, Table};
use super::vector::{Conditions, Each, Numbers, Which};
use crate::duo::strategy::Builtin;
use fearless_simd::prelude::*;

impl<S: Simd> Table<S> {
    /// `strategies` are all those that sit in this column.
    #[inline(always)]
    pub(super) fn take_turn(&mut self, column: usize, strategies: &[Builtin]) {
        let (seat, middle) = (&mut self.columns[column], &mut self.middle);
        let is_playing = self.turns.simd_ne(self.limit);
        let is_asked = is_playing & seat.pauses.is_zero();

        let view = View {
            hand: &seat.hand,
            fits: middle.fits(),
            discards: &middle.discards,
        };
        let mut choice = Move::pass(self.simd);
        for &strategy in strategies {
            let lanes = is_asked & seat.strategy.simd_eq(strategy as u16);
            choice.ask(strategy, lanes, &view, &mut seat.dice);
        }

        let has_no_card = choice.card.face.is_zero();
        let due = pass(seat, middle, is_playing & has_no_card);
        play(seat, middle, choice, !has_no_card);

        let has_won = seat.hand.once.faces().is_zero() & !has_no_card;
        self.turns += is_playing.to_one();
        self.limit = has_won.select(self.turns, self.limit);
        self.winner = has_won.select(Each::<S>::splat(self.simd, column as u16), self.winner);
        self.talons.draw(due, &mut seat.hand, middle);
    }
}

impl<S: Simd> Middle<S> {
    /// Only a double answers a pending draw, and only a block a pending pause.
    #[inline(always)]
    fn fits(&self) -> Set<S> {
        let (top, is_calm) = (self.top.face, self.attacks.is_zero());
        let in_force = Set::in_colour(
            Each::<S>::splat(top.token(), ALL).only_in(is_calm),
            self.colour,
        );
        in_force.with_faces(is_calm.select(top & NUMBERS | WILD, top))
    }
}

/// A player who `passes` serves any penalty. Returns how many cards each must draw.
#[inline(always)]
fn pass<S: Simd>(seat: &mut Seat<S>, middle: &mut Middle<S>, passes: Which<S>) -> Each<S> {
    let served = middle.attacks.only_in(passes);
    let doubles = served.only_in(middle.top.face.simd_eq(DOUBLE));
    let pause = seat.pauses.saturating_add(served - doubles);
    middle.attacks -= served;
    seat.pauses = pause.saturating_sub(passes.to_one());
    (doubles * 2).max((passes & pause.is_zero()).to_one())
}

#[inline(always)]
fn play<S: Simd>(
    seat: &mut Seat<S>,
    middle: &mut Middle<S>,
    Move { card, wish }: Move<S>,
    plays: Which<S>,
) {
    seat.hand.remove(card.alone());
    middle.discards.add(card.alone());
    middle.top.face = plays.select(card.face, middle.top.face);
    middle.top.colour = plays.select(card.colour, middle.top.colour);
    let colour = card.face.simd_eq(CHANGE).select(wish, card.colour);
    middle.colour = plays.select(colour, middle.colour);
    middle.attacks += (card.face & (DOUBLE | BLOCK)).min(1);
}
