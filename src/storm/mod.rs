//! Signal storms, against our own tables or any other process.

mod child;
mod program;
mod sender;
mod table;

pub(crate) use program::{storm_pid, storm_program};
pub(crate) use sender::Plan;
pub(crate) use table::storm_table;

use crate::record::storm::Target;
use std::io;
use std::time::Duration;

/// How long a process may take to answer, to make room in its queue or to stop.
const PATIENCE: Duration = Duration::from_secs(5);

/// How long a game may take, which beside busy neighbours is long on a poor barrier.
const GAME_PATIENCE: Duration = Duration::from_secs(60);

/// Why a storm ended otherwise than planned.
#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error("hung: it did not {0} within {1:?}")]
    Hung(&'static str, Duration),
    #[error("it ended before it was told to stop")]
    Died,
    #[error("it crashed while stopping")]
    Crashed,
    #[error("{0}")]
    Accounts(String),
    #[error("cannot start it: {0}")]
    Start(io::Error),
    #[error("cannot signal it: {0}")]
    Signal(#[from] io::Error),
    #[error("interrupted")]
    Interrupted,
}

/// Fills in a target's record, keeping whatever `storm` had noted before any failure.
fn recorded(name: String, storm: impl FnOnce(&mut Target) -> Result<(), Failure>) -> Target {
    let mut target = Target {
        name,
        ..Default::default()
    };
    target.failure = storm(&mut target).err().map(|failure| failure.to_string());
    target
}
