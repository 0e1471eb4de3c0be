//! Racing and profiling other people's programs, as they are.

mod backend;
mod failure;
mod input;
mod launch;
mod library;
mod obstacle;
mod output;
mod plan;
mod race;
pub(crate) mod record;
mod runner;
mod survey;

pub(crate) use backend::Backend;
pub(crate) use failure::Failure;
pub(crate) use input::Input;
pub(crate) use launch::exec;
pub(crate) use plan::Request;
pub(crate) use race::race;
