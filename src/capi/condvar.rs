//! The preloaded `std` backend: a mutex and a condition variable, as in `std::sync::Barrier`.
//!
//! That one itself will not do, since no waiter can leave it before its round ends.

use super::bypassed::BETWEEN_LOOKS;
use std::sync::{Condvar, Mutex};

const SOUND: &str = "a panic aborts";

pub(super) struct CondvarBarrier {
    threads: u64,
    /// Each `threads` of them form a round.
    arrivals: Mutex<u64>,
    ended: Condvar,
}

impl CondvarBarrier {
    pub(super) fn new(threads: usize) -> Self {
        Self {
            threads: threads as u64,
            arrivals: Mutex::new(0),
            ended: Condvar::new(),
        }
    }

    /// As `FutexBarrier::wait_unless`.
    pub(super) fn wait_unless(&self, gives_up: impl Fn() -> bool) -> Option<bool> {
        let mut arrivals = self.arrivals.lock().expect(SOUND);
        let complete_at = (*arrivals / self.threads + 1) * self.threads;
        *arrivals += 1;
        if *arrivals == complete_at {
            self.ended.notify_all();
            return Some(true);
        }
        loop {
            (arrivals, _) = (self.ended.wait_timeout(arrivals, BETWEEN_LOOKS)).expect(SOUND);
            if *arrivals >= complete_at {
                return Some(false);
            }
            if gives_up() {
                *arrivals -= 1;
                return None;
            }
        }
    }
}
