//! The one switch between std and loom, so that loom checks the code that ships.

#[cfg(not(all(test, croupier_loom)))]
use std::sync as source;
#[cfg(all(test, croupier_loom))]
use {loom::sync as source, std::sync::atomic::Ordering::Relaxed};

pub(super) use source::Mutex;
pub(super) use source::atomic::{AtomicU32, AtomicU64};
#[cfg(feature = "harness")]
pub(super) use source::{Condvar, atomic::AtomicBool, atomic::AtomicU8};

#[cfg(all(test, croupier_loom))]
pub(super) use super::loom_tests::current_cpu;
#[cfg(not(all(test, croupier_loom)))]
pub(super) use crate::sys::affinity::current_cpu;

/// Under loom there is no clock: a spin is one look, and nobody yields.
pub(super) const MODEL: bool = cfg!(all(test, croupier_loom));

/// Declares a `const fn`, except under loom, whose atomics are made at run time.
macro_rules! const_fn {
    ($(#[$attribute:meta])* $visibility:vis fn $($rest:tt)*) => {
        #[cfg(not(all(test, croupier_loom)))]
        $(#[$attribute])* $visibility const fn $($rest)*
        #[cfg(all(test, croupier_loom))]
        $(#[$attribute])* $visibility fn $($rest)*
    };
}
pub(super) use const_fn;

/// A word that threads can sleep on.
pub(super) struct Futex {
    pub(super) word: AtomicU32,
    #[cfg(all(test, croupier_loom))]
    queue: (Mutex<()>, Condvar),
}

#[cfg(not(all(test, croupier_loom)))]
impl Futex {
    pub(super) const fn new(word: u32) -> Self {
        Self {
            word: AtomicU32::new(word),
        }
    }

    /// Sleeps if the word still is `expected`. May return for no reason.
    pub(super) fn wait(&self, expected: u32) {
        atomic_wait::wait(&self.word, expected);
    }

    /// Always a system call.
    pub(super) fn wake_all(&self) {
        atomic_wait::wake_all(&self.word);
    }
}

#[cfg(all(test, croupier_loom))]
impl Futex {
    pub(super) fn new(word: u32) -> Self {
        Self {
            word: AtomicU32::new(word),
            queue: Default::default(),
        }
    }

    pub(super) fn wait(&self, expected: u32) {
        if super::loom_tests::wakes_spuriously() {
            return;
        }
        let queue = self.queue.0.lock().unwrap();
        // Relaxed: the kernel orders this check against a wake by the queue's lock alone.
        if self.word.load(Relaxed) == expected {
            drop(self.queue.1.wait(queue));
        }
    }

    pub(super) fn wake_all(&self) {
        let _queue = self.queue.0.lock().unwrap();
        self.queue.1.notify_all();
    }
}
