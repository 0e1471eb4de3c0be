//! What a barrier that lasts learns about its team.

use crate::sync::shim::{Hint, Machine, current_cpu};
use crate::sync::wait::{Census, CoreSleepers, PerCpu, Policy, Tuner};
use std::sync::atomic::Ordering::Relaxed;

pub(super) struct History {
    pub(super) policy: Policy,
    pub(super) tuner: Tuner,
    pub(super) cores: PerCpu<Core>,
}

/// All that concerns one core, which is mostly touched from there alone.
pub(super) struct Core {
    pub(super) census: Census,
    pub(super) sleepers: CoreSleepers,
    /// Nanoseconds. Relaxed, and added to in two steps: it is only an estimate.
    spun: Hint,
}

impl History {
    /// A barrier that ends before this round allocates nothing for its cores.
    pub(super) const STARTS_AFTER: u64 = 8;

    pub(super) fn new(round: u64, threads: usize, machine: Machine) -> Self {
        let policy = Policy::new(threads, machine);
        let core = || Core {
            census: Census::new(round, policy.threads_per_core),
            sleepers: CoreSleepers::new(),
            spun: Hint::new(0),
        };
        Self {
            policy,
            tuner: Tuner::new(threads, machine),
            cores: PerCpu::new(machine.cpus, core),
        }
    }

    /// Adds the caller to its core's census for `round`, and returns that core.
    #[inline]
    pub(super) fn count_in(&self, cpu: Option<usize>, round: u64) -> Option<&Core> {
        let core = self.cores.of(cpu?);
        core.census.arrive(round);
        Some(core)
    }

    #[inline]
    pub(super) fn round_ended(&self, round: u64) {
        self.count_in(current_cpu(), round);
        let cores = || self.cores.ending_with(0);
        let spun = || cores().map(|core| core.spun.load(Relaxed)).sum();
        self.tuner.round_ended(round, spun);
    }

    #[inline]
    pub(super) fn add_spin(&self, cpu: Option<usize>, time: u64) {
        if time > 0 {
            let spun = &self.cores.of(cpu.unwrap_or(0)).spun;
            spun.store(spun.load(Relaxed) + time, Relaxed);
        }
    }
}
