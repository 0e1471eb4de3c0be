//! One backend against another in one race, which is what all advice rests on.

use super::results::Race;
use crate::record::bench::Cell;
use crate::stats::Mean;

#[derive(Clone, Copy)]
pub(crate) struct Matchup<'a> {
    pub(crate) race: &'a Race<'a>,
    pub(crate) ours: &'a Cell,
    pub(crate) theirs: &'a Cell,
    /// How many times as fast `ours` is.
    pub(crate) speed: Mean,
}

impl<'a> Matchup<'a> {
    /// None if the two have too few trials to compare.
    pub(crate) fn new(race: &'a Race<'a>, ours: &'a Cell, theirs: &'a Cell) -> Option<Self> {
        Some(Self {
            race,
            ours,
            theirs,
            speed: race.compare(ours, theirs)?,
        })
    }

    /// In each of the races where the two can be compared.
    pub(crate) fn across(
        races: &[&'a Race<'a>],
        ours: &str,
        theirs: &str,
    ) -> impl Iterator<Item = Self> {
        (races.iter()).filter_map(move |race| Self::new(race, race.cell(ours)?, race.cell(theirs)?))
    }

    pub(crate) fn gains(&self) -> bool {
        self.speed.low > 1.0
    }

    pub(crate) fn loses(&self) -> bool {
        self.speed.high < 1.0
    }

    pub(crate) fn is_clear(&self) -> bool {
        self.gains() || self.loses()
    }
}
