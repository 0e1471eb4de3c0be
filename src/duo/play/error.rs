//! What can go wrong in setting up or playing a round.

use crate::duo::engine::{Cause, Offence};
use crate::duo::{MAX_PLAYERS, MAX_TURNS, MIN_PLAYERS};

/// Why a round could not be played to its end.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There are fewer than 2 or more than 7 players.
    #[error("Duo takes {MIN_PLAYERS} to {MAX_PLAYERS} players, not {0}")]
    Players(usize),
    /// The turn limit is 0 or above a million.
    #[error("the turn limit must be 1 to {MAX_TURNS}, not {0}")]
    TurnLimit(u32),
    /// No strategy has this name.
    #[error(
        "unknown strategy {name:?}{}; the strategies are {}",
        nearest.as_ref().map(|name| format!(" (did you mean {name}?)")).unwrap_or_default(),
        known.join(", ")
    )]
    #[non_exhaustive]
    UnknownStrategy {
        /// The name as it was given.
        name: String,
        /// The known name that is most like it, if any is close.
        nearest: Option<String>,
        /// All the known names.
        known: Vec<String>,
    },
    /// A strategy moved illegally or panicked.
    #[error("strategy {strategy} in seat {seat} {offence} (seed {seed}, round {round})")]
    #[non_exhaustive]
    Misplay {
        /// The strategy's name.
        strategy: String,
        /// Where it sat.
        seat: usize,
        /// What it did.
        offence: Offence,
        /// The seed of the run.
        seed: u64,
        /// The round's number in the run, from 1.
        round: u64,
    },
}

impl Error {
    pub(crate) fn offence(&self) -> Option<&Offence> {
        match self {
            Self::Misplay { offence, .. } => Some(offence),
            _ => None,
        }
    }

    /// Whether a player only gave up because the run was ending.
    pub(crate) fn is_stop(&self) -> bool {
        self.offence().is_some_and(|it| it.cause() == Cause::Stop)
    }

    pub(crate) fn misplay(
        name: &str,
        seat: usize,
        offence: Offence,
        seed: u64,
        round: u64,
    ) -> Self {
        Self::Misplay {
            strategy: name.to_owned(),
            seat,
            offence,
            seed,
            round,
        }
    }
}
