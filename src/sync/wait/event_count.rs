//! Sleeping on a condition that lives in some other word.
//!
//! A sleeper *prepares*, then tells the waker through that other word that it means to sleep, and
//! then sleeps. The waker, once told, wakes it. No wake-up is lost: the preparing happens before the
//! telling and so before the waking, so the sleep either finds the count changed or is woken.

use super::Deadline;
use crate::sync::shim::{Futex, MODEL, const_fn};
use std::sync::atomic::Ordering::{Acquire, Release};

/// Counts its wakes. The count wraps, which misleads only a thread that is held up between
/// preparing and sleeping for exactly 2^32 of them.
pub(crate) struct EventCount(Futex);

/// The count of wakes when a sleeper prepared.
pub(crate) struct Key(u32);

impl EventCount {
    const_fn! {
        /// It starts close to the wrap, so that every run crosses it.
        pub(crate) fn new() -> Self {
            Self(Futex::new(if MODEL { u32::MAX } else { u32::MAX - 1 }))
        }
    }

    pub(crate) fn prepare(&self) -> Key {
        // Acquire: pairs with the Release in `wake_all`. Whoever counts a wake, and so will not be
        // woken by it, also sees the change that it announced.
        Key(self.0.word.load(Acquire))
    }

    /// Sleeps until the first wake after `key` or the deadline, or for no reason returns sooner.
    pub(crate) fn sleep(&self, key: Key, deadline: Deadline) {
        self.0.wait(key.0, deadline.time_left());
    }

    pub(crate) fn wake_all(&self) {
        // Release: see `prepare`.
        self.0.word.fetch_add(1, Release);
        self.0.wake_all();
    }
}
