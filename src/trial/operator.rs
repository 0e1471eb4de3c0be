//! Threads that each operate on one shared structure, as fast as they can.

use super::watchdog::{self, Control};
use super::{Conditions, Delay, FAIRNESS, Failure, Measurement, Meter, Metric, Reading, Unit};
use super::{fairness, jolted, launch_threads};
use crate::signals::Latch;
use crate::sys::memory::Growth;
use std::sync::Barrier;
use std::thread;

/// After so many refusals in a row, the thread that could end them probably has no core.
const REFUSALS_BEFORE_YIELD: u32 = 256;

pub(crate) static PEAK_MEMORY: Metric = Metric {
    field: "peak_bytes",
    heading: "memory",
    legend: "Memory is the most that the process was seen to grow in a trial, the harness's share included.",
    unit: Unit::Bytes,
    is_untimed: true,
};

/// One thread's handle on a structure, with what it takes to choose operations and to check them.
pub(crate) trait Operator: Send + Sized + 'static {
    /// Makes a structure that is ready to be timed, and an operator for each thread.
    fn team(conditions: &Conditions) -> Result<Vec<Self>, Failure>;

    /// Does one operation. Returns false if it was refused, as a pop is by an empty queue.
    fn operate<W: Watch>(&mut self, watch: &W) -> bool;

    /// Does a few operations with nothing between them, where that costs less than one by one. Returns how
    /// many were not refused.
    #[inline(always)]
    fn burst(&mut self) -> u64 {
        self.operate(&Unwatched).into()
    }

    /// Once all have stopped, with how many operations of each were not refused.
    fn check(team: Vec<Self>, done: &[u64]) -> Result<(), Failure>;

    /// About how many operations `team` and `check` take.
    fn chores(_: &Conditions) -> u64 {
        0
    }

    /// Straight after a refusal: whether it cannot have been true.
    fn was_refused_falsely(&mut self) -> bool {
        false
    }

    /// How many rounds it has finished in so many operations.
    fn rounds(&self, done: u64) -> u64 {
        done
    }

    /// Fairness compares only those with the same part.
    fn part(&self) -> u8 {
        0
    }
}

/// Stands around each call into the structure.
pub(crate) trait Watch {
    /// Whether it keeps memory in bounds itself, so that every operation may reach the structure.
    const LIMITS_MEMORY: bool;

    /// Hands `method`, a function pointer, to `call`.
    fn around<F, T>(&self, method: F, call: impl FnOnce(F) -> T) -> T;
}

/// Compiles to a direct call.
pub(crate) struct Unwatched;

impl Watch for Unwatched {
    const LIMITS_MEMORY: bool = false;

    #[inline(always)]
    fn around<F, T>(&self, method: F, call: impl FnOnce(F) -> T) -> T {
        call(method)
    }
}

pub(crate) fn trial<O: Operator>(
    conditions: &Conditions,
    interrupt: &Latch,
) -> Result<Measurement, Failure> {
    run(conditions, interrupt, O::check)
}

/// For the floor, whose backend keeps nothing that could be checked.
pub(crate) fn unchecked<O: Operator>(
    conditions: &Conditions,
    interrupt: &Latch,
) -> Result<Measurement, Failure> {
    run::<O>(conditions, interrupt, |_, _| Ok(()))
}

/// What one thread has done.
struct Share {
    part: u8,
    done: u64,
    rounds: u64,
}

fn run<O: Operator>(
    conditions: &Conditions,
    interrupt: &Latch,
    check: fn(Vec<O>, &[u64]) -> Result<(), Failure>,
) -> Result<Measurement, Failure> {
    let watched = conditions.with_chores(O::chores(conditions));
    let conditions = conditions.clone();
    watchdog::run_alone(&watched, interrupt, move |control| {
        let peak = conditions.records_latency.then(Growth::watch).flatten();
        let meeting = Barrier::new(conditions.threads);
        let work = |worker, mut operator: O| {
            let mut meter =
                Meter::start(&conditions, worker, control, || meeting.wait().is_leader());
            let limit = conditions.rounds.div_ceil(conditions.threads as u64);
            let metered = |operator: &mut O| {
                operator
                    .operate(&Unwatched)
                    .then(|| meter.round())
                    .map_or(0, |()| 1)
            };
            let done = match (conditions.delay, conditions.records_latency) {
                (Delay::None, false) => repeat(&mut operator, control, limit, O::burst),
                _ => jolted(&conditions, worker, || {
                    repeat(&mut operator, control, limit, metered)
                })?,
            };
            Ok((meter.read(), (operator, done)))
        };
        let seen = control.run_team(&conditions, O::team(&conditions)?, launch_threads, work)?;
        let peak = peak.and_then(|it| it.bytes());

        let (readings, (team, done)): (Vec<_>, (Vec<O>, Vec<u64>)) = seen.into_iter().unzip();
        let share = |(operator, &done): (&O, _)| Share {
            part: operator.part(),
            done,
            rounds: operator.rounds(done),
        };
        let shares = Vec::from_iter(team.iter().zip(&done).map(share));
        check(team, &done)?;
        Ok(measurement(&readings, &shares, peak))
    })
}

/// The first thread to reach its `limit` stops all. Returns how many operations were not refused.
#[inline(never)]
fn repeat<O>(
    operator: &mut O,
    control: &Control,
    limit: u64,
    mut step: impl FnMut(&mut O) -> u64,
) -> u64 {
    let (mut done, mut refusals) = (0, 0);
    loop {
        match step(operator) {
            0 if refusals < REFUSALS_BEFORE_YIELD => refusals += 1,
            0 => thread::yield_now(),
            more => (done, refusals) = (done + more, 0),
        }
        if done >= limit || control.is_over() {
            control.end();
            return done;
        }
    }
}

fn measurement(readings: &[Reading], shares: &[Share], peak: Option<u64>) -> Measurement {
    let fairness = |own: &[Share]| fairness(own.iter().map(|it| it.done));
    let parts = shares.chunk_by(|a, b| a.part == b.part);
    let mut measurement = Measurement::of(readings);
    let trial = &mut measurement.trial;
    // A very short trial may end in its first round.
    trial.rounds = shares.iter().map(|it| it.rounds).sum::<u64>().max(1);
    trial.metrics = vec![(&FAIRNESS, parts.map(fairness).fold(1.0, f64::min))];
    trial
        .metrics
        .extend(peak.map(|bytes| (&PEAK_MEMORY, bytes as f64)));
    measurement
}
