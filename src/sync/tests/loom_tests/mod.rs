//! The library under loom.

mod barrier;
mod channel;
mod mpmc;
mod team;
