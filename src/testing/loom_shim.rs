//! What takes the place of `sync/shim.rs` under loom.

use atomic::AtomicU32;
use std::cell::Cell;
use std::time::Duration;

pub(crate) use crate::sys::Machine;
pub(crate) use crate::testing::current_cpu;
pub(crate) use loom::cell::UnsafeCell;
pub(crate) use loom::sync::atomic;
pub(crate) use loom::{sync, thread, thread_local};
pub(crate) use std::hint::spin_loop;
pub(crate) use std::sync::atomic::AtomicU64 as Hint;
pub(crate) use std::thread::yield_now;

pub(crate) const MODEL: bool = true;

macro_rules! const_fn {
    ($($item:tt)*) => { $($item)* };
}
pub(crate) use const_fn;

std::thread_local! {
    // Loom runs a model's threads all on one real thread, so they share these.
    static SPURIOUS_WAKES: Cell<u32> = const { Cell::new(0) };
    static CLOCK: Cell<u64> = const { Cell::new(0) };
}

pub(crate) fn reset(spurious_wakes: u32) {
    SPURIOUS_WAKES.set(spurious_wakes);
    CLOCK.set(0);
}

pub(crate) fn pause(_: u32) {}

/// Loom takes SeqCst accesses for AcqRel, and models only a SeqCst fence.
pub(crate) fn after_seq_cst() {
    atomic::fence(atomic::Ordering::SeqCst);
}

pub(crate) fn machine() -> Machine {
    Machine {
        cpus: 2,
        cores: 2,
        is_rationed: false,
    }
}

/// It moves only when a sleep runs out.
pub(crate) fn now() -> u64 {
    CLOCK.get()
}

pub(crate) struct Futex {
    pub(crate) word: AtomicU32,
    queue: (sync::Mutex<()>, sync::Condvar),
}

impl Futex {
    pub(crate) fn new(word: u32) -> Self {
        Self {
            word: AtomicU32::new(word),
            queue: Default::default(),
        }
    }

    /// A sleep with a limit runs out at once, and loom tries that moment in every interleaving.
    pub(crate) fn wait(&self, expected: u32, limit: Option<Duration>) {
        if SPURIOUS_WAKES.replace(SPURIOUS_WAKES.get() >> 1) & 1 == 1 {
            return;
        }
        if let Some(limit) = limit {
            return CLOCK.set(now() + limit.as_nanos() as u64);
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

    pub(crate) fn wake_one(&self) {
        let _queue = self.queue.0.lock().unwrap();
        self.queue.1.notify_one();
    }
}
