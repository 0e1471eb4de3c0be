//! A folder to each kind of primitive, with its trait, contenders, workloads and stress checks.

pub(crate) mod barrier;
pub(crate) mod channel;
mod fork_join;
mod lock;
mod loops;
mod map;
mod mpmc;
pub(crate) mod own;
mod queue;
mod rwlock;

mod entry;
mod harness;
pub(crate) mod plan;
mod target;

pub(crate) use entry::Entry;
pub use harness::Harness;
pub use own::Workload;
pub(crate) use target::Target;

use crate::grouping::distinct;
use crate::race::{self, Kind};
use crate::trial::{Metric, Parameter};

/// Each folder has a `KIND`, a public trait, and a `built_in` that registers its contenders.
macro_rules! registry {
    ($($folder:ident: $contract:ident,)*) => {
        $(pub use $folder::$contract;)*

        pub(crate) static ALL: &[&Kind] = &[$(&$folder::KIND),*];

        impl Default for Harness {
            fn default() -> Self {
                Self::of_built_ins(&[$($folder::built_in),*])
            }
        }
    };
}

// The commands, their help and records all follow this list, in its order.
registry! {
    barrier: Backend,
    channel: ChannelBackend,
    fork_join: ForkJoinBackend,
    loops: LoopBackend,
    lock: LockBackend,
    rwlock: RwLockBackend,
    queue: QueueBackend,
    map: MapBackend,
    mpmc: MpmcBackend,
}

/// The built-in ones.
pub(crate) fn workloads() -> impl Iterator<Item = &'static race::Workload> {
    ALL.iter().flat_map(|kind| kind.workloads).copied()
}

/// Those that only some workloads take, each once.
pub(crate) fn own_parameters() -> Vec<&'static Parameter> {
    distinct(workloads().flat_map(|it| it.parameters).copied())
}

pub(crate) fn metrics() -> Vec<&'static Metric> {
    distinct(ALL.iter().flat_map(|kind| kind.metrics).copied())
}

/// What to tell a user who has set a parameter that none of the run's workloads takes.
pub(crate) fn unused(parameter: &Parameter) -> String {
    let takers = workloads().filter(|it| it.parameters.contains(&parameter));
    let takers = Vec::from_iter(takers.map(|it| it.name)).join(",");
    let flag = parameter.flag;
    format!("--{flag} would have no effect; it is for --workloads {takers}")
}
