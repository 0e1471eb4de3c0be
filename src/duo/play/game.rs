//! A whole game: rounds until somebody has enough points.

use super::Setup;
use crate::duo::engine::{Deal, Outcome};

/// A game that nobody has won by then is unfinished, unless it is given another limit.
pub(crate) const MOST_ROUNDS: u64 = 200;

pub(crate) struct Game<'a> {
    /// The round to play next.
    pub(crate) next: Setup<'a>,
    seed: u64,
    first_deal: u64,
    rounds: u64,
    target: u32,
    max_rounds: u64,
}

impl<'a> Game<'a> {
    /// It starts with `first`, on that deal of `seed`. `max_rounds` ends it if nobody reaches `target`.
    pub(crate) fn new(
        first: Setup<'a>,
        (seed, first_deal): (u64, u64),
        target: u32,
        max_rounds: u64,
    ) -> Self {
        Self {
            next: first,
            seed,
            first_deal,
            rounds: 0,
            target,
            max_rounds,
        }
    }

    /// The cards of the next round, unless the game is over.
    pub(crate) fn deal(&self) -> Option<Deal> {
        let goes_on = self.winner().is_none() && self.rounds < self.max_rounds;
        let number = self.first_deal + self.rounds;
        goes_on.then(|| Deal::new(self.seed, number, self.next.players.len()))
    }

    /// Takes in how that round ended.
    pub(crate) fn score(&mut self, outcome: Outcome) {
        let next = &mut self.next;
        if let Some(seat) = outcome.winner {
            next.scores[seat] += outcome.points;
        }
        (self.rounds, next.round) = (self.rounds + 1, next.round + 1);
        next.dealer = (next.dealer + 1) % next.players.len();
    }

    pub(crate) fn rounds(&self) -> u64 {
        self.rounds
    }

    pub(crate) fn name(&self, seat: usize) -> &str {
        self.next.players[seat].name()
    }

    pub(crate) fn scores(&self) -> &[u32] {
        &self.next.scores.0[..self.next.players.len()]
    }

    pub(crate) fn winner(&self) -> Option<usize> {
        self.scores().iter().position(|&score| score >= self.target)
    }
}
