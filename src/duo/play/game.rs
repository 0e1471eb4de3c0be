//! A whole game: rounds until somebody has enough points.

use super::{Setup, Transcript};
use crate::duo::engine::Deal;

pub(crate) struct Game<'a> {
    next: Setup<'a>,
    seed: u64,
    target: u32,
    max_rounds: u64,
}

impl<'a> Game<'a> {
    /// A game that starts with `first`. `max_rounds` ends it if nobody reaches `target`.
    pub(crate) fn new(first: Setup<'a>, seed: u64, target: u32, max_rounds: u64) -> Self {
        Self {
            next: first,
            seed,
            target,
            max_rounds,
        }
    }

    /// Plays the next round, unless the game is over.
    pub(crate) fn play_round(&mut self) -> Option<Transcript> {
        if self.winner().is_some() || self.rounds() == self.max_rounds {
            return None;
        }
        let deal = Deal::new(self.seed, self.rounds(), self.next.players.len());
        let next = &mut self.next;
        let transcript = next.transcribe(&deal);
        if let Ok(outcome) = &transcript.outcome
            && let Some(seat) = outcome.winner
        {
            next.scores[seat] += outcome.points;
        }
        next.round += 1;
        next.dealer = (next.dealer + 1) % next.players.len();
        Some(transcript)
    }

    pub(crate) fn rounds(&self) -> u64 {
        self.next.round - 1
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
