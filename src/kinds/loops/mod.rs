//! Parallel loops, which share the items of an array among a pool's threads.

mod backend;
mod contenders;
mod items;
mod team;

pub use backend::LoopBackend;

use super::fork_join::contenders::Rayon;
use super::{Entry, Harness};
use crate::race::{Kind, LOAD};
use crate::stress::Check;

pub(super) static KIND: Kind = Kind {
    workloads: &[&items::WORKLOAD],
    baselines: &["rayon"],
    // Only the caller works between loops.
    least_round: |situation, cores| ((1.0 + situation.get(&LOAD)) / cores).max(1.0),
    ..Kind::new("loop", "parallel loop")
};

pub(super) fn built_in(harness: Harness) -> Harness {
    let mut ours = entry::<crate::Team>("croupier");
    ours.checks = vec![(&items::WORKLOAD, Check::Own(team::episode))];
    ours.checked = Some(format!(
        "{}, also among reductions and panics",
        items::WORKLOAD.checked
    ));
    harness
        .parallel_loop::<contenders::RayonFromOutside>("rayon")
        .parallel_loop::<Rayon>("rayon-inside")
        .with(ours)
}

impl Harness {
    /// Adds a parallel loop to those that `bench` and `stress` know.
    ///
    /// # Panics
    ///
    /// As [`backend`](Self::backend) does.
    #[track_caller]
    pub fn parallel_loop<L: LoopBackend>(self, name: &str) -> Self {
        self.with(entry::<L>(name))
    }
}

fn entry<L: LoopBackend>(name: &str) -> Entry {
    Entry::new(&KIND, name, L::LOOP_IN_CODE).runs(&items::WORKLOAD, items::trial::<L>)
}
