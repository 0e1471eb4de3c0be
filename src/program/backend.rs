//! The ways in which a program can be changed without being rebuilt, and each runtime's variables for them.

use super::library::Library;
use crate::capi::stand_in::{self, StandIn};
use crate::race::MAX_THREADS;
use std::str::FromStr;
use std::{env, fmt};

/// Each sets the size of a runtime's pool. A BLAS library's own outranks OpenMP's, so all are needed.
const THREAD_COUNTS: [&str; 8] = [
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "BLIS_NUM_THREADS",
    "RAYON_NUM_THREADS",
    "TOKIO_WORKER_THREADS",
    "POLARS_MAX_THREADS",
    "GOMAXPROCS",
];

/// What sets OpenMP's way of waiting, with the values for `omp-active` and `omp-passive`. The runtimes' own
/// variables only repeat the policy, but they outrank it, and a program may set a default for them.
const OPENMP_WAITING: [(&str, Option<[&str; 2]>); 4] = [
    ("OMP_WAIT_POLICY", Some(["active", "passive"])),
    ("GOMP_SPINCOUNT", Some(["30000000000", "0"])),
    ("KMP_BLOCKTIME", Some(["infinite", "0"])),
    ("KMP_LIBRARY", None),
];

/// An idle worker spins for two to this power of cycles, which is some 0.1 ms, where the default is 0.1 s.
const OPENBLAS_SPIN: (&str, &str) = ("OPENBLAS_THREAD_TIMEOUT", "18");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Backend {
    /// The program as it is.
    Default,
    /// The same, named after the C library's barrier.
    Pthread,
    StandIn(StandIn),
    /// With its OpenMP runtime's own way of waiting.
    OmpDefault,
    OmpActive,
    OmpPassive,
    BlasPassive,
    YieldGuard,
    Threads(usize),
}

impl Backend {
    /// All but the thread counts.
    pub(super) fn fixed() -> impl Iterator<Item = Self> {
        let first = [Self::Default, Self::Pthread].into_iter();
        let openmp = [Self::OmpDefault, Self::OmpActive, Self::OmpPassive];
        let stand_ins = StandIn::ALL.map(Self::StandIn);
        (first.chain(stand_ins).chain(openmp)).chain([Self::BlasPassive, Self::YieldGuard])
    }

    pub(crate) fn names() -> String {
        String::from_iter(Self::fixed().map(|one| format!("{one}, "))) + "threads-N"
    }

    /// Whether it leaves the program and its environment as they are.
    pub(crate) fn is_untouched(self) -> bool {
        match self {
            Self::OmpDefault => self.overrides().is_empty(),
            _ => matches!(self, Self::Default | Self::Pthread),
        }
    }

    /// The variables that it sets, or with None unsets. A race and `exec` both go by these alone.
    pub(crate) fn variables(self) -> Vec<(&'static str, Option<String>)> {
        let openmp = |policy: Option<usize>| {
            let value = |values: Option<[&str; 2]>| Some(values?[policy?].to_owned());
            OPENMP_WAITING
                .map(|(name, values)| (name, value(values)))
                .into()
        };
        match self {
            Self::Default | Self::Pthread | Self::YieldGuard => Vec::new(),
            Self::StandIn(it) => vec![(stand_in::VARIABLE, Some(it.name().to_owned()))],
            Self::OmpDefault => openmp(None),
            Self::OmpActive => openmp(Some(0)),
            Self::OmpPassive => openmp(Some(1)),
            Self::BlasPassive => vec![(OPENBLAS_SPIN.0, Some(OPENBLAS_SPIN.1.to_owned()))],
            Self::Threads(count) => THREAD_COUNTS
                .map(|name| (name, Some(count.to_string())))
                .into(),
        }
    }

    /// Those of its variables that the user has set.
    pub(super) fn overrides(self) -> Vec<&'static str> {
        let names = self.variables().into_iter().map(|(name, _)| name);
        names.filter(|name| env::var_os(name).is_some()).collect()
    }

    pub(super) fn library(self) -> Option<Library> {
        match self {
            Self::StandIn(_) => Some(Library::Preload),
            Self::YieldGuard => Some(Library::YieldGuard),
            _ => None,
        }
    }

    /// Whether its variables are all there is to it.
    pub(crate) fn needs_no_library(self) -> bool {
        self.library().is_none()
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Default => "default",
            Self::Pthread => "pthread",
            Self::StandIn(stand_in) => stand_in.name(),
            Self::OmpDefault => "omp-default",
            Self::OmpActive => "omp-active",
            Self::OmpPassive => "omp-passive",
            Self::BlasPassive => "blas-passive",
            Self::YieldGuard => "yield-guard",
            Self::Threads(count) => return write!(f, "threads-{count}"),
        })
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
        let count = proper
            .strip_prefix("threads-")
            .and_then(|it| it.parse().ok());
        let threads = count.filter(|it| (1..=MAX_THREADS).contains(it));
        let found = Self::fixed().find(|one| one.to_string() == proper);
        found.or(threads.map(Self::Threads)).ok_or_else(|| {
            let names = Self::names();
            format!("a program cannot be run on {name:?}; expected one of {names}, with N from 1 to {MAX_THREADS}")
        })
    }
}
