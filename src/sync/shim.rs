//! All that `sync/` takes from the world: atomics, the futex, the clock and the scheduler.
//!
//! Loom and the many-core simulation each put a module of their own in this one's place.

use crate::sys::platform;
use once_cell::race::OnceBox;

pub(crate) use crate::sys::Machine;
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

/// std's, behind the methods of loom's, which checks that its accesses are ordered.
pub(crate) struct UnsafeCell<T>(std::cell::UnsafeCell<T>);

impl<T> UnsafeCell<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(value.into())
    }

    #[inline]
    pub(crate) fn with<R>(&self, read: impl FnOnce(*const T) -> R) -> R {
        read(self.0.get())
    }

    #[inline]
    pub(crate) fn with_mut<R>(&self, write: impl FnOnce(*mut T) -> R) -> R {
        write(self.0.get())
    }
}

/// Whether this is loom, which has no use for a long spin or a yield.
pub(crate) const MODEL: bool = false;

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
