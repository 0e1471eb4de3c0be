//! What `machine` has measured, and what follows from it.

use super::{CPUS, FALSE_SHARING, Topology, WAKE};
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

    /// As long as one wake takes. A waiter then never loses more than twice what it would have with foresight.
    pub(crate) fn longest_spin(&self) -> Option<f64> {
        Some(self.wake("futex", 2, false)?.time() / 2.0)
    }

    /// Two threads that wait in this way save half of a job, and pay a round trip for it.
    pub(crate) fn least_job(&self, way: &str) -> Option<f64> {
        Some(2.0 * self.wake(way, 2, false)?.time())
    }

    /// The least distance that is enough, in bytes. None if even the least that was tried is.
    pub(crate) fn padding(&self) -> Option<&str> {
        let cells = self.cells(&FALSE_SHARING);
        let quickest = cells.clone().map(Cell::time).reduce(f64::min)?;
        let mut enough = (cells.enumerate()).filter(|(_, cell)| cell.time() <= PADDED * quickest);
        let (place, cell) = enough.next()?;
        (place > 0).then(|| cell.name())
    }
}
