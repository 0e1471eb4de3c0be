//! The C functions. They are compiled apart, from `root.rs`, and the harness shares only these files.
#![allow(unsafe_code)]

pub(crate) mod futex;
pub(crate) mod profile;
pub(crate) mod stand_in;

#[cfg(test)]
#[allow(dead_code, unused_imports, reason = "it is here for its own tests")]
mod crates;
#[cfg(all(test, croupier_loom))]
mod lease;
#[cfg(all(test, croupier_loom))]
#[warn(dead_code, unused_imports)]
mod loom_tests;
