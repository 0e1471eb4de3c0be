//! The library's own tests, which need no harness.

mod barrier;
#[cfg(croupier_loom)]
mod loom_tests;
mod poison;
