//! Racing backends: a plan of situations, each run as interleaved trials whose results are checked.

mod contender;
mod cut;
mod meter;
mod plan;
mod pool_threads;
mod request;
mod session;
mod stopwatch;
mod tally;
pub(crate) mod workload;

pub(crate) use contender::Contender;
pub(crate) use plan::Plan;
pub(crate) use request::{Allowance, MAX_THREADS, MAX_TRIALS, Request, UntilDecided};
pub(crate) use session::{MOST_SUSPENSIONS, run};
pub(crate) use stopwatch::Stopwatch;
