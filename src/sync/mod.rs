//! The library: all that `default-features = false` ships.

mod barrier;
pub mod channel;
pub mod mpmc;
// The one switch between the real world and loom's, so that loom checks the code that ships.
#[cfg_attr(all(test, croupier_loom), path = "../testing/loom_shim.rs")]
pub(crate) mod shim;
mod team;
#[cfg(test)]
mod tests;
mod unread;
pub(crate) mod wait;

#[cfg(test)]
pub(crate) use barrier::made_up::MadeUp;
pub use barrier::{Arrival, Barrier, BarrierWaitResult, PoisonOnPanic, Poisoned};
pub use team::{Member, Team, TeamBuilder, TimedOut};
