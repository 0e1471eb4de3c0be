//! The settings of one trial.

use super::{Delay, Parameter, Values, real_time, value_of};
use std::time::Duration;

/// How one trial is run.
#[derive(Clone, Debug)]
pub(crate) struct Conditions {
    pub(crate) threads: usize,
    /// Busy threads beside the team, which the caller runs.
    pub(crate) load: usize,
    pub(crate) seed: u64,
    /// The trial stops after this time or this many rounds, whichever comes first.
    pub(crate) time: Duration,
    pub(crate) rounds: u64,
    pub(crate) delay: Delay,
    /// Workers are pinned to these CPUs in turn, or not at all if there are none.
    pub(crate) pins: Vec<usize>,
    pub(crate) records_latency: bool,
    /// Where a workload finds its own parameters.
    pub(crate) parameters: Values<Parameter>,
    /// About how many operations it takes to set the trial up and to check it.
    pub(crate) chores: u64,
}

impl Conditions {
    /// Bare, unpinned rounds for `time`, beside `load` busy threads.
    pub(crate) fn new(threads: usize, load: usize, seed: u64, time: Duration) -> Self {
        Self {
            threads,
            load,
            seed,
            time,
            rounds: u64::MAX,
            delay: Delay::None,
            pins: Vec::new(),
            records_latency: false,
            parameters: Vec::new(),
            chores: 0,
        }
    }

    pub(crate) fn with_chores(&self, chores: u64) -> Self {
        Self {
            chores,
            ..self.clone()
        }
    }

    pub(crate) fn get(&self, parameter: &Parameter) -> f64 {
        value_of(&self.parameters, parameter).unwrap_or_else(|| parameter.usual[0])
    }

    /// How long the workers may take to start, and to stop, before they count as hung. The last few
    /// rounds may all fall on one core, and cost each thread on it a few time slices besides its work.
    pub(super) fn patience(&self) -> Duration {
        let work = match self.delay {
            Delay::Work { mean, .. } => mean,
            Delay::None | Delay::Chaos => Duration::ZERO,
        };
        let slices = real_time::time_slice().map_or(Duration::from_millis(50), |slice| 16 * slice);
        Duration::from_secs(3)
            + Duration::from_micros(20 * self.chores)
            + (slices + 32 * work) * (self.threads + self.load) as u32
    }
}
