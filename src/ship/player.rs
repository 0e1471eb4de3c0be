//! The player's loop, written once for every backend.
//!
//! Before wait `w` a player has played `w` rounds. It checks its hand, proposes to end at `w` if it
//! sails or must stop, and offers a card; so a game of R rounds takes R + 1 waits. Over an exchange
//! with a lag, players learn of the end `lag` waits late. They announce nothing until it is certain,
//! and at the end take back the rounds that they overran.

use super::Exchange;
use super::{Card, Game, Hand};
use crate::trial::{End, Ending};
use std::panic::{self, AssertUnwindSafe};

/// More waits than any exchange lags by, and a power of two.
const HISTORY: usize = 8;

/// What a player heeds and does besides the game.
pub(crate) trait Surroundings {
    fn should_stop(&self) -> bool;

    /// Called between waits, once for each round that is certain to be part of the game.
    fn passed(&mut self, round: u64, card: Card);

    /// Whether `passed` may take long, so that the neighbour should not be left waiting through it.
    fn lingers(&self) -> bool {
        false
    }
}

/// How one seat's game ended. It lasted `end.wait` rounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Finish {
    pub(crate) end: End,
    pub(super) hand: Hand,
}

impl Finish {
    /// A win counts even if somebody asked to stop at the same wait.
    pub(super) fn sails(&self) -> bool {
        self.hand.sails()
    }
}

/// A seat, which can play game after game.
pub(crate) struct Player<'a, E> {
    pub(crate) seat: usize,
    pub(crate) exchange: E,
    pub(crate) ending: &'a Ending,
}

impl<E: Exchange> Player<'_, E> {
    /// Plays to the agreed end. The `Ending` must not have seen this or a later game.
    ///
    /// If `surroundings` panics, the player stops the game in good order before it unwinds.
    pub(crate) fn play(&mut self, game: Game, surroundings: &mut impl Surroundings) -> Finish {
        self.play_hand(game, game.hand(self.seat), surroundings)
    }

    pub(super) fn play_hand(
        &mut self,
        game: Game,
        mut hand: Hand,
        surroundings: &mut impl Surroundings,
    ) -> Finish {
        let mut choices = game.choices(self.seat);
        // The hand before each recent wait, and the card that was offered from it.
        let mut history = [(hand, hand.0[0]); HISTORY];
        let mut panicked = None;
        let mut wait = 0;
        let finish = loop {
            let stop = panicked.is_some() || surroundings.should_stop();
            if stop || hand.sails() {
                self.ending.propose(game.number, End { wait, stop });
            }
            let place = choices.below(Hand::SIZE);
            history[wait as usize % HISTORY] = (hand, hand.0[place]);
            hand.0[place] = Card(self.exchange.pass(hand.0[place].0));

            if let Some(certain) = wait.checked_sub(self.exchange.lag()) {
                let (hand, card) = history[certain as usize % HISTORY];
                if let Some(end) = self.ending.by(game.number, certain) {
                    break Finish { end, hand };
                }
                if surroundings.lingers() {
                    self.exchange.flush();
                }
                if panicked.is_none() {
                    let announce = AssertUnwindSafe(|| surroundings.passed(certain + 1, card));
                    panicked = panic::catch_unwind(announce).err();
                }
            }
            wait += 1;
        };
        panicked.map_or(finish, |payload| panic::resume_unwind(payload))
    }
}
