//! Whatever can run one trial in a situation: a backend on threads, or a program as a process.

use super::Situation;
use crate::signals::Latch;
use crate::trial::Measurement;
use std::time::Duration;

pub(crate) trait Contender {
    fn identity(&self) -> &Identity;

    /// `pins` are the CPUs to pin workers to, if any.
    fn run(&self, turn: &Turn, pins: &[usize], interrupt: &Latch) -> Result<Measurement, Failure>;
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Identity {
    /// Backends of different kinds may share one, as std's do.
    pub(crate) name: String,
    /// What a program calls it.
    pub(crate) name_in_code: Option<String>,
    pub(crate) role: Role,
}

/// What a backend is compared as.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Role {
    /// It could be advised.
    #[default]
    Candidate,
    /// It plays the ship without a barrier, so it is ranked but never advised.
    Ring,
    /// It only spins, or does nothing: a bound to measure against, and no choice for a program.
    Floor,
    /// A program's variant that prints something else, so it is shown but never ranked.
    OtherOutput,
}

/// What every contender of one block is asked to do.
pub(crate) struct Turn<'a> {
    pub(crate) situation: &'a Situation,
    pub(crate) seed: u64,
    pub(crate) time: Duration,
    pub(crate) records_latency: bool,
}

/// Why a trial has no result, with what to tell the user.
#[derive(Debug)]
pub(crate) enum Failure {
    /// The contender is wrong. It loses all its times, and the others go on.
    Fault(String),
    /// The same, but it has left something running that would distort their times.
    LastingFault(String),
    /// The machine cannot do what was asked, so the race ends.
    Fatal(String),
    Interrupted,
}

impl Identity {
    pub(crate) fn named(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            ..Self::default()
        }
    }
}
