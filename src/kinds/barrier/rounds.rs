//! The `barrier` workload: bare rounds, each of them checked.

use super::backend::Backend;
use super::faults::{EARLY_RELEASE, LAPPED, LEADERS};
use crate::race::{MAX_THREADS, Workload};
use crate::signals::Latch;
use crate::trial::{Conditions, Control, Ending, Failure, Measurement, Meter, Reading, watchdog};
use crossbeam::utils::CachePadded;
use std::num::Wrapping;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

pub(super) static WORKLOAD: Workload = Workload::new(
    "barrier",
    1..=MAX_THREADS,
    "that each round has one leader, and that nobody leaves early or sees stale data",
);

/// What the workers of one trial share.
struct Team {
    conditions: Conditions,
    ending: CachePadded<Ending>,
    /// The round that each worker has reached. Relaxed: ordering them is the barrier's job.
    reached: Vec<CachePadded<AtomicU64>>,
}

pub(super) fn trial<B: Backend>(
    conditions: &Conditions,
    interrupt: &Latch,
) -> Result<Measurement, Failure> {
    let team = Team {
        conditions: conditions.clone(),
        ending: CachePadded::default(),
        reached: (0..conditions.threads)
            .map(|_| CachePadded::default())
            .collect(),
    };
    let work = move |worker, barrier, control: &Control| team.run(worker, barrier, control);
    let results = watchdog::run(conditions, interrupt, (B::team, B::launch), work)?;
    let (readings, leads): (Vec<_>, Vec<_>) = results.into_iter().unzip();
    let measurement = Measurement::of(&readings);
    let expected = (1..=measurement.trial.rounds).map(mark);
    if leads.into_iter().sum::<Wrapping<u64>>() != expected.sum() {
        return Err(LEADERS.into());
    }
    Ok(measurement)
}

/// A round's leader adds this up. Unlike a count, the sum shows a leader too many in one round even
/// if another has none.
fn mark(round: u64) -> Wrapping<u64> {
    Wrapping(round) * Wrapping(round)
}

impl Team {
    /// Returns the reading, and the marks of the rounds that this worker led.
    fn run(
        &self,
        worker: usize,
        mut barrier: impl Backend,
        control: &Control,
    ) -> Result<(Reading, Wrapping<u64>), Failure> {
        let own = &self.reached[worker];
        let neighbours = &self.reached[(worker + 1) % self.reached.len()];
        let meet = || {
            barrier.wait();
            worker == 0
        };
        let mut meter = Meter::start(&self.conditions, worker, control, meet);
        let (mut round, mut leads) = (0, Wrapping(0));
        while self.ending.by(0, round).is_none() {
            round += 1;
            meter.round();
            if meter.should_stop() {
                self.ending.propose_stop(round);
            }
            own.store(round, Relaxed);
            leads += mark(round * u64::from(barrier.wait()));
            // The neighbour has arrived at this wait, and may be at the next but not beyond it.
            match neighbours.load(Relaxed).checked_sub(round) {
                Some(0 | 1) => {}
                Some(_) => return Err(LAPPED.in_round(round)),
                None => return Err(EARLY_RELEASE.in_round(round)),
            }
        }
        Ok((meter.read(), leads))
    }
}
