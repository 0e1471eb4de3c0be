//! What the unit tests of threaded code share.

pub(crate) mod contract;
mod cpu;
#[cfg(croupier_loom)]
pub(crate) mod model;
mod threads;

pub(crate) use cpu::{current_cpu, pretend_cpu};
pub(crate) use threads::{on_threads, try_on_threads, watched};
