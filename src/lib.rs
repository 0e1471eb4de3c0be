//! Primitives that stay fast when cores are short or busy: a [`Barrier`], a [`Team`] of threads, a one-to-one
//! [`channel`] and an [`mpmc`] channel. And a harness that races such primitives, on workloads whose results are checked.
//!
//! With `default-features = false` the crate is those four alone, on any platform. The default
//! `harness` feature needs Linux. It adds the whole `croupier` command line as `Harness`, to which a
//! program can add its own barrier, channel, thread pool, loop, lock, queue, map or Duo strategy.

// The loom build leaves out the commands, which use the rest. Modules with code that only it compiles warn again.
#![cfg_attr(croupier_loom, allow(dead_code, unused_imports))]

#[cfg(all(feature = "harness", not(target_os = "linux")))]
compile_error!(
    "croupier's harness runs on Linux only; for the library, set `default-features = false`"
);

#[warn(dead_code, unused_imports)]
mod sync;
mod sys;

pub use sync::{Arrival, Barrier, BarrierWaitResult, PoisonOnPanic, Poisoned};
pub use sync::{Member, Team, TeamBuilder, TimedOut, channel, mpmc};

#[cfg(feature = "harness")]
mod capi;
#[cfg(feature = "harness")]
mod random;
#[cfg(feature = "harness")]
mod ship;
#[cfg(feature = "harness")]
mod signals;
#[cfg(feature = "harness")]
mod stats;
#[cfg(feature = "harness")]
mod trial;
#[cfg(feature = "harness")]
mod units;

// No loom model reaches these, and they would be most of its build.
#[cfg(all(feature = "harness", not(croupier_loom)))]
mod cli;
#[cfg(all(feature = "harness", not(croupier_loom)))]
pub mod duo;
#[cfg(all(feature = "harness", not(croupier_loom)))]
mod freeze;
#[cfg(all(feature = "harness", not(croupier_loom)))]
mod grouping;
#[cfg(all(feature = "harness", not(croupier_loom)))]
mod history;
#[cfg(all(feature = "harness", not(croupier_loom)))]
mod host;
#[cfg(all(feature = "harness", not(croupier_loom)))]
mod kinds;
#[cfg(all(feature = "harness", not(croupier_loom)))]
mod last_lines;
#[cfg(all(feature = "harness", not(croupier_loom)))]
mod machine;
#[cfg(all(feature = "harness", not(croupier_loom)))]
mod program;
#[cfg(all(feature = "harness", not(croupier_loom)))]
mod race;
#[cfg(all(feature = "harness", not(croupier_loom)))]
mod record;
#[cfg(all(feature = "harness", not(croupier_loom)))]
mod report;
#[cfg(all(feature = "harness", not(croupier_loom)))]
mod storm;
#[cfg(all(feature = "harness", not(croupier_loom)))]
mod stress;
#[cfg(all(feature = "harness", not(croupier_loom)))]
mod tournament;

#[cfg(all(feature = "harness", not(croupier_loom)))]
pub use {cli::CheckFailed, kinds::*};

/// The part that has loom models.
#[cfg(all(feature = "harness", test, croupier_loom))]
mod kinds {
    pub(crate) mod barrier {
        #[allow(unreachable_pub, reason = "only the whole crate exports it")]
        mod backend;
        pub(crate) mod contenders;
        #[warn(dead_code, unused_imports)]
        mod loom_tests;
        pub(crate) mod mailboxes;
        pub(crate) mod ring;
    }
}

#[cfg(test)]
#[warn(dead_code, unused_imports)]
mod testing;

/// Makes the manual's Rust snippets doctests.
#[cfg(all(doctest, feature = "harness"))]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/backends.md")]
#[doc = include_str!("../docs/barrier.md")]
#[doc = include_str!("../docs/channel.md")]
#[doc = include_str!("../docs/duo.md")]
#[doc = include_str!("../docs/strategies.md")]
#[doc = include_str!("../docs/structures.md")]
#[doc = include_str!("../docs/team.md")]
struct Manual;
