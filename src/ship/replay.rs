//! The game on one thread, against which every threaded game is checked.

use super::{Card, Finish, Game, Hand};
use crate::random::Stream;

pub(super) struct Replay {
    pub(super) hands: Vec<Hand>,
    pub(super) rounds: u64,
    choices: Vec<Stream>,
}

impl Replay {
    pub(super) fn deal(game: Game, players: usize) -> Self {
        let (hands, choices) = (0..players)
            .map(|s| (game.hand(s), game.choices(s)))
            .unzip();
        Self {
            hands,
            rounds: 0,
            choices,
        }
    }

    pub(super) fn is_won(&self) -> bool {
        self.hands.iter().any(Hand::sails)
    }

    /// Plays one round, and shows `passed` each seat's card.
    pub(super) fn round(&mut self, mut passed: impl FnMut(usize, Card)) {
        let first_place = self.choices[0].below(Hand::SIZE);
        let mut moving = self.hands[0].0[first_place];
        passed(0, moving);
        for seat in 1..self.hands.len() {
            let place = self.choices[seat].below(Hand::SIZE);
            std::mem::swap(&mut moving, &mut self.hands[seat].0[place]);
            passed(seat, moving);
        }
        self.hands[0].0[first_place] = moving;
        self.rounds += 1;
    }
}

/// A threaded game that went otherwise than its replay.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error(
    "seat {seat} ended game {game} in round {round} with a result that the replay does not have"
)]
pub(crate) struct Mismatch {
    game: u64,
    seat: usize,
    pub(crate) round: u64,
}

/// Checks every seat's finish. A game that was stopped is checked by its hands at that round.
pub(crate) fn check(game: Game, finishes: &[Finish]) -> Result<(), Mismatch> {
    let mut replay = Replay::deal(game, finishes.len());
    let claimed = finishes[0].end;
    while !replay.is_won() && replay.rounds < claimed.wait {
        replay.round(|_, _| {});
    }
    let may_end = replay.is_won() || claimed.stop;
    let wrong = |(finish, &hand): (&Finish, &Hand)| {
        !may_end || claimed.wait != replay.rounds || *finish != Finish { end: claimed, hand }
    };
    match finishes.iter().zip(&replay.hands).position(wrong) {
        Some(seat) => Err(Mismatch {
            game: game.number,
            seat,
            round: finishes[seat].end.wait,
        }),
        None => Ok(()),
    }
}
