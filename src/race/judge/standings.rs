//! A run's cells, arranged for comparing them.

use super::Race;
use crate::grouping::{grouped_by, sorted_by};
use crate::host::Run;
use crate::race::{Cell, Results, WORK};
use crate::stats::Test;

pub(crate) struct Standings<'a> {
    pub(crate) results: &'a Results,
    pub(crate) run: &'a Run,
    pub(crate) races: Vec<Race<'a>>,
}

/// Races that differ only in their work, with the least work first. There are at least two.
pub(crate) type Sweep<'a> = Vec<&'a Race<'a>>;

impl<'a> Standings<'a> {
    pub(crate) fn new(results: &'a Results, run: &'a Run) -> Self {
        let situations = results.situations();
        let test = Test::of_run(situations.iter().map(Vec::len), results.margin);
        let race = |cells: Vec<&'a Cell>| {
            let situation = &cells[0].situation;
            let usual = situation.kind.baselines.iter().copied();
            let mut wanted = results.baseline.as_deref().into_iter().chain(usual);
            let named = wanted.find_map(|name| cells.iter().find(|cell| cell.name() == name));
            Race {
                situation,
                baseline: named.unwrap_or(&cells[0]),
                cells,
                test,
            }
        };
        let races = situations.into_iter().map(race).collect();
        Self {
            results,
            run,
            races,
        }
    }

    /// The races of each kind of primitive apart, since each has its own contenders.
    pub(crate) fn by_kind(&self) -> Vec<Self> {
        let part = |races: Vec<&Race<'a>>| Self {
            races: races.into_iter().cloned().collect(),
            ..*self
        };
        let kinds = grouped_by(&self.races, Race::kind);
        kinds.into_iter().map(part).collect()
    }

    pub(crate) fn sweeps(&self) -> Vec<Sweep<'_>> {
        let mut groups = self.by_work();
        groups.retain(|group| group.len() > 1);
        groups
    }

    /// Whether the run is about speed against work, and does not merely probe it in one situation.
    pub(crate) fn is_all_sweeps(&self) -> bool {
        !self.races.is_empty() && self.by_work().iter().all(|group| group.len() > 1)
    }

    /// The races that the run is about, which are all but its probes.
    pub(crate) fn main_races(&self) -> Vec<&Race<'_>> {
        let most = if self.is_all_sweeps() { usize::MAX } else { 1 };
        let groups = self.by_work().into_iter();
        Vec::from_iter(groups.flat_map(|group| group.into_iter().take(most)))
    }

    fn by_work(&self) -> Vec<Vec<&Race<'_>>> {
        // At a set rate the times are latencies, of which work is no share.
        let place = |race: &Race| match race.situation.is_paced() {
            true => race.situation.clone(),
            false => race.situation.without(&WORK),
        };
        let groups = grouped_by(&self.races, place);
        let rising = |group| sorted_by(group, |race: &&Race| race.situation.get(&WORK));
        groups.into_iter().map(rising).collect()
    }
}
