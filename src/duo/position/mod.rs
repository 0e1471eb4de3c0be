//! A round with every card known, for testing a strategy and for searching.

mod builder;

pub use builder::{Impossible, PositionBuilder};

use super::cards::{Card, Cards};
use super::engine::{
    Dice, Event, Fault, Layout, Move, Offence, Outcome, PerSeat, Players, Round, State, Talon, View,
};
use super::strategy::Strategy;
use crate::sys::cpu::{self, Bits, Job};
use std::fmt;

/// A round at somebody's decision, with every hand known and the talon in some order.
///
/// ```
/// use croupier::duo::{Builtin, Dice, Position, Strategy};
///
/// let hands = ["red-1 blue-joker green-7".parse()?, "blue-2 blue-3".parse()?];
/// let position = Position::builder("red-5".parse()?, hands).build()?;
/// let choice = Builtin::Tactician.choose(&position.view(), &mut Dice::seeded(1));
/// assert_eq!(choice, "red-1".parse()?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Position {
    state: State,
    layout: Layout,
}

impl Position {
    /// Starts from a round's first turn, with these hands by seat and seat 0 to move. Every other card
    /// is in the talon.
    pub fn builder(top: Card, hands: impl IntoIterator<Item = Cards>) -> PositionBuilder {
        PositionBuilder::new(top, hands.into_iter().collect())
    }

    /// What the player to move sees.
    pub fn view(&self) -> View<'_> {
        View::new(self.state, &self.layout)
    }

    /// Makes the move `first`, and has `strategy` finish the round in every seat.
    ///
    /// The talon's order belongs to the position, so each move that is tried meets the same cards.
    ///
    /// # Errors
    ///
    /// If `first`, or a move of `strategy`, is illegal.
    pub fn play_out(
        &self,
        first: Move,
        strategy: &mut impl Strategy,
        dice: &mut Dice,
    ) -> Result<Outcome, Offence> {
        let playout = Playout {
            first: Some(first),
            strategy,
            dice,
        };
        cpu::dispatch((self, playout)).map_err(|fault| fault.offence)
    }
}

impl View<'_> {
    /// One way that the round could lie: the cards that you cannot see, dealt out at random.
    ///
    /// ```
    /// use croupier::duo::{Builtin, Dice, Move, View};
    ///
    /// /// In how many of 100 guesses does this move win, if all then play as `tactician`?
    /// fn wins(view: &View, first: Move, dice: &mut Dice) -> usize {
    ///     let mut outcome = || view.guess(dice).play_out(first, &mut Builtin::Tactician, dice);
    ///     (0..100).filter(|_| outcome().unwrap().winner == Some(view.seat())).count()
    /// }
    /// ```
    pub fn guess(&self, dice: &mut Dice) -> Position {
        let mut talon = Talon::of(self.unseen(), Dice::new(dice.roll()));
        let mut hands = PerSeat::default();
        for seat in 0..self.players() {
            let dealt = (0..self.hand_size(seat)).filter_map(|_| talon.draw());
            hands[seat] = match seat == self.seat() {
                true => self.hand(),
                false => dealt.collect(),
            };
        }
        Position {
            state: self.state(),
            layout: self.imagine(hands, talon),
        }
    }
}

impl fmt::Debug for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Position")
            .field("hands", &&self.layout.hands.0[..self.layout.players])
            .field("view", &self.view())
            .finish_non_exhaustive()
    }
}

struct Playout<'a, S> {
    first: Option<Move>,
    strategy: &'a mut S,
    dice: &'a mut Dice,
}

impl<S: Strategy> Job for (&Position, Playout<'_, S>) {
    type Output = Result<Outcome, Fault>;

    #[inline(always)]
    fn run(self, bits: impl Bits) -> Self::Output {
        let (position, mut playout) = self;
        let (state, layout) = (position.state, &mut position.layout.clone());
        Round { state, layout }.play_out(&mut playout, bits)
    }
}

impl<S: Strategy> Players for Playout<'_, S> {
    #[inline(always)]
    fn choose(&mut self, view: View<'_>, _: impl Bits) -> Result<Move, Fault> {
        let first = self.first.take();
        Ok(first.unwrap_or_else(|| self.strategy.choose(&view, self.dice)))
    }

    #[inline(always)]
    fn observe(&mut self, event: Event, _: Cards, _: &Layout) -> Result<(), Fault> {
        self.strategy.observe(&event);
        Ok(())
    }
}
