//! A value for each CPU, each on a cache line of its own.

use crate::sys::affinity;

/// Keeps a value off its neighbours' cache lines, which processors fetch in pairs.
#[repr(align(128))]
pub(super) struct Padded<T>(pub(super) T);

pub(super) struct PerCpu<T>(Box<[Padded<T>]>);

impl<T> PerCpu<T> {
    pub(super) fn new(make: impl Fn() -> T) -> Self {
        Self(
            (0..affinity::cpu_count().next_power_of_two())
                .map(|_| Padded(make()))
                .collect(),
        )
    }

    /// A CPU that was not counted shares another's value.
    #[inline]
    pub(super) fn of(&self, cpu: usize) -> &T {
        &self.0[cpu & (self.0.len() - 1)].0
    }
}
