//! The sleepers of one core, and the duty of waking them.
//!
//! Waking a thread on another core takes an interrupt, and on one's own it does not. So a waiter that
//! is going to stay awake takes over the waking of its core's sleepers from the round's last arrival.

use super::EventCount;
use crate::sync::shim::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

const NOBODY: u64 = u64::MAX;

pub(crate) struct CoreSleepers {
    /// The earliest round of the sleepers whom nobody has yet undertaken to wake.
    unclaimed: AtomicU64,
    pub(crate) wakes: EventCount,
}

/// An undertaking to wake a core's sleepers once the holder's round is over.
#[must_use]
pub(crate) struct Duty<'a>(&'a CoreSleepers);

impl CoreSleepers {
    pub(crate) fn new() -> Self {
        Self {
            unclaimed: AtomicU64::new(NOBODY),
            wakes: EventCount::new(),
        }
    }

    /// Says that somebody here must be woken after `round`.
    pub(crate) fn enrol(&self, round: u64) {
        // Release: pairs with the Acquire of each claim, whose wake the sleeper so cannot miss.
        self.unclaimed.fetch_min(round, Release);
    }

    /// For a waiter in `round`. It must leave sleepers of an earlier round alone, since its own round
    /// may need them to arrive.
    #[inline]
    pub(crate) fn claim(&self, round: u64) -> Option<Duty<'_>> {
        self.claim_if(|earliest| earliest == round)
    }

    /// For the thread that ended a round, and wakes them at once.
    pub(crate) fn claim_any(&self) -> Option<Duty<'_>> {
        self.claim_if(|earliest| earliest != NOBODY)
    }

    #[inline]
    fn claim_if(&self, is_due: impl Fn(u64) -> bool) -> Option<Duty<'_>> {
        let take = |earliest| is_due(earliest).then_some(NOBODY);
        // Acquire: see `enrol`. Relaxed on failure: no duty was taken, so nothing needs ordering.
        let taken = self.unclaimed.fetch_update(Acquire, Relaxed, take);
        taken.ok().map(|_| Duty(self))
    }
}

impl Duty<'_> {
    pub(crate) fn wake(self) {
        self.0.wakes.wake_all();
    }
}
