//! What a strategy may know.

use std::fmt;

use super::{Layout, Move, Offence, PerSeat, State, Talon};
use crate::duo::cards::{Card, Cards, Colour, Mask};

/// The round as the player to move sees it: its own hand and what is public. No method depends on
/// which cards are in another hand or in the talon.
#[derive(Clone, Copy)]
pub struct View<'a> {
    state: State,
    /// Private to this file, so that built-in strategies cannot peek either.
    layout: &'a Layout,
}

impl<'a> View<'a> {
    #[inline(always)]
    pub(crate) fn new(state: State, layout: &'a Layout) -> Self {
        Self { state, layout }
    }

    /// Your cards.
    #[inline(always)]
    pub fn hand(&self) -> Cards {
        self.layout.hands[self.state.seat]
    }

    /// Your cards that you may play now. Under a pending draw or pause, these are its answers.
    #[inline(always)]
    pub fn playable(&self) -> Cards {
        self.hand().within(self.state.top.fits())
    }

    /// The top of the discard pile.
    #[inline]
    pub fn top(&self) -> Card {
        self.state.top.card()
    }

    /// The colour in force: the top card's, or the one named with it.
    #[inline]
    pub fn colour(&self) -> Colour {
        self.state.top.colour()
    }

    /// How many cards you must draw unless you play a double.
    #[inline]
    pub fn pending_draw(&self) -> u32 {
        self.state.pending_draw()
    }

    /// How many turns you must sit out unless you play a block.
    #[inline]
    pub fn pending_pause(&self) -> u32 {
        self.state.pending_pause()
    }

    /// The discard pile, with its top card.
    #[inline]
    pub fn discards(&self) -> Cards {
        self.layout.discards
    }

    /// The cards that you cannot see: the other hands and the talon, mixed together.
    #[inline(always)]
    pub fn unseen(&self) -> Cards {
        Cards::DECK.without(self.hand()).without(self.discards())
    }

    /// How many cards the talon holds.
    #[inline]
    pub fn talon_size(&self) -> usize {
        self.layout.talon.len()
    }

    /// How many players there are. Seats count from 0.
    #[inline]
    pub fn players(&self) -> usize {
        self.layout.players
    }

    /// Your seat.
    #[inline]
    pub fn seat(&self) -> usize {
        self.state.seat
    }

    /// The seat that plays after you.
    #[inline(always)]
    pub fn next_seat(&self) -> usize {
        let next = self.seat() + 1;
        if next == self.players() { 0 } else { next }
    }

    /// How many cards `seat` holds. Panics if there is no such seat.
    #[inline(always)]
    pub fn hand_size(&self, seat: usize) -> usize {
        self.at(&self.layout.hands, seat).len()
    }

    /// How many turns `seat` has yet to sit out. Panics if there is no such seat.
    #[inline]
    pub fn pauses(&self, seat: usize) -> u32 {
        self.at(&self.layout.pauses, seat)
    }

    /// The score of `seat` in a whole game, and 0 in a single round. Panics if there is no such
    /// seat.
    #[inline]
    pub fn score(&self, seat: usize) -> u32 {
        self.at(&self.layout.scores, seat)
    }

    /// This turn's number, from 1.
    #[inline]
    pub fn turn(&self) -> u32 {
        self.state.turns + 1
    }

    /// The number of the last turn that may be played.
    #[inline]
    pub fn max_turns(&self) -> u32 {
        self.state.max_turns
    }

    /// The move, if it is legal.
    #[inline(always)]
    pub(crate) fn check(&self, choice: Move) -> Result<Move, Offence> {
        match choice.card.meets(!self.playable().distinct()) {
            false => Ok(choice),
            true => Err(illegal(choice, self.hand())),
        }
    }

    #[inline(always)]
    pub(crate) fn state(&self) -> State {
        self.state
    }

    #[inline(always)]
    pub(crate) fn fits(&self) -> Mask {
        self.state.top.fits()
    }

    /// The layout, with a guess in the place of everything hidden.
    pub(crate) fn imagine(&self, hands: PerSeat<Cards>, talon: Talon) -> Layout {
        Layout {
            hands,
            talon,
            ..*self.layout
        }
    }

    #[inline(always)]
    fn at<T: Copy>(&self, values: &PerSeat<T>, seat: usize) -> T {
        assert!(seat < self.players(), "there is no such seat");
        values[seat]
    }
}

#[cold]
fn illegal(choice: Move, hand: Cards) -> Offence {
    let card = choice.card().expect("a pass is always legal");
    match hand.count(card) {
        0 => Offence::NotHeld(card),
        _ => Offence::DoesNotFit(card),
    }
}

/// Written out, since a derived one would print the hidden cards.
impl fmt::Debug for View<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("View")
            .field("turn", &self.turn())
            .field("seat", &self.seat())
            .field("hand", &self.hand())
            .field("top", &self.top())
            .field("colour", &self.colour())
            .field("pending_draw", &self.pending_draw())
            .field("pending_pause", &self.pending_pause())
            .finish_non_exhaustive()
    }
}
