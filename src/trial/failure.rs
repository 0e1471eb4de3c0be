//! The ways in which a trial can go wrong.

use crate::sys::limits::CannotStartThread;
use std::io;

/// Something that no correct backend does. Each kind of primitive declares its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Fault(pub(crate) &'static str);

/// Why a trial has no result.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error("{fault}{}", round.map(|round| format!(", in round {round}")).unwrap_or_default())]
    Fault { fault: Fault, round: Option<u64> },
    /// A fault that has its own words, and lines that prove it.
    #[error("{what}")]
    Wrong { what: String, proof: Vec<String> },
    #[error(transparent)]
    Spawn(#[from] CannotStartThread),
    /// With what it would not do.
    #[error("cannot {0}: {1}")]
    Machine(&'static str, io::Error),
    #[error("interrupted")]
    Interrupted,
}

impl Failure {
    pub(crate) fn machine(wanted: &'static str) -> impl Fn(io::Error) -> Self {
        move |error| Self::Machine(wanted, error)
    }

    pub(crate) fn of_pinning(error: io::Error) -> Self {
        Self::Machine("pin a thread", error)
    }

    /// The machine's limits are no fault of the backend's.
    pub(crate) fn is_fault(&self) -> bool {
        matches!(self, Self::Fault { .. } | Self::Wrong { .. })
    }
}

impl Fault {
    pub(super) const HANG: Self = Self("hang: its threads did not finish");
    pub(super) const PANIC: Self = Self("panic");
    pub(crate) const TEAM: Self = Self("wrong team: it must make one handle for each thread");

    pub(crate) fn in_round(self, round: u64) -> Failure {
        Failure::Fault {
            fault: self,
            round: Some(round),
        }
    }
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        Self::Fault { fault, round: None }
    }
}
