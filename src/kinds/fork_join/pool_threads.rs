//! Pinning and metering threads that a contender owns, and that the harness meets only inside a job.

use super::ForkJoinBackend;
use crate::signals::Latch;
use crate::sys::affinity;
use crate::sys::limits::CannotStartThread;
use crate::sys::usage::Usage;
use crate::trial::{Conditions, Control, Failure, Measurement, Meter, watchdog};
use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Mutex, MutexGuard};
use std::{io, mem};

thread_local! {
    /// The last trial that this thread worked in, and what it had cost when that was last counted.
    static COUNTED: Cell<Option<(u64, Usage)>> = const { Cell::new(None) };
}

/// Makes a pool and has `call` use it, under the watchdog.
pub(in crate::kinds) fn with_pool<F: ForkJoinBackend>(
    conditions: &Conditions,
    interrupt: &Latch,
    call: impl FnOnce(&mut F, &Conditions, &Control) -> Result<Measurement, Failure> + Send + 'static,
) -> Result<Measurement, Failure> {
    let own = conditions.clone();
    watchdog::run_alone(conditions, interrupt, move |control| {
        // After a fault it is left alone, since dropping it might hang and hide the cause.
        let mut pool = ManuallyDrop::new(F::new(own.threads).map_err(CannotStartThread)?);
        let measurement = pool.enter(|pool| call(pool, &own, control))?;
        drop(ManuallyDrop::into_inner(pool));
        Ok(measurement)
    })
}

/// Relaxed throughout: the pool's fork and join order the caller's accesses with the jobs'.
pub(in crate::kinds) struct PoolThreads {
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
    pub(in crate::kinds) fn new(pins: Vec<usize>) -> Self {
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
    pub(in crate::kinds) fn host(&self, index: usize, job: impl FnOnce(bool)) {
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

    /// Times the calls of `round`. It is also called untimed, first and last, and must then have every
    /// thread [`host`](Self::host) a job.
    #[inline]
    pub(in crate::kinds) fn time(
        &self,
        conditions: &Conditions,
        control: &Control,
        mut round: impl FnMut(bool) -> Result<(), Failure>,
    ) -> Result<Measurement, Failure> {
        self.roll_call(|| round(false))?;
        let mut meter = Meter::start(conditions, conditions.threads, control, || true);
        while !meter.should_stop() {
            meter.round();
            round(true)?;
        }
        let mut measurement = Measurement::of(&[meter.read()]);
        let usage = self.roll_call(|| round(false))?;
        measurement.trial.cpu_ns = usage.cpu.as_nanos() as u64;
        measurement.trial.switches = Some(usage.switches);
        Ok(measurement)
    }

    /// Returns what all threads have cost since the last one.
    fn roll_call(&self, run: impl FnOnce() -> Result<(), Failure>) -> Result<Usage, Failure> {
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
