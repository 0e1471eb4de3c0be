//! Whoever sits in a seat and is not inlined into the engine: a linked strategy, a bot or a person.

use super::seats::{BuiltinSeats, Opening};
use super::{Entry, Tracker};
use crate::duo::cards::{Card, Cards};
use crate::duo::engine::{Dice, Event, Fault, Move, Offence, Outcome, PerSeat, View};
use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// One seat's player in one round.
///
/// It hears of the turns in batches, so a strategy that does not listen costs one call a decision.
pub(crate) trait Player {
    /// `news` are the turns since it last heard.
    fn choose(
        &mut self,
        news: &[Event],
        view: &View<'_>,
        dice: &mut Dice,
        marker: Marker<'_>,
    ) -> Result<Move, Box<Offence>>;

    fn observe(&mut self, news: &[Event], marker: Marker<'_>);
}

/// Supplies an entrant's players.
pub(crate) trait Agent: Send + Sync {
    fn player(&self, place: &Place<'_>) -> Box<dyn Player>;

    /// Plays a whole round against built-in strategies, if it has a faster way than through `player`.
    fn play_inlined(&self, _: Inlined<'_>) -> Option<Result<Outcome, Fault>> {
        None
    }

    /// Its table has been played to the end.
    fn leave_table(&self) {}

    /// The run is ending, so its players should give up whatever they are waiting for.
    fn stop(&self) {}
}

/// A round in which one agent has every seat that is not built in.
pub(crate) struct Inlined<'a> {
    pub(super) opening: Opening<'a>,
    pub(super) builtins: BuiltinSeats,
    pub(super) is_own: PerSeat<bool>,
    pub(super) tracker: Option<&'a Tracker>,
}

/// Where a player sits. It must learn neither the seed nor the deal's number.
pub(crate) struct Place<'a> {
    pub(crate) seed: u64,
    pub(crate) deal: u64,
    pub(crate) round: u64,
    pub(crate) rotation: usize,
    /// Which of the run's threads plays the round.
    pub(crate) worker: usize,
    /// The entrants' names, by seat.
    pub(crate) names: &'a dyn Fn() -> Vec<&'a str>,
    pub(crate) seat: usize,
    pub(crate) hand: Cards,
    pub(crate) top: Card,
}

/// Tells a tracker, if there is one, which of a seat's code is running.
#[derive(Clone, Copy)]
pub(crate) struct Marker<'a> {
    pub(super) tracker: Option<&'a Tracker>,
    pub(super) seat: usize,
}

impl Marker<'_> {
    #[inline(always)]
    pub(super) fn enter(self, entry: Entry) {
        if let Some(tracker) = self.tracker {
            tracker.enter(self.seat, entry);
        }
    }

    #[inline(always)]
    pub(super) fn enter_seat(&mut self, seat: usize, entry: Entry) {
        self.seat = seat;
        self.enter(entry);
    }

    #[inline(always)]
    pub(super) fn leave(self) {
        if let Some(tracker) = self.tracker {
            tracker.leave();
        }
    }
}

/// Calls a player's code, and makes an offence of its panic.
#[inline(always)]
pub(super) fn guarded<T>(
    marker: Marker<'_>,
    call: impl FnOnce() -> Result<T, Box<Offence>>,
) -> Result<T, Box<Offence>> {
    // A player that was left half-updated is never asked again.
    let returned = catch_unwind(AssertUnwindSafe(call));
    marker.leave();
    returned.unwrap_or_else(|payload| Err(panicked(&*payload)))
}

#[cold]
fn panicked(payload: &(dyn Any + Send)) -> Box<Offence> {
    let message = (payload.downcast_ref::<&str>().copied())
        .or_else(|| payload.downcast_ref::<String>().map(String::as_str))
        .unwrap_or("no message");
    Box::new(Offence::Panicked(message.to_owned()))
}
