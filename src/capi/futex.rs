//! The `futex` backend: the simplest barrier that atomics and a futex make. It always sleeps.

use crate::sync::shim::Futex;
use crate::sync::shim::atomic::AtomicU64;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

pub(crate) struct FutexBarrier {
    threads: u64,
    /// Each `threads` of them form a round, however many threads call.
    arrivals: AtomicU64,
    /// Counts the rounds that have ended, and may wrap.
    ended: Futex,
}

impl FutexBarrier {
    pub(crate) fn at_round(threads: usize, round: u32) -> Self {
        Self {
            threads: threads as u64,
            arrivals: AtomicU64::new(threads as u64 * u64::from(round)),
            ended: Futex::new(round),
        }
    }

    pub(crate) fn new(threads: usize) -> Self {
        Self::at_round(threads, 0)
    }

    /// Returns true to one thread in each round.
    pub(crate) fn wait(&self) -> bool {
        self.wait_unless(|| false) == Some(true)
    }

    /// Asks `gives_up` after a sleep that has not ended the round. None if the caller has then taken
    /// its arrival back.
    pub(crate) fn wait_unless(&self, gives_up: impl Fn() -> bool) -> Option<bool> {
        // AcqRel: each arrival releases its writes, and the last one acquires them all.
        let ticket = self.arrivals.fetch_add(1, AcqRel);
        if (ticket + 1).is_multiple_of(self.threads) {
            // Release: pairs with the Acquire below, and passes on what the leader acquired.
            self.ended.word.fetch_add(1, Release);
            self.ended.wake_all();
            return Some(true);
        }
        let round = ticket / self.threads;
        let take_back = |arrivals| (arrivals / self.threads == round).then(|| arrivals - 1);
        let mut has_slept = false;
        loop {
            let ended = self.ended.word.load(Acquire);
            if ended.wrapping_sub(round as u32).cast_signed() > 0 {
                return Some(false);
            }
            // Relaxed: whoever leaves learns nothing, and passes nothing on.
            let leave = || self.arrivals.fetch_update(Relaxed, Relaxed, take_back);
            if has_slept && gives_up() && leave().is_ok() {
                return None;
            }
            self.ended.wait(ended, None);
            has_slept = true;
        }
    }
}
