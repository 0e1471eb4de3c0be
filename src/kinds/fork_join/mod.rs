//! Thread pools, which run one job on several threads at once.

mod backend;
pub(super) mod contenders;
mod jobs;
pub(super) mod pool_threads;

pub use backend::ForkJoinBackend;

use super::{Entry, Harness};
use crate::race::Kind;

pub(super) static KIND: Kind = Kind {
    workloads: &[&jobs::WORKLOAD],
    ..Kind::new("fork-join", "thread pool")
};

pub(super) fn built_in(harness: Harness) -> Harness {
    harness
        .fork_join::<contenders::Scoped>("std")
        .fork_join::<contenders::Rayon>("rayon")
        .fork_join::<crate::Team>("croupier")
}

impl Harness {
    /// Adds a thread pool to those that `bench` and `stress` know.
    ///
    /// # Panics
    ///
    /// As [`backend`](Self::backend) does.
    #[track_caller]
    pub fn fork_join<F: ForkJoinBackend>(self, name: &str) -> Self {
        self.with(Entry::new(&KIND, name, F::NAME_IN_CODE).runs(&jobs::WORKLOAD, jobs::trial::<F>))
    }
}
