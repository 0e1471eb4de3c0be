//! The library's own tests, which need no harness.

mod barrier;
mod channel;
#[cfg(croupier_loom)]
mod loom_tests;
mod loops;
mod mpmc;
mod poison;
mod team;
