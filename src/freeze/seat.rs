//! One worker's side of a freeze.
//!
//! The worker sets an alarm for itself, so where it stops does not depend on when the driver gets a core.
//! Accesses are Relaxed unless they say otherwise: each word stands alone, and the driver polls.

use super::places::Stack;
use crate::random::Stream;
use crate::sys::alarm::Alarm;
use crate::sys::stack;
use crate::sys::thread_state::{Gauge, Turns};
use crate::trial::Failure;
use crate::trial::operator::{Operator, Watch};
use std::hint::black_box;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize, compiler_fence};
use std::sync::{Barrier, OnceLock};
use std::time::Duration;

/// The driver makes a free seat wanted, the worker arms it, the handler freezes it, and the driver frees it.
const FREE: u32 = 0;
const WANTED: u32 = 1;
const ARMED: u32 = 2;
const FROZEN: u32 = 3;

/// The limit that dismisses a worker.
const DISMISSED: u32 = u32::MAX;

/// An alarm rings after between one and five times this.
const LEAST_DELAY: Duration = Duration::from_micros(20);

#[derive(Default)]
pub(super) struct Seat {
    state: AtomicU32,
    /// The worker sleeps, between two operations, once it has finished so many.
    limit: AtomicU32,
    /// Refused ones count too, since they return.
    operations: AtomicU32,
    false_refusals: AtomicU32,
    is_inside: AtomicBool,
    seed: AtomicU64,
    /// Where it is frozen.
    stack: [AtomicUsize; super::places::DEPTH],
    gauge: OnceLock<Gauge>,
}

/// The worker's methods.
impl Seat {
    /// Until it is dismissed. Returns how many operations were not refused.
    pub(super) fn work(
        &self,
        operator: &mut impl Operator,
        meeting: &Barrier,
    ) -> Result<u64, Failure> {
        let gauge =
            Gauge::of_this_thread().map_err(Failure::machine("read a thread's times in /proc"))?;
        self.gauge.get_or_init(|| gauge);
        let work = |alarm: &Alarm| {
            meeting.wait();
            let (mut operations, mut done) = (0, 0);
            loop {
                match self.limit.load(Relaxed) {
                    DISMISSED => return done,
                    limit if operations >= limit => {
                        atomic_wait::wait(&self.limit, limit);
                        continue;
                    }
                    _ if self.state.load(Relaxed) == WANTED => self.arm(alarm),
                    _ => {}
                }
                if operator.operate(self) {
                    done += 1;
                } else if operator.was_refused_falsely() {
                    self.false_refusals.fetch_add(1, Relaxed);
                }
                operations += 1;
                // Release: the driver that sees this count sees its refusals.
                self.operations.store(operations, Release);
            }
        };
        Alarm::scope(&|alarm| self.ring(alarm), work).map_err(Failure::machine("make a timer"))
    }

    fn arm(&self, alarm: &Alarm) {
        if self
            .state
            .compare_exchange(WANTED, ARMED, Relaxed, Relaxed)
            .is_ok()
        {
            alarm.set(self.delay());
        }
    }

    fn delay(&self) -> Duration {
        let mut random = Stream::new(self.seed.fetch_add(1, Relaxed), &[]);
        LEAST_DELAY + LEAST_DELAY * random.below(4000) as u32 / 1000
    }

    /// The signal handler.
    fn ring(&self, alarm: &Alarm) {
        if !self.is_inside.load(Relaxed) {
            return alarm.set(self.delay());
        }
        let mut frames = self.stack.iter();
        stack::visit_interrupted(|address| {
            frames.next().map(|it| it.store(address, Relaxed)).is_some()
        });
        frames.for_each(|it| it.store(0, Relaxed));
        // Release: for the stack. It fails if the driver has given up.
        _ = self.state.compare_exchange(ARMED, FROZEN, Release, Relaxed);
        while self.state.load(Relaxed) == FROZEN {
            atomic_wait::wait(&self.state, FROZEN);
        }
    }
}

impl Watch for Seat {
    const LIMITS_MEMORY: bool = true;

    #[inline]
    fn around<F, T>(&self, method: F, call: impl FnOnce(F) -> T) -> T {
        // Kept from being inlined, the method has a name on the stack.
        let method = black_box(method);
        self.is_inside.store(true, Relaxed);
        // The handler runs on this thread, so only the compiler could move the call out.
        compiler_fence(SeqCst);
        let result = call(method);
        compiler_fence(SeqCst);
        self.is_inside.store(false, Relaxed);
        result
    }
}

/// The driver's methods. None of them allocates or locks.
impl Seat {
    pub(super) fn allow(&self, more_operations: u32) {
        self.set_limit(
            self.operations()
                .saturating_add(more_operations)
                .min(DISMISSED - 1),
        );
    }

    /// Unless it has fewer left already.
    pub(super) fn allow_only_one_more(&self) {
        self.limit.fetch_min(self.operations() + 1, Relaxed);
    }

    pub(super) fn dismiss(&self) {
        self.thaw();
        self.set_limit(DISMISSED);
    }

    fn set_limit(&self, limit: u32) {
        self.limit.store(limit, Relaxed);
        atomic_wait::wake_one(&self.limit);
    }

    /// It runs until it is frozen.
    pub(super) fn ask_to_freeze(&self, seed: u64) {
        self.seed.store(seed, Relaxed);
        self.state.store(WANTED, Relaxed);
        self.allow(u32::MAX);
    }

    pub(super) fn frozen_at(&self) -> Option<Stack> {
        // Acquire: for the stack.
        (self.state.load(Acquire) == FROZEN)
            .then(|| self.stack.each_ref().map(|it| it.load(Relaxed)))
    }

    pub(super) fn thaw(&self) {
        self.state.store(FREE, Relaxed);
        atomic_wait::wake_one(&self.state);
    }

    pub(super) fn operations(&self) -> u32 {
        // Acquire: for the refusals.
        self.operations.load(Acquire)
    }

    pub(super) fn has_more_to_do(&self) -> bool {
        self.operations() < self.limit.load(Relaxed)
    }

    pub(super) fn false_refusals(&self) -> u32 {
        self.false_refusals.load(Relaxed)
    }

    /// Whether it sleeps, and its times. None if it has ended.
    pub(super) fn glance(&self) -> Option<(bool, Turns)> {
        self.gauge.get()?.glance()
    }
}
