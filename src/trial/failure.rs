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
    #[error(transparent)]
    Spawn(#[from] CannotStartThread),
    #[error("cannot pin a thread: {0}")]
    Pin(io::Error),
    #[error("interrupted")]
    Interrupted,
}

impl Fault {
    pub(super) const HANG: Self = Self("hang: its threads did not finish");
    pub(super) const PANIC: Self = Self("panic");
    pub(super) const TEAM: Self = Self("wrong team: it must make one handle for each thread");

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
