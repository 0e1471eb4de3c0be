//! The `fork-join` workload: in each round one job runs on every thread, and the caller sees it finish.

use super::backend::ForkJoinBackend;
use super::pool_threads::{PoolThreads, with_pool};
use crate::race::{MAX_THREADS, Workload};
use crate::signals::Latch;
use crate::sys::limits::CannotStartThread;
use crate::trial::{Conditions, Control, Delay, Delayer, Failure, Fault, Measurement};
use crossbeam::utils::CachePadded;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

pub(super) static WORKLOAD: Workload = Workload::new(
    "fork-join",
    1..=MAX_THREADS,
    "that each index runs once, and before the join",
);

const EARLY_JOIN: Fault =
    Fault("early join: an index had not run, or its write was not visible, when the run returned");
const EXTRA_RUN: Fault = Fault("extra run: an index ran twice in one round, or was out of range");

/// What the jobs of one trial share.
struct Jobs {
    shares: Vec<CachePadded<Share>>,
    threads: PoolThreads,
}

/// One index's part.
struct Share {
    /// Relaxed: ordering it is the pool's job.
    runs: AtomicU64,
    delayer: Option<Mutex<Delayer>>,
}

pub(super) fn trial<F: ForkJoinBackend>(
    conditions: &Conditions,
    interrupt: &Latch,
) -> Result<Measurement, Failure> {
    let &Conditions { delay, seed, .. } = conditions;
    let share = |index| Share {
        runs: AtomicU64::new(0),
        delayer: (!matches!(delay, Delay::None)).then(|| Delayer::new(delay, seed, index).into()),
    };
    let jobs = Arc::new(CachePadded::new(Jobs {
        shares: Vec::from_iter((0..conditions.threads).map(share).map(CachePadded::new)),
        threads: PoolThreads::new(conditions.pins.clone()),
    }));
    with_pool(conditions, interrupt, move |pool: &mut F, own, control| {
        call(pool, &jobs, own, control)
    })
}

fn call(
    pool: &mut impl ForkJoinBackend,
    jobs: &Arc<CachePadded<Jobs>>,
    conditions: &Conditions,
    control: &Control,
) -> Result<Measurement, Failure> {
    // Apart from the caller's other variables, which change in every round.
    let job = CachePadded::new({
        let jobs = Arc::clone(jobs);
        move |index| jobs.run(index)
    });
    // The work is in the jobs. Only `stress` also delays the caller, so that the pool falls asleep.
    let (mut own, mut round) = (conditions.clone(), 0);
    if let Delay::Work { .. } = own.delay {
        own.delay = Delay::None;
    }
    jobs.threads.time(&own, control, |_| {
        round += 1;
        pool.run(&*job).map_err(CannotStartThread)?;
        jobs.check(round).map_err(|fault| fault.in_round(round))
    })
}

impl Jobs {
    /// An index beyond the last counts as a second run of one, and is caught as such.
    #[inline]
    fn run(&self, index: usize) {
        let share = self.shares.get(index).unwrap_or(&self.shares[0]);
        self.threads.host(index, |is_timed| {
            if let Some(delayer) = share.delayer.as_ref().filter(|_| is_timed) {
                delayer.lock().expect("no delay panics").delay();
            }
        });
        share.runs.fetch_add(1, Relaxed);
    }

    #[inline]
    fn check(&self, round: u64) -> Result<(), Fault> {
        let check = |share: &CachePadded<Share>| match share.runs.load(Relaxed) {
            runs if runs < round => Err(EARLY_JOIN),
            runs if runs > round => Err(EXTRA_RUN),
            _ => Ok(()),
        };
        self.shares.iter().try_for_each(check)
    }
}
