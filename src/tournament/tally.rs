//! Counts the rounds and contests of one deal.

use super::schedule::Seating;
use super::totals::{PerEntrant, Totals};
use crate::duo::Outcome;

/// Each entrant's part of the deal so far. What needs no whole deal goes straight into the totals.
#[derive(Default)]
pub(super) struct Tally {
    wins: PerEntrant,
    points: PerEntrant,
}

impl Tally {
    #[inline(always)]
    pub(super) fn add_round(
        &mut self,
        seating: &Seating<'_>,
        rotation: usize,
        outcome: Outcome,
        totals: &mut Totals,
    ) {
        totals.rounds += 1;
        totals.turns += u64::from(outcome.turns);
        if let Some(seat) = outcome.winner {
            self.points[seating.circle.entrant(rotation, seat)] += u64::from(outcome.points);
        }
    }

    /// `winner` is a seat.
    #[inline(always)]
    pub(super) fn add_contest(
        &mut self,
        seating: &Seating<'_>,
        rotation: usize,
        winner: Option<usize>,
        totals: &mut Totals,
    ) {
        let Some(winner) = winner.map(|seat| seating.circle.entrant(rotation, seat)) else {
            totals.unfinished += 1;
            return;
        };
        self.wins[winner] += 1;
        let schedule = seating.schedule;
        if (schedule.loser.as_ref()).is_some_and(|name| name != schedule.entrants[winner].name()) {
            totals.examples.add_loss(seating.contest(rotation));
        }
    }

    #[inline(always)]
    pub(super) fn close(&self, seating: &Seating<'_>, totals: &mut Totals) {
        let seats = seating.schedule.entrants.len();
        totals.add_deal(&self.wins[..seats], &self.points[..seats]);
    }
}
