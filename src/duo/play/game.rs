//! A whole game: rounds until somebody has enough points.

use super::Setup;
use crate::duo::engine::{Deal, Outcome, PerSeat};

/// A game that nobody has won by then is unfinished, unless it is given another limit.
pub(crate) const MOST_ROUNDS: u64 = 200;

#[derive(Clone, Copy)]
pub(crate) struct Game {
    players: usize,
    seed: u64,
    first_deal: u64,
    target: u32,
    max_rounds: u64,
    rounds: u64,
    scores: PerSeat<u32>,
}

impl Game {
    /// It starts on that deal of `seed`. `max_rounds` ends it if nobody reaches `target`.
    pub(crate) fn new(
        players: usize,
        (seed, first_deal): (u64, u64),
        target: u32,
        max_rounds: u64,
    ) -> Self {
        Self {
            players,
            seed,
            first_deal,
            target,
            max_rounds,
            rounds: 0,
            scores: PerSeat::default(),
        }
    }

    /// The cards of the next round, unless the game is over.
    #[inline(always)]
    pub(crate) fn deal(&self) -> Option<Deal> {
        let goes_on = self.winner().is_none() && self.rounds < self.max_rounds;
        goes_on.then(|| Deal::new(self.seed, self.first_deal + self.rounds, self.players))
    }

    /// The next round of the game that began with `first`.
    #[inline(always)]
    pub(crate) fn next<'a>(&self, first: Setup<'a>) -> Setup<'a> {
        Setup {
            round: first.round + self.rounds,
            dealer: ((first.dealer as u64 + self.rounds) % self.players as u64) as usize,
            scores: self.scores,
            ..first
        }
    }

    /// Takes in how that round ended.
    pub(crate) fn score(&mut self, outcome: Outcome) {
        if let Some(seat) = outcome.winner {
            self.scores[seat] += outcome.points;
        }
        self.rounds += 1;
    }

    pub(crate) fn rounds(&self) -> u64 {
        self.rounds
    }

    pub(crate) fn scores(&self) -> &[u32] {
        &self.scores.0[..self.players]
    }

    pub(crate) fn winner(&self) -> Option<usize> {
        self.scores().iter().position(|&score| score >= self.target)
    }
}
