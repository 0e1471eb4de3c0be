//! The real machine around a race: its cores, the busy threads, and the load of other processes.

use super::schedule::{Lap, Schedule, World};
use super::{Failure, LOAD, Plan, Progress, Results, Situation};
use crate::signals::{Clock, Latch};
use crate::sys::cgroup::Quota;
use crate::sys::{affinity, usage};
use crate::trial::Load;
use std::time::Duration;
use std::{io, mem};

/// The cores that a run has.
pub(crate) struct Allowance {
    pub(crate) cpus: Vec<usize>,
    pub(crate) quota: Option<Quota>,
}

impl Allowance {
    pub(crate) fn current() -> io::Result<Self> {
        Ok(Self {
            cpus: affinity::main_thread_cpus()?,
            quota: Quota::current(),
        })
    }

    pub(crate) fn cores(&self) -> usize {
        Quota::cores_within(self.quota.as_ref(), self.cpus.len())
    }

    /// The CPUs' time that has been idle or ours, and the periods in which the quota has run out.
    fn read(&self) -> (Option<Duration>, u64) {
        let ours = usage::process_cpu_time() + usage::children_cpu_time();
        let throttled = self.quota.as_ref().and_then(Quota::throttled_periods);
        (
            usage::idle_time(&self.cpus).map(|idle| idle + ours),
            throttled.unwrap_or(0),
        )
    }
}

/// Runs `plan` until it is done, the machine fails or `interrupt` is raised.
pub(crate) fn run(
    plan: &Plan,
    cores: &Allowance,
    interrupt: &Latch,
    progress: &dyn Fn(Progress),
) -> Results {
    let mut machine = Machine {
        cores,
        interrupt,
        cool_down: plan.cool_down,
        load: None,
        clock: Clock::start(),
        last: cores.read(),
        accounted: Some(0.0),
    };
    let pins = if plan.rules.pinned {
        &cores.cpus[..]
    } else {
        &[]
    };
    let world = &mut machine;
    let results = Schedule {
        plan,
        world,
        pins,
        interrupt,
        progress,
    }
    .run();
    Results {
        foreign_load: machine.foreign_load(),
        ..results
    }
}

struct Machine<'a> {
    cores: &'a Allowance,
    interrupt: &'a Latch,
    cool_down: Duration,
    load: Option<Load>,
    clock: Clock,
    last: (Option<Duration>, u64),
    /// The CPUs' seconds that were idle or ours, in the laps that count.
    accounted: Option<f64>,
}

impl World for Machine<'_> {
    fn enter(&mut self, situation: &Situation) -> Result<(), Failure> {
        let (was_busy, load) = (self.load.take().is_some(), situation.count(&LOAD));
        if was_busy && load == 0 {
            _ = self.interrupt.raised().recv_timeout(self.cool_down);
        }
        situation.delay().calibrate();
        let started = (load > 0).then(|| Load::start(load, &self.cores.cpus));
        self.load = (started.transpose())
            .map_err(|failure| Failure::Fatal(format!("{situation}: {failure}")))?;
        Ok(())
    }

    fn lap(&mut self) -> Option<Lap> {
        let (before, throttled) = mem::replace(&mut self.last, self.cores.read());
        let Some(time) = self.clock.lap() else {
            // The suspension may have come after the reading.
            self.last = self.cores.read();
            return None;
        };
        let add = |sum| Some(sum + self.last.0?.as_secs_f64() - before?.as_secs_f64());
        self.accounted = self.accounted.and_then(add);
        Some(Lap {
            time,
            throttled: self.last.1.saturating_sub(throttled),
        })
    }
}

impl Machine<'_> {
    /// The share of the CPUs' time that went to other processes.
    fn foreign_load(mut self) -> Option<f64> {
        self.lap();
        let elapsed = self.clock.elapsed().as_secs_f64();
        let share = 1.0 - self.accounted? / (elapsed * self.cores.cpus.len() as f64);
        // The kernel counts idle time in hundredths of a second, too coarse for a shorter run.
        (elapsed > 1.0).then_some(share.clamp(0.0, 1.0))
    }
}
