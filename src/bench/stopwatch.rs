//! A run's time and the load of other processes on it, apart from any time spent suspended.

use crate::signals::was_suspended;
use crate::sys::usage;
use std::time::{Duration, Instant};

/// Adds up laps, and leaves out each one in which the process was suspended.
pub(crate) struct Stopwatch<'a> {
    cpus: &'a [usize],
    lap_start: Reading,
    elapsed: Duration,
    /// The part of the CPUs' time in the counted laps that was idle or ours.
    accounted: Option<Duration>,
}

struct Reading {
    at: Instant,
    accounted: Option<Duration>,
}

impl Reading {
    fn now(cpus: &[usize]) -> Self {
        let ours = usage::process_cpu_time() + usage::children_cpu_time();
        Self {
            accounted: usage::idle_time(cpus).map(|idle| idle + ours),
            at: Instant::now(),
        }
    }
}

impl<'a> Stopwatch<'a> {
    pub(crate) fn start(cpus: &'a [usize]) -> Self {
        Self {
            cpus,
            lap_start: Reading::now(cpus),
            elapsed: Duration::ZERO,
            accounted: Some(Duration::ZERO),
        }
    }

    /// Starts the lap again if the process has been suspended, and returns whether it has.
    pub(crate) fn restart_if_suspended(&mut self) -> bool {
        let suspended = was_suspended();
        if suspended {
            self.lap_start = Reading::now(self.cpus);
        }
        suspended
    }

    pub(crate) fn end_lap(&mut self) {
        // Read first, so that a suspension during the reading is noticed too.
        let end = Reading::now(self.cpus);
        if self.restart_if_suspended() {
            return;
        }
        self.elapsed += end.at - self.lap_start.at;
        let add = |sum| Some(sum + end.accounted?.saturating_sub(self.lap_start.accounted?));
        self.accounted = self.accounted.and_then(add);
        self.lap_start = end;
    }

    pub(crate) fn elapsed(&self) -> Duration {
        self.elapsed
    }

    /// The share of the CPUs' time that went to other processes.
    pub(crate) fn foreign_load(&self) -> Option<f64> {
        let total = self.elapsed * self.cpus.len() as u32;
        let foreign = total.saturating_sub(self.accounted?);
        // The kernel counts idle time in hundredths of a second, too coarse for a shorter run.
        (self.elapsed > Duration::from_secs(1)).then(|| foreign.div_duration_f64(total))
    }
}
