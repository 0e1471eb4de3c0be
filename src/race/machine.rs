//! The real machine around a race: its cores, the busy threads, and the load of other processes.

use super::schedule::{self, World};
use super::{Contender, Failure, LOAD, Plan, Results, Situation, Turn};
use crate::signals::{Clock, Latch};
use crate::sys::cgroup::Quota;
use crate::sys::{affinity, usage};
use crate::trial::{Load, Measurement};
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

    /// The CPUs' seconds that have been idle or ours.
    fn accounted(&self) -> Option<f64> {
        let ours = usage::process_cpu_time() + usage::Children::so_far().usage.cpu;
        Some((usage::idle_time(&self.cpus)? + ours).as_secs_f64())
    }

    /// The quota's periods so far, and those of them in which it ran out.
    pub(crate) fn periods(&self) -> [u64; 2] {
        let quota = self.quota.as_ref();
        quota.and_then(Quota::periods).unwrap_or_default()
    }
}

pub(crate) enum Progress<'a> {
    /// Before there is a plan: how long one run takes, and the least that all will.
    Guessed { one: Duration, all: Duration },
    /// A run that goes on, until its limit.
    Waiting {
        how: &'a str,
        elapsed: Duration,
        limit: Duration,
    },
    /// The least time that the trials will take.
    Planned(Duration),
    /// With the share of the run that is done.
    Ran(&'a Situation, f64),
}

/// Runs `plan` until it is done, the machine fails or `interrupt` is raised.
pub(crate) fn run(
    plan: &Plan,
    cores: &Allowance,
    interrupt: &Latch,
    progress: &dyn Fn(Progress),
) -> Results {
    progress(Progress::Planned(plan.time()));
    let mut machine = Machine {
        plan,
        cores,
        interrupt,
        progress,
        load: None,
        clock: Clock::start(),
        lap_start: cores.accounted(),
        accounted: Some(0.0),
    };
    let mut results = schedule::run(plan, &mut machine);
    machine.lap();
    // The kernel counts idle time in hundredths of a second, too coarse for a shorter run.
    let elapsed = machine.clock.elapsed().as_secs_f64();
    let foreign = |ours: f64| (1.0 - ours / elapsed / cores.cpus.len() as f64).clamp(0.0, 1.0);
    results.foreign_load = machine.accounted.filter(|_| elapsed > 1.0).map(foreign);
    results
}

struct Machine<'a> {
    plan: &'a Plan<'a>,
    cores: &'a Allowance,
    interrupt: &'a Latch,
    progress: &'a dyn Fn(Progress),
    load: Option<Load>,
    clock: Clock,
    /// The CPUs' seconds that were idle or ours: before this lap, and in the laps that count.
    lap_start: Option<f64>,
    accounted: Option<f64>,
}

impl World for Machine<'_> {
    fn enter(&mut self, situation: &Situation) -> Result<(), Failure> {
        let (was_busy, load) = (self.load.take().is_some(), situation.count(&LOAD));
        if was_busy && load == 0 {
            _ = self.interrupt.raised().recv_timeout(self.plan.cool_down);
        }
        situation.delay().calibrate();
        let started = (load > 0).then(|| Load::start(load, &self.cores.cpus));
        let fatal = |failure| Failure::Fatal(format!("{situation}: {failure}"));
        self.load = started.transpose().map_err(fatal)?;
        Ok(())
    }

    fn run(&mut self, contender: &dyn Contender, turn: &Turn) -> Result<Measurement, Failure> {
        let pins = Some(&self.cores.cpus[..]).filter(|_| self.plan.rules.pinned);
        let before = self.cores.periods()[1];
        let mut measurement = contender.run(turn, pins.unwrap_or_default(), self.interrupt)?;
        measurement.trial.throttled = self.cores.periods()[1].saturating_sub(before);
        Ok(measurement)
    }

    fn lap(&mut self) -> Option<Duration> {
        let start = mem::replace(&mut self.lap_start, self.cores.accounted());
        let (lap, add) = (self.clock.lap(), |sum| Some(sum + self.lap_start? - start?));
        match lap {
            Some(_) => self.accounted = self.accounted.and_then(add),
            // The suspension may have come after the reading.
            None => self.lap_start = self.cores.accounted(),
        }
        lap
    }

    fn advance(&self, situation: &Situation, done: f64) {
        (self.progress)(Progress::Ran(situation, done));
    }
}
