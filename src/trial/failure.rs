//! The ways in which a trial can go wrong.

use crate::sys::limits::CannotStartThread;
use std::io;

/// Something that no correct backend does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Fault {
    #[error("early release: a thread left before all had arrived")]
    EarlyRelease,
    #[error("lapped thread: one thread got a whole round ahead of another")]
    Lapped,
    #[error("wrong number of leaders: each round must have exactly one")]
    Leaders,
    #[error("stale data: a write from before the wait was not visible after it")]
    StaleData,
    #[error("wrong result: the game differs from its replay on one thread")]
    WrongGame,
    #[error(
        "wrong answer: poison must fail a round for all its threads alike, and no earlier round"
    )]
    Poison,
    #[error("skipped message: one was lost, or overtaken by a later one")]
    Skipped,
    #[error("repeated message: one arrived again, or after a later one")]
    Repeated,
    #[error(
        "early join: an index had not run, or its write was not visible, when the run returned"
    )]
    EarlyJoin,
    #[error("extra run: an index ran twice in one round, or was out of range")]
    ExtraRun,
    #[error("overlap: two threads were inside the lock at once, or one missed the other's write")]
    Overlap,
    #[error("hang: its threads did not finish")]
    Hang,
    #[error("panic")]
    Panic,
    #[error("wrong team: it must make one handle for each thread")]
    Team,
}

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
