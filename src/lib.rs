//! Barriers, raced on card games.

#[cfg(not(target_os = "linux"))]
compile_error!("croupier runs on Linux only: it is built on futexes, affinity masks and cgroups");

mod sys;

#[cfg(feature = "harness")]
mod cli;
#[cfg(feature = "harness")]
pub mod duo;
#[cfg(feature = "harness")]
mod record;
#[cfg(feature = "harness")]
mod report;
#[cfg(feature = "harness")]
mod signals;
#[cfg(feature = "harness")]
mod stats;
#[cfg(feature = "harness")]
mod tournament;

#[cfg(feature = "harness")]
pub use cli::Harness;
