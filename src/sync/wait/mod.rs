//! How every primitive waits: whether to spin, yield or sleep, and how sleepers are woken.

mod census;
mod event_count;
mod per_cpu;
mod policy;
pub(crate) mod shim;

pub(crate) use event_count::EventCount;
pub(crate) use policy::{Policy, Turn};

pub(super) use census::Census;
pub(super) use per_cpu::{Padded, PerCpu};
