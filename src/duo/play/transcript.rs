//! Everything that happened in a round, hidden cards included.

use super::Error;
use crate::duo::cards::{Card, Cards};
use crate::duo::engine::{Event, Layout, Offence, Outcome};

#[derive(Clone)]
pub(crate) struct Transcript {
    pub(crate) seed: u64,
    /// The round's number in its game or tournament, from 1.
    pub(crate) round: u64,
    pub(crate) dealer: usize,
    /// The strategies, by seat.
    pub(crate) names: Vec<String>,
    pub(crate) hands: Vec<Cards>,
    pub(crate) top: Card,
    pub(crate) talon: Cards,
    /// After a misplay, the turns that led up to it.
    pub(crate) turns: Vec<Turn>,
    pub(crate) forfeits: Vec<Forfeit>,
    pub(crate) outcome: Result<Outcome, Error>,
}

#[derive(Clone)]
pub(crate) struct Turn {
    pub(crate) event: Event,
    pub(crate) drawn: Cards,
    /// The player's hand after the turn.
    pub(crate) hand: Cards,
    /// The talon after the turn.
    pub(crate) talon: Cards,
}

/// A fault that cost a seat the round, and did not end the run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Forfeit {
    pub(crate) seat: usize,
    /// The turns that had been taken.
    pub(crate) after: u32,
    pub(crate) offence: Offence,
}

impl Transcript {
    /// Those that came when so many turns had been taken.
    pub(crate) fn forfeits_after(&self, turns: u32) -> impl Iterator<Item = &Forfeit> {
        self.forfeits.iter().filter(move |it| it.after == turns)
    }
}

impl Turn {
    pub(crate) fn new(event: Event, drawn: Cards, after: &Layout) -> Self {
        Self {
            event,
            drawn,
            hand: after.hands[event.seat],
            talon: after.talon.cards(),
        }
    }
}
