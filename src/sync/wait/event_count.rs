//! Sleeping on a condition that lives in some other word.
//!
//! A sleeper reads the count of wakes, then *announces* through that other word that it means to sleep,
//! and then sleeps. The waker, once told, wakes it. No wake-up is lost: the reading happens before the
//! announcing and so before the waking, so the sleep either finds the count changed or is woken.

use super::Deadline;
use super::spin::WakeLog;
use crate::sync::shim::{Futex, MODEL, const_fn};
use std::sync::atomic::Ordering::{Acquire, Release};

/// Counts its wakes. The count wraps, which misleads only a thread that is held up between
/// reading it and sleeping for exactly 2^32 of them.
pub(crate) struct EventCount {
    wakes: Futex,
    log: WakeLog,
}

impl EventCount {
    const_fn! {
        /// It starts close to the wrap, so that every run crosses it.
        pub(crate) fn new() -> Self {
            Self {
                wakes: Futex::new(if MODEL { u32::MAX } else { u32::MAX - 1 }),
                log: WakeLog::new(),
            }
        }
    }

    /// Sleeps until `look` or `announce` gives a value, as `look` must once the deadline has passed.
    /// `announce` tells the waker, and looks in the same step.
    pub(crate) fn sleep_until<T>(
        &self,
        look: impl Fn() -> Option<T>,
        announce: impl Fn() -> Option<T>,
        deadline: Deadline,
    ) -> T {
        // A wait that is already over then sets no sleeper flag, and causes no needless wake.
        look().unwrap_or_else(|| self.sleep_after_looking(look, announce, deadline))
    }

    /// `sleep_until`, for a caller that has only just looked.
    pub(crate) fn sleep_after_looking<T>(
        &self,
        look: impl Fn() -> Option<T>,
        announce: impl Fn() -> Option<T>,
        deadline: Deadline,
    ) -> T {
        loop {
            // Acquire: pairs with the Release in `count_wake`. Whoever counts a wake, and so will not be
            // woken by it, also sees the change that it announced.
            let wakes = self.wakes.word.load(Acquire);
            if let Some(value) = announce() {
                return value;
            }
            (self.log).sleeping(|| self.wakes.wait(wakes, deadline.time_left()));
            if let Some(value) = look() {
                return value;
            }
        }
    }

    pub(crate) fn wake_all(&self) {
        self.count_wake();
        self.wakes.wake_all();
    }

    /// Also keeps all those awake who have announced a sleep, and not yet begun it.
    pub(crate) fn wake_one(&self) {
        self.count_wake();
        self.wakes.wake_one();
    }

    fn count_wake(&self) {
        self.log.waking();
        // Release: see `sleep_after_looking`.
        self.wakes.word.fetch_add(1, Release);
    }
}
