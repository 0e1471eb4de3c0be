//! Racing and profiling other people's programs, as they are.

mod backend;
mod barriers;
mod failure;
mod first_runs;
mod input;
mod job;
mod launch;
mod library;
mod lineup;
mod obstacle;
mod output;
mod plan;
pub(crate) mod profile;
mod race;
pub(crate) mod record;
mod runner;
mod survey;
pub(crate) mod sweep;
mod variant;

pub(crate) use backend::Backend;
pub(crate) use failure::Failure;
pub(crate) use input::Input;
pub(crate) use job::Job;
pub(crate) use launch::exec;
pub(crate) use plan::{Field, Request, Strictness, Variants};
pub(crate) use race::race;
