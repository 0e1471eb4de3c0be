//! Pinning and metering threads that a contender owns, and that the harness meets only inside a job.

use crate::sys::affinity;
use crate::sys::usage::Usage;
use crate::trial::Failure;
use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Mutex, MutexGuard};
use std::{io, mem};

thread_local! {
    /// The last trial that this thread worked in, and what it had cost when that was last counted.
    static COUNTED: Cell<Option<(u64, Usage)>> = const { Cell::new(None) };
}

/// Relaxed throughout: the pool's fork and join order the caller's accesses with the jobs'.
pub(super) struct PoolThreads {
    trial: u64,
    pins: Vec<usize>,
    is_roll_call: AtomicBool,
    totals: Mutex<Totals>,
}

#[derive(Default)]
struct Totals {
    usage: Usage,
    pin_error: Option<io::Error>,
}

impl PoolThreads {
    pub(super) fn new(pins: Vec<usize>) -> Self {
        static TRIALS: AtomicU64 = AtomicU64::new(0);
        Self {
            trial: TRIALS.fetch_add(1, Relaxed),
            pins,
            is_roll_call: AtomicBool::new(false),
            totals: Mutex::default(),
        }
    }

    /// Wraps the job of `index`, which hears whether it is being timed.
    #[inline]
    pub(super) fn host(&self, index: usize, job: impl FnOnce(bool)) {
        let is_known = COUNTED.get().is_some_and(|(trial, _)| trial == self.trial);
        let is_timed = !self.is_roll_call.load(Relaxed);
        if !is_known {
            self.pin(index);
        }
        job(is_timed);
        // A thread that is new may end with this job.
        if !is_known || !is_timed {
            self.count();
        }
    }

    /// Has `run` put a job on every thread, and returns what all have cost since the last roll call.
    pub(super) fn roll_call(
        &self,
        run: impl FnOnce() -> Result<(), Failure>,
    ) -> Result<Usage, Failure> {
        self.is_roll_call.store(true, Relaxed);
        run()?;
        self.is_roll_call.store(false, Relaxed);
        self.count();
        let Totals { usage, pin_error } = mem::take(&mut *self.totals());
        pin_error.map_or(Ok(usage), |error| Err(Failure::of_pinning(error)))
    }

    #[cold]
    fn pin(&self, index: usize) {
        if let Some(&cpu) = self.pins.iter().cycle().nth(index)
            && let Err(error) = affinity::confine_to(&[cpu])
        {
            self.totals().pin_error = Some(error);
        }
    }

    #[cold]
    fn count(&self) {
        let now = Usage::of_this_thread();
        let cost = match COUNTED.replace(Some((self.trial, now))) {
            Some((trial, before)) if trial == self.trial => now - before,
            Some(_) => return,
            None => now,
        };
        self.totals().usage += cost;
    }

    fn totals(&self) -> MutexGuard<'_, Totals> {
        self.totals.lock().expect("nothing panics under it")
    }
}
