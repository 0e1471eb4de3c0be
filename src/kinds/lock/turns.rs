//! Threads that take turns in a critical section. A round is one section, by any thread.

use crate::race::{Situation, THREADS};
use crate::signals::Latch;
use crate::trial::{
    Conditions, Control, Delayer, FAIRNESS, Failure, Fault, LONGEST_WAIT, Measurement, Meter,
    Reading, compute, fairness, launch_threads, watchdog,
};
use crossbeam::utils::CachePadded;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, Barrier};
use std::time::{Duration, Instant};

const OVERLAP: Fault =
    Fault("overlap: two threads were inside the lock at once, or one missed the other's write");
const TORN_READ: Fault =
    Fault("torn read: a reader was inside the lock with a writer, or missed its write");

/// A thread works this many times as long outside the lock as inside it.
const OUTSIDE_PER_INSIDE: u32 = 4;
/// Even with no `--work`, or a thread would take the lock again before another could see it free.
const LEAST_STEPS_INSIDE: u64 = 32;

/// One thread's way into the lock.
pub(crate) trait Door<L>: Send + 'static {
    fn lock() -> L;

    fn new(conditions: &Conditions, worker: usize) -> Self;

    /// Holds `lock` while it calls `section`, which hears whether it may write.
    fn enter<T>(&mut self, lock: &L, section: impl FnOnce(bool) -> T) -> T;
}

/// Relaxed, and changed by a load and a store: ordering and exclusion are the lock's job.
#[derive(Default)]
pub(super) struct Guarded {
    /// 0 unless a writer is inside.
    writer: AtomicUsize,
    writes: AtomicU64,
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
#[derive(Default)]
struct Share {
    turns: u64,
    writes: u64,
    /// The guarded count after its last turn.
    counted: u64,
    longest_wait: Option<Duration>,
}

/// How many times its work a round takes at least, if this share of the sections cannot overlap.
pub(crate) fn least_round(situation: &Situation, cores: f64, exclusive: f64) -> f64 {
    let inside = 1.0 / f64::from(OUTSIDE_PER_INSIDE);
    let each = (1.0 + inside) * situation.crowding(cores) / situation.get(&THREADS);
    each.max(inside * exclusive)
}

pub(crate) fn trial<L: Send + Sync + 'static, D: Door<L>>(
    conditions: &Conditions,
    interrupt: &Latch,
) -> Result<Measurement, Failure> {
    let team = |threads| {
        let table = Arc::new(Table {
            lock: CachePadded::new(D::lock()),
            guarded: CachePadded::default(),
            meeting: Barrier::new(threads),
            conditions: Conditions {
                rounds: conditions.rounds.div_ceil(threads as u64),
                ..conditions.clone()
            },
        });
        vec![table; threads]
    };
    let work = |worker, table: Arc<Table<L>>, control: &Control| table.run::<D>(worker, control);
    let seen = watchdog::run(conditions, interrupt, (team, launch_threads), work)?;
    let (readings, shares): (Vec<_>, Vec<Share>) = seen.into_iter().unzip();

    let writes = shares.iter().map(|share| share.writes).sum();
    if shares.iter().map(|share| share.counted).max() != Some(writes) {
        return Err(OVERLAP.into());
    }
    let turns = || shares.iter().map(|share| share.turns);
    let longest_wait = shares.iter().filter_map(|share| share.longest_wait).max();
    let mut measurement = Measurement::of(&readings);
    let trial = &mut measurement.trial;
    trial.rounds = turns().sum();
    let longest_wait = longest_wait.map(|wait| (&LONGEST_WAIT, wait.as_nanos() as f64));
    trial.metrics = vec![(&FAIRNESS, fairness(turns()))];
    trial.metrics.extend(longest_wait);
    Ok(measurement)
}

impl<L> Table<L> {
    fn run<D: Door<L>>(
        &self,
        worker: usize,
        control: &Control,
    ) -> Result<(Reading, Share), Failure> {
        let Self { conditions, .. } = self;
        let delay = conditions.delay.divided_by(OUTSIDE_PER_INSIDE);
        let mut inside = Delayer::new(delay, conditions.seed, conditions.threads + worker);
        let (mut door, mut share) = (D::new(conditions, worker), Share::default());
        let meet = || self.meeting.wait().is_leader();
        let mut meter = Meter::start(conditions, worker, control, meet);
        let mut is_last = false;
        while !is_last {
            meter.round();
            compute(LEAST_STEPS_INSIDE * u64::from(OUTSIDE_PER_INSIDE));
            is_last = meter.should_stop();
            let asked = conditions.records_latency.then(Instant::now);
            let (turn, wrote) = door.enter(&self.lock, |may_write| {
                share.longest_wait = share.longest_wait.max(asked.map(|asked| asked.elapsed()));
                let writer = may_write.then_some(worker + 1);
                (self.guarded.turn(writer, is_last, &mut inside), may_write)
            });
            let Some(count) = turn? else { break };
            share.counted = count;
            (share.turns, share.writes) = (share.turns + 1, share.writes + u64::from(wrote));
        }
        Ok((meter.read(), share))
    }
}

impl Guarded {
    /// A writer marks the value as its own and a reader finds it unmarked, and neither sees it change.
    /// Returns the count of writes after this turn, or None if the trial is over.
    #[inline]
    pub(super) fn turn(
        &self,
        writer: Option<usize>,
        is_last: bool,
        work: &mut Delayer,
    ) -> Result<Option<u64>, Failure> {
        if self.is_over.load(Relaxed) {
            return Ok(None);
        }
        let was_marked = self.writer.load(Relaxed) != 0;
        writer.inspect(|&mark| self.writer.store(mark, Relaxed));
        let writes = self.writes.load(Relaxed);
        compute(LEAST_STEPS_INSIDE);
        work.delay();
        if was_marked
            || self.writer.load(Relaxed) != writer.unwrap_or(0)
            || self.writes.load(Relaxed) != writes
        {
            return Err(writer.map_or(TORN_READ, |_| OVERLAP).in_round(writes + 1));
        }
        if writer.is_some() {
            self.writes.store(writes + 1, Relaxed);
            self.writer.store(0, Relaxed);
        }
        if is_last {
            self.is_over.store(true, Relaxed);
        }
        Ok(Some(writes + u64::from(writer.is_some())))
    }
}
