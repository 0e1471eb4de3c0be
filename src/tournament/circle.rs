//! The order round a table, which is drawn afresh for each deal.

use crate::duo::{MAX_PLAYERS, Streams};

/// The entrants' indexes, written out twice so that each rotation is a slice.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Circle(pub(super) [usize; 2 * MAX_PLAYERS]);

impl Circle {
    pub(super) fn draw(entrants: usize, streams: Streams) -> Self {
        let mut dice = streams.seating();
        let mut order = [0; 2 * MAX_PLAYERS];
        for entrant in 1..entrants {
            order[entrant] = entrant;
            order.swap(entrant, dice.below(entrant + 1));
        }
        order.copy_within(..entrants, entrants);
        Self(order)
    }

    #[inline]
    pub(super) fn seat_of(&self, rotation: usize, entrant: usize) -> usize {
        let seat = self.0[rotation..].iter().position(|&it| it == entrant);
        seat.expect("it has a seat")
    }

    #[inline]
    pub(super) fn entrant(&self, rotation: usize, seat: usize) -> usize {
        self.0[rotation + seat]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashMap;

    #[test]
    fn every_seating_order_is_as_likely_as_any_other() {
        let mut counts = HashMap::<_, f64>::new();
        for number in 0..24_000 {
            let circle = Circle::draw(4, Streams::new(1, number));
            *counts.entry(circle).or_default() += 1.0;
        }
        let chi_square: f64 = counts.values().map(|n| (n - 1e3).powi(2) / 1e3).sum();
        assert_eq!(counts.len(), 24);
        assert!(chi_square < 49.7, "{chi_square} is beyond the 99.9% point");
    }
}
