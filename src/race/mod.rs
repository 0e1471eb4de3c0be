//! The one engine. A plan's contenders take turns in each of its situations, and `judge` says what
//! follows from their trials. It names no kind of primitive, and does not know threads from processes.

mod contender;
pub(crate) mod judge;
mod machine;
mod plan;
mod results;
mod schedule;
mod situation;
mod tally;
#[cfg(test)]
mod tests;

pub(crate) use contender::{Contender, Failure, Identity, Role, Turn};
pub(crate) use machine::{Allowance, Progress, run};
pub(crate) use plan::{ExtraTrials, MAX_TRIALS, Plan, Race, Rules};
pub(crate) use results::{Cell, Faulty, Results, Summary};
pub(crate) use situation::{
    IMBALANCE, Kind, LOAD, MAX_THREADS, RATE, Situation, THREADS, WORK, Workload, parameters,
};
