//! Who plays a round, and under what terms.

use super::seats::Opening;
use super::{BuiltinSeats, Entrant, Tracker};
use crate::duo::engine::{Deal, PerSeat};

/// Everything that decides a round, but for the cards.
#[derive(Clone, Copy, Default)]
pub(crate) struct Setup<'a> {
    /// 2 to 7 of them, by seat.
    pub(crate) players: &'a [&'a Entrant],
    pub(crate) max_turns: u32,
    /// Which replay of the deal this is. It changes the strategies' dice, and not the cards.
    pub(crate) rotation: usize,
    /// What the round is called in a transcript or an error.
    pub(crate) round: u64,
    pub(crate) dealer: usize,
    pub(crate) scores: PerSeat<u32>,
    /// Is told of every call into a user's strategy.
    pub(crate) tracker: Option<&'a Tracker>,
    /// Which of the run's threads plays it.
    pub(crate) worker: usize,
    /// Whether a fault costs its seat the round, and is no error.
    pub(crate) may_forfeit: bool,
    /// These seats forfeit without being asked.
    pub(crate) retired: PerSeat<bool>,
}

impl<'a> Setup<'a> {
    /// A first round, which seat 0 deals.
    pub(crate) fn new(players: &'a [&'a Entrant], max_turns: u32) -> Self {
        Self {
            players,
            max_turns,
            round: 1,
            ..Self::default()
        }
    }

    #[inline(always)]
    pub(crate) fn builtins(&self, deal: &Deal) -> BuiltinSeats {
        let builtins = self.players.iter().map(|it| it.as_builtin());
        BuiltinSeats::new(builtins, deal.streams, self.rotation)
    }

    #[inline(always)]
    pub(crate) fn opening<'b>(&'b self, deal: &'b Deal) -> Opening<'b> {
        Opening {
            deal,
            dealer: self.dealer,
            max_turns: self.max_turns,
            scores: &self.scores,
        }
    }
}
