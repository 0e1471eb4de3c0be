//! Passing on the end of a round, so that many cores need not queue to read one line.
//!
//! Each group of neighbouring CPUs has a post. The first waiter to spin there becomes its lookout and
//! watches the barrier's count, and the others watch the post. A post only repeats what the count has
//! said, and every waiter looks at the count itself before it sleeps, so a lookout that is held up costs
//! the others no more than their spin.

use crate::sync::shim::atomic::AtomicU64;
use crate::sync::shim::current_cpu;
use crate::sync::wait::PerCpu;
use std::cell::Cell;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

/// CPUs to a post.
const GROUP: usize = 16;

/// A post holds the rounds that are known to have ended, above this flag.
const HAS_LOOKOUT: u64 = 1;
const ONE_ROUND: u64 = 2;
/// The post has nothing more to say, as the barrier is poisoned. No count of rounds replaces it.
const CLOSED: u64 = 1 << 63;

pub(super) struct Posts(PerCpu<AtomicU64>);

/// One thread's use of its post.
pub(super) struct Post<'a> {
    word: &'a AtomicU64,
    is_lookout: Cell<bool>,
}

/// What a glance at a post tells a spinner.
pub(super) enum Glance {
    Ended,
    NotYet,
    /// It must look at the barrier's count.
    SeeForYourself,
}

impl Posts {
    pub(super) fn new(cpus: usize) -> Self {
        Self(PerCpu::new(cpus.div_ceil(GROUP), || AtomicU64::new(0)))
    }

    pub(super) fn own(&self) -> Post<'_> {
        Post {
            word: self.0.of(current_cpu().unwrap_or(0) / GROUP),
            is_lookout: Cell::new(false),
        }
    }

    pub(super) fn close(&self) {
        // Relaxed: whoever sees it goes on to acquire the barrier's own word.
        (self.0.ending_with(0)).for_each(|word| word.store(CLOSED, Relaxed));
    }
}

impl Post<'_> {
    /// At least so many rounds have ended. None if the post is closed.
    pub(super) fn rounds(&self) -> Option<u64> {
        // Acquire: pairs with `report`.
        let word = self.word.load(Acquire);
        (word & CLOSED == 0).then_some(word / ONE_ROUND)
    }

    /// For a spinner that waits until so many `rounds` have ended.
    pub(super) fn glance(&self, rounds: u64) -> Glance {
        if self.is_lookout.get() {
            return Glance::SeeForYourself;
        }
        // Acquire: pairs with `report`.
        match self.word.load(Acquire) {
            CLOSED.. => Glance::SeeForYourself,
            word if word / ONE_ROUND >= rounds => Glance::Ended,
            word if word & HAS_LOOKOUT != 0 => Glance::NotYet,
            word => {
                // Relaxed: the flag guards no data, and two lookouts would only be slower.
                let claim =
                    (self.word).compare_exchange(word, word | HAS_LOOKOUT, Relaxed, Relaxed);
                self.is_lookout.set(claim.is_ok());
                Glance::NotYet
            }
        }
    }

    /// For a waiter that is going to sleep.
    pub(super) fn resign(&self) {
        if self.is_lookout.take() {
            // Relaxed: as for the claim.
            self.word.fetch_and(!HAS_LOOKOUT, Relaxed);
        }
    }

    /// For a thread that has seen so many `rounds` end. News also leaves the post free for the next lookout.
    pub(super) fn report(&self, rounds: u64) {
        // Relaxed: it only spares a write. Release: passes on all that was done before those rounds ended.
        if self.is_lookout.get() || self.word.load(Relaxed) < rounds * ONE_ROUND {
            self.word.fetch_max(rounds * ONE_ROUND, Release);
        }
    }
}
