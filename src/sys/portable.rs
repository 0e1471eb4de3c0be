//! What waiting needs of the system, from std alone. `linux.rs` has the same items.

use super::Machine;
use once_cell::race::OnceBox;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Condvar, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

pub(crate) use thread::yield_now;

pub(crate) fn survey() -> Machine {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    Machine {
        cpus: cores,
        cores,
        is_rationed: false,
    }
}

pub(crate) fn now() -> u64 {
    static START: OnceBox<Instant> = OnceBox::new();
    START
        .get_or_init(|| Box::new(Instant::now()))
        .elapsed()
        .as_nanos() as u64
}

#[inline]
pub(crate) fn current_cpu() -> Option<usize> {
    None
}

/// A word that threads can sleep on. Not `atomic_wait`'s, which has no time limit.
pub(crate) struct Futex {
    pub(crate) word: AtomicU32,
    lock: Mutex<()>,
    queue: Condvar,
}

impl Futex {
    pub(crate) const fn new(word: u32) -> Self {
        Self {
            word: AtomicU32::new(word),
            lock: Mutex::new(()),
            queue: Condvar::new(),
        }
    }

    /// Sleeps if the word still is `expected`, for at most `limit`. May return for no reason.
    pub(crate) fn wait(&self, expected: u32, limit: Option<Duration>) {
        let lock = self.lock.lock().unwrap_or_else(PoisonError::into_inner);
        // Relaxed: a waker takes the lock after it has changed the word.
        if self.word.load(Relaxed) == expected {
            match limit {
                None => drop(self.queue.wait(lock)),
                Some(limit) => drop(self.queue.wait_timeout(lock, limit)),
            }
        }
    }

    pub(crate) fn wake_all(&self) {
        drop(self.lock.lock());
        self.queue.notify_all();
    }

    pub(crate) fn wake_one(&self) {
        drop(self.lock.lock());
        self.queue.notify_one();
    }
}
