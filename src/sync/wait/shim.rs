//! The one switch between std and loom, so that loom checks the code that ships.

#[cfg(not(all(test, croupier_loom)))]
pub(crate) use {crate::sys::affinity::current_cpu, std::sync};
#[cfg(all(test, croupier_loom))]
pub(crate) use {crate::testing::model::current_cpu, loom::sync};

pub(crate) use sync::atomic;

use atomic::AtomicU32;

/// Under loom there is no clock: a spin is one look, and nobody yields.
pub(crate) const MODEL: bool = cfg!(all(test, croupier_loom));

/// Declares a `const fn`, except under loom, whose atomics are made at run time.
macro_rules! const_fn {
    ($(#[$attribute:meta])* $visibility:vis fn $($rest:tt)*) => {
        #[cfg(not(all(test, croupier_loom)))]
        $(#[$attribute])* $visibility const fn $($rest)*
        #[cfg(all(test, croupier_loom))]
        $(#[$attribute])* $visibility fn $($rest)*
    };
}
pub(crate) use const_fn;

/// An array of separately made values, which is `const` except under loom.
macro_rules! array_of {
    ($value:expr) => {{
        #[cfg(not(all(test, croupier_loom)))]
        let array = [const { $value }; _];
        #[cfg(all(test, croupier_loom))]
        let array = std::array::from_fn(|_| $value);
        array
    }};
}
pub(crate) use array_of;

/// A word that threads can sleep on.
pub(crate) struct Futex {
    pub(crate) word: AtomicU32,
    #[cfg(all(test, croupier_loom))]
    queue: (sync::Mutex<()>, sync::Condvar),
}

#[cfg(not(all(test, croupier_loom)))]
impl Futex {
    pub(crate) const fn new(word: u32) -> Self {
        Self {
            word: AtomicU32::new(word),
        }
    }

    /// Sleeps if the word still is `expected`. May return for no reason.
    pub(crate) fn wait(&self, expected: u32) {
        atomic_wait::wait(&self.word, expected);
    }

    /// Always a system call.
    pub(crate) fn wake_all(&self) {
        atomic_wait::wake_all(&self.word);
    }
}

#[cfg(all(test, croupier_loom))]
impl Futex {
    pub(crate) fn new(word: u32) -> Self {
        Self {
            word: AtomicU32::new(word),
            queue: Default::default(),
        }
    }

    pub(crate) fn wait(&self, expected: u32) {
        if crate::testing::model::wakes_spuriously() {
            return;
        }
        let queue = self.queue.0.lock().unwrap();
        // Relaxed: the kernel orders this check against a wake by the queue's lock alone.
        if self.word.load(atomic::Ordering::Relaxed) == expected {
            drop(self.queue.1.wait(queue));
        }
    }

    pub(crate) fn wake_all(&self) {
        let _queue = self.queue.0.lock().unwrap();
        self.queue.1.notify_all();
    }
}
