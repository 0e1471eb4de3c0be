//! Barriers, raced on card games.

#[cfg(not(target_os = "linux"))]
compile_error!("croupier runs on Linux only: it is built on futexes, affinity masks and cgroups");

mod sync;
mod sys;

pub use sync::{Barrier, BarrierWaitResult, Poisoned};

#[cfg(feature = "harness")]
mod bench;
#[cfg(feature = "harness")]
mod cli;
#[cfg(feature = "harness")]
pub mod duo;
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
#[cfg(all(test, feature = "harness"))]
mod testing;
#[cfg(feature = "harness")]
mod tournament;

#[cfg(feature = "harness")]
pub use {cli::Harness, sync::Backend};
