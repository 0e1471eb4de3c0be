//! Racing backends: a plan of situations, each run as interleaved trials whose results are checked.

mod contender;
mod meter;
mod plan;
mod session;
mod stopwatch;
pub(crate) mod workload;

pub(crate) use contender::Contender;
pub(crate) use plan::{MAX_THREADS, Machine, Plan, Request};
pub(crate) use session::run;
