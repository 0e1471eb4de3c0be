//! A value for each CPU, each on a cache line of its own.

use crate::sys::affinity;

/// Keeps a value off its neighbours' cache lines, which processors fetch in pairs.
#[repr(align(128))]
pub(crate) struct Padded<T>(pub(crate) T);

pub(crate) struct PerCpu<T>(Box<[Padded<T>]>);

impl<T> PerCpu<T> {
    pub(crate) fn new(make: impl Fn() -> T) -> Self {
        Self(
            (0..affinity::cpu_count().next_power_of_two())
                .map(|_| Padded(make()))
                .collect(),
        )
    }

    /// A CPU that was not counted shares another's value.
    #[inline]
    pub(crate) fn of(&self, cpu: usize) -> &T {
        &self.0[cpu & (self.0.len() - 1)].0
    }
}
