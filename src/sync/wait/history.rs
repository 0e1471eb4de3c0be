//! What a team that lasts learns about itself.

use super::census::Census;
use super::core_sleepers::{CoreSleepers, Duty};
use super::per_cpu::PerCpu;
use super::policy::Policy;
use super::tuner::Tuner;
use crate::sync::shim::{Hint, Machine, current_cpu};
use std::sync::atomic::Ordering::Relaxed;

pub(crate) struct History {
    pub(crate) policy: Policy,
    pub(super) tuner: Tuner,
    pub(super) cores: PerCpu<Core>,
}

/// All that concerns one core, which is mostly touched from there alone.
pub(super) struct Core {
    pub(super) census: Census,
    pub(super) sleepers: CoreSleepers,
    /// Of its waiters in timed rounds. Relaxed: it is only an estimate.
    time_awake: Hint,
}

impl History {
    pub(crate) fn new(round: u64, threads: usize, machine: Machine) -> Self {
        let policy = Policy::new(threads, machine);
        let core = || Core {
            census: Census::new(round, policy.threads_per_core),
            sleepers: CoreSleepers::new(),
            time_awake: Hint::new(0),
        };
        Self {
            policy,
            tuner: Tuner::new(threads, machine.is_rationed && !policy.fits()),
            cores: PerCpu::new(machine.cpus, core),
        }
    }

    /// Adds the caller to its core's census for `round`, and returns that core's CPU.
    #[inline]
    pub(crate) fn count_in(&self, round: u64) -> Option<usize> {
        let cpu = current_cpu()?;
        self.cores.of(cpu).census.arrive(round);
        Some(cpu)
    }

    /// For the thread that ends `round`.
    #[inline]
    pub(crate) fn time_round(&self, round: u64) {
        let take = |core: &Core| core.time_awake.swap(0, Relaxed);
        (self.tuner).round_ended(round, || self.cores.ending_with(0).map(take).sum());
    }

    pub(super) fn add_time_awake(&self, cpu: Option<usize>, time: u64) {
        let core = self.cores.of(cpu.unwrap_or(0));
        core.time_awake.fetch_add(time, Relaxed);
    }

    /// Wakes those asleep on a core's word, but for whom another holds the duty.
    pub(crate) fn wake_cores(&self) {
        // Our own core last, since whoever wakes there may preempt us.
        let cores = self.cores.ending_with(current_cpu().unwrap_or(0));
        cores
            .filter_map(|core| core.sleepers.claim_any())
            .for_each(Duty::wake);
    }
}
