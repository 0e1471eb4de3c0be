//! The library under loom.

mod barrier;
mod channel;
mod team;
