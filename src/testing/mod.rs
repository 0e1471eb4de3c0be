//! What the unit tests of threaded code share.

pub(crate) mod contract;
#[cfg(croupier_loom)]
pub(crate) mod model;
mod threads;

pub(crate) use threads::{on_threads, try_on_threads};
