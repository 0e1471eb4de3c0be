//! What any timed or stressed team needs: to start together, agree on an end, and be watched.

mod conditions;
mod delay;
mod ending;
mod failure;
mod jolts;
mod launch;
mod load;
mod lobby;
#[cfg(all(test, croupier_loom))]
#[warn(dead_code, unused_imports)]
mod loom_tests;
mod measurement;
mod meter;
pub(crate) mod operator;
mod quantity;
pub(crate) mod real_time;
mod strays;
pub(crate) mod watchdog;

pub(crate) use conditions::Conditions;
pub(crate) use delay::{Delay, Delayer, compute};
pub(crate) use ending::{End, Ending};
pub(crate) use failure::{Failure, Fault};
pub(crate) use jolts::jolted;
pub(crate) use launch::{Launch, launch_threads};
pub(crate) use load::Load;
pub(crate) use lobby::Lobby;
pub(crate) use measurement::{Measurement, Runner, Trial};
pub(crate) use meter::{Meter, Reading};
pub(crate) use quantity::{
    Choices, FAIRNESS, LONGEST_WAIT, Metric, Parameter, TAIL, UNBOUNDED, Unit, Values,
    combinations, drawn, equal_by_address, fairness, paired, unpaired, value_of,
};
pub(crate) use strays::Bystanders;
pub(crate) use watchdog::Control;
