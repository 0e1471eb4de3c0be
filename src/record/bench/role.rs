//! What a backend is, and which others it is compared with.

use serde::{Deserialize, Serialize};

/// A kind of primitive. Each has its own contenders, and its own advice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Kind {
    Barrier,
    Channel,
    ForkJoin,
    Lock,
}

impl Kind {
    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Barrier => "barrier",
            Self::Channel => "channel",
            Self::ForkJoin => "thread pool",
            Self::Lock => "lock",
        }
    }
}

/// What a backend is compared as.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Role {
    #[default]
    Barrier,
    /// Plays the ship without a barrier.
    Ring,
    /// A barrier that only spins: a bound to measure against, and no choice for a program.
    Floor,
    Channel,
    ForkJoin,
    Lock,
}

impl Role {
    /// The fields in which a verdict names a winner.
    pub(crate) const RANKED_GROUPS: [fn(Self) -> bool; 2] = [Self::is_ranked, Self::can_be_advised];

    pub(crate) fn kind(self) -> Kind {
        match self {
            Self::Barrier | Self::Ring | Self::Floor => Kind::Barrier,
            Self::Channel => Kind::Channel,
            Self::ForkJoin => Kind::ForkJoin,
            Self::Lock => Kind::Lock,
        }
    }

    fn is_ranked(self) -> bool {
        self != Self::Floor
    }

    pub(crate) fn can_be_advised(self) -> bool {
        !matches!(self, Self::Ring | Self::Floor)
    }
}
