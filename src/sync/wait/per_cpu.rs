//! A value for each CPU, each on a cache line of its own.

/// Keeps a value off its neighbours' cache lines, which processors fetch in pairs.
#[repr(align(128))]
pub(crate) struct Padded<T>(pub(crate) T);

impl<T> std::ops::Deref for Padded<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.0
    }
}

pub(crate) struct PerCpu<T>(Box<[Padded<T>]>);

impl<T> PerCpu<T> {
    /// For the CPU numbers below `cpus`.
    pub(crate) fn new(cpus: usize, make: impl Fn() -> T) -> Self {
        Self(
            (0..cpus.next_power_of_two())
                .map(|_| Padded(make()))
                .collect(),
        )
    }

    /// A CPU that was not counted shares another's value.
    #[inline]
    pub(crate) fn of(&self, cpu: usize) -> &T {
        &self.0[cpu & (self.0.len() - 1)]
    }

    /// Every value, starting after that of `cpu` and ending with it.
    pub(crate) fn ending_with(&self, cpu: usize) -> impl Iterator<Item = &T> {
        (1..=self.0.len()).map(move |step| self.of(cpu + step))
    }
}
