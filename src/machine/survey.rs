//! What `machine` has measured, and what follows from it.

use super::{AFTER_SLEEP, CPUS, FALSE_SHARING, SLEEP, Topology, WAKE};
use crate::grouping::sorted_by;
use crate::race::{Cell, LOAD, Results, Workload};
use crate::trial::unpaired;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;

/// A distance between counters is enough if no other is this much quicker.
const PADDED: f64 = 1.25;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Survey {
    #[serde(flatten, skip_deserializing)]
    pub(crate) results: Results,
    pub(crate) topology: Topology,
}

impl Survey {
    /// On a large machine, other work on the two CPUs behind the advice would vanish in the average of all.
    /// Two threads that spin there show it, in the CPU time that they did not get.
    pub(crate) fn new(results: Results, topology: Topology) -> Self {
        let mut survey = Self { results, topology };
        let trials = survey
            .wake("spin", 2, false)
            .into_iter()
            .flat_map(|it| &it.trials);
        let (got, wanted) =
            trials.fold((0, 0), |sums, it| (sums.0 + it.cpu_ns, sums.1 + 2 * it.ns));
        let taken = wanted.saturating_sub(got) as f64 / wanted.max(1) as f64;
        survey.results.foreign_load = survey.results.foreign_load.map(|all| all.max(taken));
        survey
    }

    pub(crate) fn cells<'a>(&'a self, of: &'a Workload) -> impl Iterator<Item = &'a Cell> + Clone {
        (self.results.cells.iter()).filter(|cell| cell.situation.workload == of.name)
    }

    /// The first such cell is on the CPUs that all ways were raced on.
    pub(crate) fn wake(&self, way: &str, cores: usize, is_busy: bool) -> Option<&Cell> {
        self.cells(&WAKE).find(|cell| {
            let [a, b] = unpaired(cell.situation.get(&CPUS));
            let place = (1 + usize::from(a != b), cell.situation.get(&LOAD) > 0.0);
            cell.name() == way && place == (cores, is_busy)
        })
    }

    /// A cache line's round trip between two idle CPUs, under both orders of the two.
    pub(crate) fn round_trips(&self) -> HashMap<[usize; 2], f64> {
        let spins = self.cells(&WAKE).filter(|cell| cell.name() == "spin");
        let idle = spins.filter(|cell| cell.situation.get(&LOAD) == 0.0);
        let both = idle.flat_map(|cell| {
            let [a, b] = unpaired(cell.situation.get(&CPUS));
            [[a, b], [b, a]].map(|pair| (pair, cell.time()))
        });
        both.filter(|([a, b], _)| a != b).collect()
    }

    /// After the shortest sleep. Half of `futex`'s round trip could be less, since two quick threads may never fall asleep.
    pub(crate) fn one_wake(&self) -> Option<f64> {
        let cells = sorted_by(self.cells(&AFTER_SLEEP), |it| it.situation.get(&SLEEP));
        Some(cells.first()?.time())
    }

    /// The least distance that is enough, in bytes. None unless a shorter one is slower.
    pub(crate) fn padding(&self) -> Option<&str> {
        let distance = |cell: &&Cell| cell.name().parse().unwrap_or(f64::INFINITY);
        let cells = sorted_by(self.cells(&FALSE_SHARING), distance);
        let quickest = cells.iter().map(|it| it.time()).reduce(f64::min)?;
        let place = cells.iter().position(|it| it.time() <= PADDED * quickest)?;
        (place > 0).then(|| cells[place].name())
    }
}
