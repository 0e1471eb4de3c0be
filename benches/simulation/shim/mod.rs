//! What takes the place of `sync/shim.rs` on the simulated machine.

use crate::machine::{HIT, costs};
use crate::world::{self, Access};
use atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

pub(crate) use crate::world::{now, pause as spin_loop};
pub(crate) use atomic::AtomicU64 as Hint;
pub(crate) use machine::Machine;
pub(crate) use std::thread_local;

#[path = "../../../src/sys/machine.rs"]
mod machine;
pub(crate) mod sync;
pub(crate) mod thread;

pub(crate) const MODEL: bool = false;

macro_rules! const_fn {
    ($(#[$attribute:meta])* $visibility:vis fn $($rest:tt)*) => {
        $(#[$attribute])* $visibility const fn $($rest)*
    };
}
pub(crate) use const_fn;

pub(crate) fn machine() -> Machine {
    Machine {
        cpus: costs().distances.len(),
        cores: costs().cpus.len(),
        is_rationed: false,
    }
}

pub(crate) fn current_cpu() -> Option<usize> {
    Some(world::cpu())
}

pub(crate) fn after_seq_cst() {}

pub(crate) fn pause(times: u32) {
    world::elapse(costs().pause * u64::from(times));
}

pub(crate) fn yield_now() {
    world::elapse(costs().system_call);
}

/// std's atomics, each of whose operations first waits for its cache line.
pub(crate) mod atomic {
    use crate::machine::{HIT, costs};
    use crate::world::{Access, access};
    use std::sync::atomic::{self, Ordering};

    /// The library's pointers are read all the time and almost never written, so they stay in every cache.
    pub(crate) use atomic::AtomicPtr;

    macro_rules! simulate {
        ($name:ident, $int:ty, [$($update:ident),*]) => {
            pub(crate) struct $name(atomic::$name);

            impl $name {
                pub(crate) const fn new(value: $int) -> Self {
                    Self(atomic::$name::new(value))
                }

                pub(crate) fn load(&self, order: Ordering) -> $int {
                    access(self, Access::Read);
                    self.0.load(order)
                }

                pub(crate) fn store(&self, value: $int, order: Ordering) {
                    access(self, Access::Write(HIT));
                    self.0.store(value, order);
                }

                /// It takes the line for writing even if it fails.
                pub(crate) fn compare_exchange(&self, old: $int, new: $int, success: Ordering, failure: Ordering) -> Result<$int, $int> {
                    access(self, Access::Write(costs().locked_hit));
                    self.0.compare_exchange(old, new, success, failure)
                }

                pub(crate) fn fetch_update(&self, success: Ordering, failure: Ordering, mut update: impl FnMut($int) -> Option<$int>) -> Result<$int, $int> {
                    let mut old = self.load(failure);
                    while let Some(new) = update(old) {
                        match self.compare_exchange(old, new, success, failure) {
                            Ok(old) => return Ok(old),
                            Err(found) => old = found,
                        }
                    }
                    Err(old)
                }

                $(pub(crate) fn $update(&self, value: $int, order: Ordering) -> $int {
                    access(self, Access::Write(costs().locked_hit));
                    self.0.$update(value, order)
                })*
            }
        };
    }

    simulate!(AtomicU8, u8, [swap, fetch_or]);
    simulate!(AtomicU32, u32, [swap, fetch_add, fetch_sub]);
    simulate!(
        AtomicU64,
        u64,
        [
            swap, fetch_add, fetch_sub, fetch_and, fetch_or, fetch_min, fetch_max
        ]
    );
}

/// Its accesses wait for their cache line too.
pub(crate) struct UnsafeCell<T>(std::cell::UnsafeCell<T>);

impl<T> UnsafeCell<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(value.into())
    }

    pub(crate) fn with<R>(&self, read: impl FnOnce(*const T) -> R) -> R {
        world::access(self, Access::Read);
        read(self.0.get())
    }

    pub(crate) fn with_mut<R>(&self, write: impl FnOnce(*mut T) -> R) -> R {
        world::access(self, Access::Write(HIT));
        write(self.0.get())
    }
}

pub(crate) struct Futex {
    pub(crate) word: AtomicU32,
}

impl Futex {
    pub(crate) const fn new(word: u32) -> Self {
        Self {
            word: AtomicU32::new(word),
        }
    }

    pub(crate) fn wait(&self, expected: u32, limit: Option<Duration>) {
        assert!(limit.is_none(), "timeouts are not simulated");
        world::elapse(costs().system_call);
        // Relaxed: the simulation is sequentially consistent.
        if self.word.load(Relaxed) == expected {
            world::sleep_on(&self.word);
        }
    }

    pub(crate) fn wake_all(&self) {
        world::wake_on(&self.word, usize::MAX);
    }

    pub(crate) fn wake_one(&self) {
        world::wake_on(&self.word, 1);
    }
}
