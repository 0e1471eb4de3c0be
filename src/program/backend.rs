//! The ways in which a program can be made to wait without being rebuilt.

use crate::capi::stand_in::StandIn;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Backend {
    /// The program as it is, on the C library's barrier.
    Pthread,
    StandIn(StandIn),
    /// The program as it is, with its OpenMP runtime's default wait policy.
    OmpDefault,
    OmpActive,
    OmpPassive,
}

impl Backend {
    pub(super) fn all() -> impl Iterator<Item = Self> {
        let openmp = [Self::OmpDefault, Self::OmpActive, Self::OmpPassive];
        let stand_ins = StandIn::ALL.map(Self::StandIn);
        [Self::Pthread].into_iter().chain(stand_ins).chain(openmp)
    }

    pub(crate) fn names() -> String {
        Vec::from_iter(Self::all().map(Self::name)).join(", ")
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Pthread => "pthread",
            Self::StandIn(stand_in) => stand_in.name(),
            Self::OmpDefault => "omp-default",
            Self::OmpActive => "omp-active",
            Self::OmpPassive => "omp-passive",
        }
    }

    pub(crate) fn is_untouched(self) -> bool {
        matches!(self, Self::Pthread | Self::OmpDefault)
    }

    pub(super) fn is_openmp(self) -> bool {
        !matches!(self, Self::Pthread | Self::StandIn(_))
    }

    /// Its value of `OMP_WAIT_POLICY`.
    pub(crate) fn wait_policy(self) -> Option<&'static str> {
        match self {
            Self::OmpActive => Some("active"),
            Self::OmpPassive => Some("passive"),
            _ => None,
        }
    }
}

impl FromStr for Backend {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let name = name.trim().to_lowercase();
        // Ours goes by that name in every other race.
        let proper = match &*name {
            "croupier" => "adaptive",
            other => other,
        };
        let found = Self::all().find(|one| one.name() == proper);
        found.ok_or_else(|| {
            let names = Self::names();
            format!("a program cannot be run on {name:?}; expected one of {names}")
        })
    }
}
