//! All that `sync/` takes from the world: atomics, the futex, the clock and the scheduler.
//!
//! Loom and the many-core simulation each put a module of their own in this one's place.

#[path = "cell.rs"]
mod cell;

use crate::sys::platform;
use once_cell::race::OnceBox;

pub(crate) use crate::sys::Machine;
pub(crate) use cell::UnsafeCell;
pub(crate) use platform::{Futex, now, yield_now};
pub(crate) use std::hint::spin_loop;
pub(crate) use std::{sync, thread, thread_local};
pub(crate) use sync::atomic;

#[cfg(test)]
pub(crate) use crate::testing::current_cpu;
#[cfg(not(test))]
pub(crate) use platform::current_cpu;

/// A word that only steers a guess, which loom need not explore.
pub(crate) type Hint = atomic::AtomicU64;

/// Whether this is loom, which has no use for a long spin or a yield.
pub(crate) const MODEL: bool = false;

/// Lets a little time pass, and touches no memory.
#[inline]
pub(crate) fn pause(times: u32) {
    (0..times).for_each(|_| spin_loop());
}

/// Marks where a SeqCst load must not pass a SeqCst change before it. Only loom needs to be told.
#[inline]
pub(crate) fn after_seq_cst() {}

/// Declares a `const fn`, which it cannot be where atomics are made at run time.
macro_rules! const_fn {
    ($(#[$attribute:meta])* $visibility:vis fn $($rest:tt)*) => {
        $(#[$attribute])* $visibility const fn $($rest)*
    };
}
pub(crate) use const_fn;

/// Threads race to fill it in and take no lock, which a `fork` could leave held for ever.
#[inline]
pub(crate) fn machine() -> Machine {
    static MACHINE: OnceBox<Machine> = OnceBox::new();
    *MACHINE.get_or_init(|| Box::new(platform::survey()))
}
