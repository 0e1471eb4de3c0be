//! What comes of a trial that passed its checks, whether it ran on threads or as a process.

use super::{Conditions, Failure, Metric, Values};
use crate::signals::Latch;
use crate::stats::Latencies;

/// Runs one trial on threads, unless the latch interrupts it.
pub(crate) type Runner = fn(&Conditions, &Latch) -> Result<Measurement, Failure>;

/// CPU time and switches are sums over all threads.
#[derive(Clone, Debug, Default)]
pub(crate) struct Trial {
    /// A whole program's run is one round.
    pub(crate) rounds: u64,
    pub(crate) ns: u64,
    pub(crate) cpu_ns: u64,
    pub(crate) switches: Option<u64>,
    /// Periods in which the cgroup ran out of quota.
    pub(crate) throttled: u64,
    /// It took too long and was killed, so its time is only a lower bound.
    pub(crate) stopped: bool,
    pub(crate) metrics: Values<Metric>,
}

pub(crate) struct Measurement {
    pub(crate) trial: Trial,
    /// If they were asked for.
    pub(crate) latencies: Option<Latencies>,
}

impl Trial {
    pub(crate) fn per_round(&self, total: u64) -> f64 {
        total as f64 / self.rounds as f64
    }
}
