//! Racing backends: a plan of situations, each run as interleaved trials whose results are checked.

mod contender;
pub(crate) mod crew;
mod delay;
mod failure;
mod load;
mod meter;
mod plan;
mod rounds;
mod session;
mod voyage;

pub(crate) use contender::Contender;
pub(crate) use crew::Conditions;
pub(crate) use delay::{Delay, Delayer};
pub(crate) use failure::{Failure, Fault};
pub(crate) use load::Load;
pub(crate) use plan::{MAX_THREADS, Machine, Plan, Request};
pub(crate) use session::run;
