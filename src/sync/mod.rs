//! The library: all that `default-features = false` ships.

mod barrier;
pub(crate) mod wait;

pub use barrier::{Barrier, BarrierWaitResult, Poisoned};
