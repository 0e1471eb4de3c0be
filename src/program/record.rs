//! What a program's race has found.

use crate::last_lines::LastLines;
use crate::race::{Kind, LOAD, Results, Situation};
use serde::{Deserialize, Serialize};
use std::ffi::OsString;

/// Its baselines are the names of the program as it is.
static KIND: Kind = Kind {
    baselines: &["pthread", "omp-default"],
    ..Kind::new("program", "backend")
};

pub(crate) fn situation(load: usize) -> Situation {
    Situation {
        kind: &KIND,
        workload: String::new(),
        values: vec![(&LOAD, load as f64)],
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Program {
    /// The words of the command that was raced.
    pub(crate) program: Vec<String>,
    pub(crate) same_output: bool,
    /// The user's own OpenMP variables, which would have overridden the policies.
    pub(crate) unset: Vec<String>,
    /// Of the first run that failed.
    pub(crate) last_lines: Option<LastLines>,
    /// How long the run took that profiled the barriers.
    pub(crate) profile_seconds: Option<f64>,
    /// In the order of their first use.
    pub(crate) barriers: Vec<Barrier>,
    #[serde(flatten, skip_deserializing)]
    pub(crate) results: Results,
}

impl Program {
    /// With nothing found yet.
    pub(crate) fn of(words: &[OsString]) -> Self {
        Self {
            program: words.iter().map(|it| it.display().to_string()).collect(),
            ..Self::default()
        }
    }
}

/// The profile of one barrier, and of any that were made again in its place.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Barrier {
    pub(crate) threads: u64,
    pub(crate) rounds: u64,
    #[serde(default)]
    pub(crate) times_made: u64,
    /// From its first arrival to the end of its last round.
    #[serde(default)]
    pub(crate) seconds: f64,
    /// The part of its threads' time in those seconds that they spent in it. The next two add up to it.
    pub(crate) waiting_share: f64,
    /// What they would wait for the slowest thread even at a barrier that cost nothing.
    #[serde(default)]
    pub(crate) imbalance_share: f64,
    #[serde(default)]
    pub(crate) overhead_share: f64,
    /// Each thread's share of the rounds, from the oldest thread on.
    pub(crate) last_to_arrive: Vec<f64>,
}
