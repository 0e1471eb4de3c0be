//! How every primitive waits: whether to spin, yield or sleep, and how sleepers are woken.

mod backoff;
mod ban;
mod census;
mod contest;
mod core_sleepers;
mod deadline;
mod event_count;
mod per_cpu;
mod policy;
mod tuner;

pub(crate) use deadline::Deadline;
pub(crate) use event_count::EventCount;
pub(crate) use per_cpu::Padded;
pub(crate) use policy::{Policy, Turn};

pub(super) use census::Census;
pub(super) use contest::Mode;
pub(super) use core_sleepers::{CoreSleepers, Duty};
pub(super) use per_cpu::PerCpu;
pub(super) use tuner::Tuner;

/// Times here are in nanoseconds.
const MICROSECOND: u64 = 1000;
const MILLISECOND: u64 = 1000 * MICROSECOND;

/// Bounds the time that it takes to notice that a busy stranger has left. Each look that finds
/// it still there costs a time slice or two, which at a quarter of this came to 5% of the time.
pub(crate) const LONGEST_BAN: u64 = 1000 * MILLISECOND;
