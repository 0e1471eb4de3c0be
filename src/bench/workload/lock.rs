//! The `lock` workload: a round is one critical section, by any thread.

use super::{Loops, Runner, Workload, fitting_and_outnumbering};
use crate::backend::LockBackend;
use crate::bench::MAX_THREADS;
use crate::bench::meter::{Measurement, Meter, Reading};
use crate::record::bench::Kind;
use crate::signals::Latch;
use crate::trial::{
    Conditions, Control, Delayer, Failure, Fault, compute, launch_threads, watchdog,
};
use crossbeam::utils::CachePadded;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, Barrier};
use std::time::{Duration, Instant};

/// A thread works this many times as long outside the lock as inside it.
pub(crate) const OUTSIDE_PER_INSIDE: u32 = 4;

/// Even with no `--work`, or a thread would take the lock again before another could see it free.
const LEAST_STEPS_INSIDE: u64 = 32;

pub(super) struct Turns;

impl Loops for Turns {
    const WORKLOAD: Workload = Workload {
        name: "lock",
        kind: Kind::Lock,
        threads: 1..=MAX_THREADS,
        default_threads: fitting_and_outnumbering,
    };

    fn on_lock<L: LockBackend>() -> Option<Runner> {
        Some(trial::<L>)
    }
}

/// Relaxed, and changed by a load and a store: ordering and exclusion are the lock's job.
#[derive(Default)]
struct Guarded {
    holder: AtomicUsize,
    turns: AtomicU64,
    /// The trial ends with one section, and any that come later do not count.
    is_over: AtomicBool,
}

struct Table<L> {
    lock: CachePadded<L>,
    guarded: CachePadded<Guarded>,
    meeting: Barrier,
    conditions: Conditions,
}

/// What one thread saw.
struct Share {
    reading: Reading,
    turns: u64,
    longest_wait: Option<Duration>,
    /// The guarded count after its last turn.
    counted: u64,
}

fn trial<L: LockBackend>(
    conditions: &Conditions,
    interrupt: &Latch,
) -> Result<Measurement, Failure> {
    let team = |threads| {
        let table = Arc::new(Table {
            lock: CachePadded::new(L::new()),
            guarded: CachePadded::default(),
            meeting: Barrier::new(threads),
            conditions: Conditions {
                rounds: conditions.rounds.div_ceil(threads as u64),
                ..conditions.clone()
            },
        });
        vec![table; threads]
    };
    let work = |worker, table: Arc<Table<L>>, control: &Control| table.run(worker, control);
    let shares = watchdog::run(conditions, interrupt, (team, launch_threads), work)?;
    let turns = || shares.iter().map(|share| share.turns);
    let rounds = turns().sum();
    if shares.iter().map(|share| share.counted).max() != Some(rounds) {
        return Err(Fault::Overlap.into());
    }
    let fewest = turns().min().unwrap_or(0);
    let fairness = (fewest * shares.len() as u64) as f64 / rounds as f64;
    let longest_wait = shares.iter().filter_map(|share| share.longest_wait).max();
    let mut measurement = Measurement::of(&Vec::from_iter(shares.into_iter().map(|it| it.reading)));
    (measurement.trial.rounds, measurement.trial.fairness) = (rounds, Some(fairness));
    measurement.longest_wait = longest_wait;
    Ok(measurement)
}

impl<L: LockBackend> Table<L> {
    fn run(&self, worker: usize, control: &Control) -> Result<Share, Failure> {
        let Self { conditions, .. } = self;
        let delay = conditions.delay.divided_by(OUTSIDE_PER_INSIDE);
        let mut inside = Delayer::new(delay, conditions.seed, conditions.threads + worker);
        let meet = || self.meeting.wait().is_leader();
        let mut meter = Meter::start(conditions, worker, control, meet);
        let (mut turns, mut counted, mut longest_wait, mut is_last) = (0, 0, None, false);
        while !is_last {
            meter.round();
            compute(LEAST_STEPS_INSIDE * u64::from(OUTSIDE_PER_INSIDE));
            is_last = meter.should_stop();
            let asked = conditions.records_latency.then(Instant::now);
            let turn = self.lock.with(|| {
                longest_wait = longest_wait.max(asked.map(|asked| asked.elapsed()));
                self.guarded.turn(worker, is_last, &mut inside)
            });
            let Some(count) = turn? else { break };
            (turns, counted) = (turns + 1, count);
        }
        Ok(Share {
            reading: meter.read(),
            turns,
            longest_wait,
            counted,
        })
    }
}

impl Guarded {
    /// Returns the count with this turn, or None if the trial is over.
    #[inline]
    fn turn(
        &self,
        worker: usize,
        is_last: bool,
        work: &mut Delayer,
    ) -> Result<Option<u64>, Failure> {
        if self.is_over.load(Relaxed) {
            return Ok(None);
        }
        self.holder.store(worker, Relaxed);
        let turn = self.turns.load(Relaxed) + 1;
        compute(LEAST_STEPS_INSIDE);
        work.delay();
        if self.holder.load(Relaxed) != worker {
            return Err(Fault::Overlap.in_round(turn));
        }
        self.turns.store(turn, Relaxed);
        if is_last {
            self.is_over.store(true, Relaxed);
        }
        Ok(Some(turn))
    }
}
