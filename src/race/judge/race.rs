//! The cells of one situation, and how any two of them compare.

use crate::race::{Cell, Kind, Role, Situation, WORK};
use crate::stats::{Mean, Ranking, Test};

#[derive(Clone)]
pub(crate) struct Race<'a> {
    pub(crate) situation: &'a Situation,
    pub(crate) cells: Vec<&'a Cell>,
    pub(crate) baseline: &'a Cell,
    pub(crate) test: Test,
}

/// One backend against another in one race, which is what all advice rests on.
#[derive(Clone, Copy)]
pub(crate) struct Matchup<'a> {
    pub(crate) race: &'a Race<'a>,
    pub(crate) ours: &'a Cell,
    pub(crate) theirs: &'a Cell,
    /// How many times as fast `ours` is.
    pub(crate) speed: Mean,
}

/// A winner is named in two fields: all but the floor, and those that could be advised.
const RANKED: &[Role] = &[Role::Candidate, Role::Ring];
const CANDIDATES: &[Role] = &[Role::Candidate];

fn field<'a>(cells: &[&'a Cell], roles: &[Role]) -> Vec<&'a Cell> {
    let has_role = |cell: &&Cell| roles.contains(&cell.backend.role);
    cells.iter().copied().filter(has_role).collect()
}

/// Whether more trials would settle nothing more.
pub(in crate::race) fn is_decided(cells: &[&Cell], test: Test) -> bool {
    [RANKED, CANDIDATES].into_iter().all(|roles| {
        let field = field(cells, roles);
        field.len() < 2
            || Ranking::of(field, Cell::times, test).is_some_and(|it| it.undecided.is_empty())
    })
}

impl<'a> Race<'a> {
    pub(crate) fn cell(&self, backend: &str) -> Option<&'a Cell> {
        self.cells.iter().copied().find(|it| it.name() == backend)
    }

    pub(crate) fn kind(&self) -> &'static Kind {
        self.situation.kind
    }

    pub(crate) fn ranked(&self) -> Vec<&'a Cell> {
        field(&self.cells, RANKED)
    }

    pub(crate) fn candidates(&self) -> Vec<&'a Cell> {
        field(&self.cells, CANDIDATES)
    }

    /// None if the field has too few backends or trials.
    pub(crate) fn rank(&self, field: Vec<&'a Cell>) -> Option<Ranking<&'a Cell>> {
        Ranking::of(field, Cell::times, self.test)
    }

    /// Against the baseline.
    pub(crate) fn speed(&self, cell: &Cell) -> f64 {
        self.baseline.time() / cell.time()
    }

    /// The 95% interval of a cell's time.
    pub(crate) fn interval(&self, cell: &Cell) -> Option<(f64, f64)> {
        let mean = self.test.alone().mean(cell.times().iter().copied());
        mean.map(|it| (it.low, it.high))
            .or(cell.summary.median.interval())
    }

    /// The share of a round that a primitive which cost nothing would save.
    pub(crate) fn overhead(&self, cell: &Cell, cores: f64) -> f64 {
        let least = self.situation.get(&WORK) * (self.kind().least_round)(self.situation, cores);
        (1.0 - least / cell.time()).max(0.0)
    }
}

impl<'a> Matchup<'a> {
    /// None if the two have too few trials to compare.
    pub(crate) fn new(race: &'a Race<'a>, ours: &'a Cell, theirs: &'a Cell) -> Option<Self> {
        let speed = race.test.speed(ours.times(), theirs.times())?;
        Some(Self {
            race,
            ours,
            theirs,
            speed,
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

    pub(crate) fn by_speed(&self, other: &Self) -> std::cmp::Ordering {
        self.speed.mean.total_cmp(&other.speed.mean)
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

    /// Whether the two are known to be equal, within the margin.
    pub(crate) fn is_tie(&self) -> bool {
        self.race.test.finds_equal(self.speed)
    }
}
