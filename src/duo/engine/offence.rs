//! Moves that end a round early.

use crate::duo::cards::Card;

/// What a strategy did wrong.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Offence {
    /// It played a card that was not in its hand.
    #[error("played {0}, which it does not hold")]
    NotHeld(Card),
    /// It played a card that did not fit.
    #[error("played {0}, which does not fit")]
    DoesNotFit(Card),
    /// It panicked, with this message.
    #[error("panicked with {0:?}")]
    Panicked(String),
    /// Only the command line reports this, since it alone has a clock; no part of the API.
    #[doc(hidden)]
    #[non_exhaustive]
    #[error("has not returned from {entry} after {seconds} s")]
    Stalled { entry: &'static str, seconds: u64 },
    /// Only the command line has bots and people for players; no part of the API.
    #[doc(hidden)]
    #[error("{}", .0.what)]
    Trouble(Trouble),
}

/// Why a player that is no linked strategy made no move.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trouble {
    cause: Cause,
    what: String,
    last_lines: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    /// Any of the player's own but the next three.
    Fault,
    Late,
    /// Its process has never answered.
    Mute,
    Retired,
    /// The machine would not start another process.
    Machine,
    /// The run was interrupted, or the person left.
    Stop,
}

impl Trouble {
    /// `what` follows the player's name.
    pub(crate) fn new(cause: Cause, what: impl Into<String>) -> Self {
        Self {
            cause,
            what: what.into(),
            last_lines: Vec::new(),
        }
    }

    pub(crate) fn with_last_lines(self, last_lines: Vec<String>) -> Self {
        Self { last_lines, ..self }
    }
}

impl From<Trouble> for Box<Offence> {
    fn from(trouble: Trouble) -> Self {
        Self::new(Offence::Trouble(trouble))
    }
}

impl Offence {
    pub(crate) fn cause(&self) -> Cause {
        match self {
            Self::Trouble(trouble) => trouble.cause,
            _ => Cause::Fault,
        }
    }

    pub(crate) fn is_own_fault(&self) -> bool {
        !matches!(self.cause(), Cause::Machine | Cause::Stop)
    }

    /// Of a bot's standard error.
    pub(crate) fn last_lines(&self) -> &[String] {
        match self {
            Self::Trouble(trouble) => &trouble.last_lines,
            _ => &[],
        }
    }
}

/// An offence as the engine sees it, which knows seats but no names or seeds.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Fault {
    pub(crate) seat: usize,
    pub(crate) offence: Offence,
}
