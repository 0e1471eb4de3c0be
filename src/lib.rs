//! Primitives that stay fast when cores are short or busy: a [`Barrier`], a [`Team`] of threads and a
//! [`channel`]. And a harness that races such primitives, on workloads whose results are checked.
//!
//! With `default-features = false` the crate is those three alone, on any platform. The default
//! `harness` feature needs Linux. It adds the whole `croupier` command line as `Harness`, to which a
//! program can add its own barrier, channel, thread pool, lock or Duo strategy.

#[cfg(all(feature = "harness", not(target_os = "linux")))]
compile_error!(
    "croupier's harness runs on Linux only; for the library, set `default-features = false`"
);

mod sync;
mod sys;

pub use sync::{Arrival, Barrier, BarrierWaitResult, PoisonOnPanic, Poisoned};
pub use sync::{Member, Team, TimedOut, channel};

#[cfg(feature = "harness")]
mod backend;
#[cfg(feature = "harness")]
mod bench;
#[cfg(feature = "harness")]
mod capi;
#[cfg(feature = "harness")]
mod cli;
#[cfg(feature = "harness")]
mod compare;
#[cfg(feature = "harness")]
pub mod duo;
#[cfg(feature = "harness")]
mod grouping;
#[cfg(feature = "harness")]
mod program;
#[cfg(feature = "harness")]
mod random;
#[cfg(feature = "harness")]
mod record;
#[cfg(feature = "harness")]
mod report;
#[cfg(feature = "harness")]
mod ship;
#[cfg(feature = "harness")]
mod signals;
#[cfg(feature = "harness")]
mod stats;
#[cfg(feature = "harness")]
mod storm;
#[cfg(feature = "harness")]
mod stress;
#[cfg(feature = "harness")]
mod tournament;
#[cfg(feature = "harness")]
mod trial;

#[cfg(feature = "harness")]
pub use {
    backend::{Backend, ChannelBackend, ForkJoinBackend, LockBackend},
    cli::Harness,
};

#[cfg(test)]
mod testing;

/// Makes the manual's Rust snippets doctests.
#[cfg(all(doctest, feature = "harness"))]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/backends.md")]
#[doc = include_str!("../docs/barrier.md")]
#[doc = include_str!("../docs/channel.md")]
#[doc = include_str!("../docs/duo.md")]
#[doc = include_str!("../docs/strategies.md")]
#[doc = include_str!("../docs/team.md")]
struct Manual;
