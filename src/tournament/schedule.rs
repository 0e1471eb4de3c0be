//! Who sits where in each round of a table.
//!
//! A deal is played once for each entrant, with everybody moved on one seat, so that each holds
//! each hand once and moves first once. The order round the table is drawn afresh for each deal.

use super::totals::{PerEntrant, Totals};
use super::workers::Stall;
use crate::duo::{self, Deal, Entrant, MAX_PLAYERS, Setup, Tracker, Transcript};

#[derive(Clone)]
pub(crate) struct Schedule {
    /// 2 to 7 of them.
    pub(super) entrants: Vec<Entrant>,
    pub(super) seed: u64,
    pub(super) max_turns: u32,
}

impl Schedule {
    pub(super) fn seats(&self) -> u64 {
        self.entrants.len() as u64
    }

    pub(crate) fn has_own_strategy(&self) -> bool {
        self.entrants.iter().any(Entrant::is_own)
    }

    pub(crate) fn names(&self) -> Vec<&str> {
        self.entrants.iter().map(Entrant::name).collect()
    }

    /// Plays every rotation of deal `number`, from 0.
    pub(super) fn play_deal(
        &self,
        number: u64,
        totals: &mut Totals,
        tracker: Option<&Tracker>,
    ) -> Result<(), duo::Error> {
        let seats = self.entrants.len();
        let deal = Deal::new(self.seed, number, seats);
        let circle = Circle::draw(&self.entrants, &deal);
        let mut wins = PerEntrant::default();
        for rotation in 0..seats {
            let outcome = self.setup(&circle, number, rotation, tracker).play(&deal)?;
            totals.turns += u64::from(outcome.turns);
            match outcome.winner {
                Some(seat) => {
                    let winner = circle.order[rotation + seat];
                    wins[winner] += 1;
                    totals.points[winner] += u64::from(outcome.points);
                }
                None => totals.unfinished += 1,
            }
        }
        totals.add_deal(&wins[..seats]);
        Ok(())
    }

    /// Plays `round`, from 1, again.
    pub(crate) fn replay(&self, round: u64, tracker: Option<&Tracker>) -> Transcript {
        let (number, rotation) = self.deal_and_rotation(round);
        let deal = Deal::new(self.seed, number, self.entrants.len());
        let circle = Circle::draw(&self.entrants, &deal);
        let setup = self.setup(&circle, number, rotation, tracker);
        setup.transcribe(&deal)
    }

    /// Names the strategy that a stalled call belongs to.
    pub(super) fn blame(&self, stall: Stall) -> duo::Error {
        let (round, seat) = (stall.call.round, stall.call.seat);
        let (number, rotation) = self.deal_and_rotation(round);
        let deal = Deal::new(self.seed, number, self.entrants.len());
        let name = Circle::draw(&self.entrants, &deal).entrants[rotation + seat].name();
        duo::Error::misplay(name, seat, stall.offence(), self.seed, round)
    }

    pub(super) fn deal_and_rotation(&self, round: u64) -> (u64, usize) {
        (
            (round - 1) / self.seats(),
            ((round - 1) % self.seats()) as usize,
        )
    }

    fn setup<'a>(
        &self,
        circle: &'a Circle<'a>,
        deal: u64,
        rotation: usize,
        tracker: Option<&'a Tracker>,
    ) -> Setup<'a> {
        let players = &circle.entrants[rotation..][..self.entrants.len()];
        Setup {
            rotation,
            tracker,
            round: deal * self.seats() + rotation as u64 + 1,
            ..Setup::new(players, self.max_turns)
        }
    }
}

/// The order round the table, written out twice so that each rotation is a slice.
struct Circle<'a> {
    order: [usize; 2 * MAX_PLAYERS],
    entrants: [&'a Entrant; 2 * MAX_PLAYERS],
}

impl<'a> Circle<'a> {
    fn draw(entrants: &'a [Entrant], deal: &Deal) -> Self {
        let mut dice = deal.streams.seating();
        let mut order = [0; 2 * MAX_PLAYERS];
        for entrant in 1..entrants.len() {
            order[entrant] = entrant;
            order.swap(entrant, dice.below(entrant + 1));
        }
        order.copy_within(..entrants.len(), entrants.len());
        Self {
            order,
            entrants: order.map(|index| &entrants[index]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashMap;

    #[test]
    fn every_seating_order_is_as_likely_as_any_other() {
        let table = vec![Entrant::builtin("eager").unwrap(); 4];
        let mut counts = HashMap::<_, f64>::new();
        for number in 0..24_000 {
            let circle = Circle::draw(&table, &Deal::new(1, number, 4));
            *counts.entry(circle.order).or_default() += 1.0;
        }
        let chi_square: f64 = counts.values().map(|n| (n - 1e3).powi(2) / 1e3).sum();
        assert_eq!(counts.len(), 24);
        assert!(chi_square < 49.7, "{chi_square} is beyond the 99.9% point");
    }
}
