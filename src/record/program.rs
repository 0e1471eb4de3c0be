//! The record of `bench -- COMMAND`.

use super::LastLines;
use super::bench::validate::{
    AMOUNTS, SHARES, not_zero, validate_cells, validate_shares, validate_time, within,
};
use super::bench::{self, Bench, Role, Situation};
use crate::stats::{self, Estimate};
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;

const SECONDS: RangeInclusive<f64> = 1e-9..=1e9;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Program {
    /// The words of the command that was raced.
    #[serde(default)]
    pub(crate) program: Vec<String>,
    #[serde(default)]
    pub(crate) seed: u64,
    #[serde(default)]
    pub(crate) same_output: bool,
    /// The user's own OpenMP variables, which would have overridden the policies.
    #[serde(default)]
    pub(crate) unset: Vec<String>,
    pub(crate) baseline: Option<String>,
    pub(crate) margin: Option<f64>,
    pub(crate) foreign_load: Option<f64>,
    #[serde(default)]
    pub(crate) notes: Vec<String>,
    /// What ended the race, and what the program last printed then.
    pub(crate) failure: Option<String>,
    pub(crate) last_lines: Option<LastLines>,
    pub(crate) cells: Vec<Cell>,
    /// How long the run took that profiled the barriers.
    pub(crate) profile_seconds: Option<f64>,
    /// In the order of their first use.
    #[serde(default)]
    pub(crate) barriers: Vec<Barrier>,
}

/// One backend beside one number of busy threads.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Cell {
    pub(crate) backend: String,
    pub(crate) load: usize,
    pub(crate) seconds: Estimate,
    pub(crate) cpu_seconds: f64,
    /// In the order of their blocks, so that those of one load pair up by index.
    #[serde(default)]
    pub(crate) trials: Vec<Trial>,
}

/// One run of the program. Its CPU time includes its children's.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Trial {
    pub(crate) seconds: f64,
    pub(crate) cpu_seconds: f64,
    /// It took too long and was killed, so a whole run would take longer still.
    #[serde(default)]
    pub(crate) stopped: bool,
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

impl Cell {
    /// `trials` must not be empty.
    pub(crate) fn summarising(backend: &str, load: usize, trials: Vec<Trial>) -> Self {
        Self {
            backend: backend.to_owned(),
            load,
            seconds: stats::median(trials.iter().map(|trial| trial.seconds)),
            cpu_seconds: stats::median(trials.iter().map(|trial| trial.cpu_seconds)).median,
            trials,
        }
    }

    pub(crate) fn stopped_trials(&self) -> usize {
        self.trials.iter().filter(|trial| trial.stopped).count()
    }

    fn as_bench(&self) -> bench::Cell {
        let trial = |trial: &Trial| bench::Trial {
            rounds: 1,
            ns: (1e9 * trial.seconds).round() as u64,
            cpu_ns: (1e9 * trial.cpu_seconds).round() as u64,
            ..bench::Trial::default()
        };
        bench::Cell {
            backend: self.backend.clone(),
            name_in_code: None,
            role: Role::Barrier,
            situation: Situation::of_program(self.load),
            ns_per_round: self.seconds.times(1e9),
            cpu_ns_per_round: 1e9 * self.cpu_seconds,
            switches_per_round: None,
            latency_ns: Default::default(),
            latency_histogram: None,
            fairness: None,
            longest_wait_ns: None,
            trial_time_ns: None,
            trials: self.trials.iter().map(trial).collect(),
        }
    }

    fn validate(&self) -> Result<(), String> {
        validate_time("seconds", self.seconds, SECONDS)?;
        within("cpu_seconds", Some(self.cpu_seconds), AMOUNTS, "time")?;
        self.trials.iter().try_for_each(|trial| {
            within("a trial's seconds", Some(trial.seconds), SECONDS, "time")?;
            within(
                "a trial's cpu_seconds",
                Some(trial.cpu_seconds),
                AMOUNTS,
                "time",
            )
        })
    }
}

impl Barrier {
    fn validate(&self) -> Result<(), String> {
        not_zero("threads", self.threads)?;
        not_zero("rounds", self.rounds)?;
        within("seconds", Some(self.seconds), AMOUNTS, "time")?;
        let part = 0.0..=self.waiting_share;
        within("waiting_share", Some(self.waiting_share), SHARES, "share")?;
        within(
            "imbalance_share",
            Some(self.imbalance_share),
            part.clone(),
            "part of the waiting",
        )?;
        within(
            "overhead_share",
            Some(self.overhead_share),
            part,
            "part of the waiting",
        )?;
        (self.last_to_arrive.iter())
            .try_for_each(|&share| within("last_to_arrive", Some(share), SHARES, "share"))
    }
}

impl Program {
    /// The race as a `bench` whose trials are one round each, to be judged and compared as one.
    pub(crate) fn as_bench(&self) -> Bench {
        let mut bench = Bench {
            seed: self.seed,
            baseline: self.baseline.clone(),
            margin: self.margin,
            foreign_load: self.foreign_load,
            failure: self.failure.clone(),
            cells: self.cells.iter().map(Cell::as_bench).collect(),
            ..Bench::default()
        };
        bench.derive();
        bench
    }

    /// Names the first impossible field.
    pub(super) fn validate(&self) -> Result<(), String> {
        validate_shares(self.foreign_load, self.margin)?;
        within("profile_seconds", self.profile_seconds, SECONDS, "time")?;
        let cells = self.cells.iter();
        validate_cells(
            cells.map(|cell| (&*cell.backend, (&cell.backend, cell.load), cell.validate())),
        )?;
        let mut barriers = self.barriers.iter().zip(0..);
        barriers.try_for_each(|(barrier, index)| {
            (barrier.validate()).map_err(|fault| format!("barrier {index}: {fault}"))
        })
    }
}
