#![doc = include_str!("README.md")]

mod backoff;
pub(crate) mod ban;
mod census;
mod core_sleepers;
mod crowd;
mod crowd_policy;
mod deadline;
mod event_count;
mod history;
mod peer;
mod per_cpu;
mod policy;
mod spin;
mod tuner;
mod waiter;

pub(crate) use deadline::Deadline;
pub(crate) use event_count::EventCount;
pub(crate) use per_cpu::{Padded, PerCpu};
pub(crate) use policy::{Policy, Yielded};

pub(super) use crowd::Crowd;
pub(super) use crowd_policy::Supply;
pub(super) use history::History;
pub(super) use peer::Peer;
pub(super) use spin::quick_looks;
pub(super) use waiter::{Goal, Sleepers, Until, Waiter};

/// Times here are in nanoseconds.
const MICROSECOND: u64 = 1000;
const MILLISECOND: u64 = 1000 * MICROSECOND;

/// Bounds the time that it takes to notice that an unrelated busy thread has left. Each look that finds
/// it still there costs a time slice or two, which at a quarter of this came to 5% of the time.
pub(crate) const LONGEST_BAN: u64 = 1000 * MILLISECOND;
