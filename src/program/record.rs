//! What a program's race has found.

use super::profile::{Profile, Thread};
use super::sweep::Swept;
use super::{Field, Job, Request, Strictness};
use crate::last_lines::LastLines;
use crate::race::{Kind, LOAD, Results, Role, Situation};
use crate::trial::{Metric, Unit};
use serde::{Deserialize, Serialize};

pub(crate) static PEAK_MEMORY: Metric = Metric {
    field: "peak_bytes",
    heading: "memory",
    legend: "Memory is the peak of the largest process, and switches are context switches. Both are medians.",
    unit: Unit::Bytes,
    is_untimed: false,
};

/// Its baselines are the names of the program as it is.
pub(crate) static VARIANTS: Kind = Kind {
    baselines: &["default", "pthread", "omp-default"],
    metrics: &[&PEAK_MEMORY],
    has_flags: false,
    ..Kind::new("program", "backend")
};

pub(crate) static COMMANDS: Kind = Kind {
    baselines: &[],
    metrics: &[&PEAK_MEMORY],
    has_flags: false,
    ..Kind::new("program", "command")
};

pub(crate) fn situation(kind: &'static Kind, setting: &str, load: usize) -> Situation {
    Situation {
        kind,
        workload: setting.to_owned(),
        values: vec![(&LOAD, load as f64)],
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Program {
    /// The words of the command that was raced, or of the first.
    pub(crate) program: Vec<String>,
    /// Empty unless several were raced.
    pub(crate) commands: Vec<NamedCommand>,
    pub(crate) parameters: Vec<Swept>,
    pub(crate) same_output: bool,
    pub(crate) output_checked: Option<Checked>,
    pub(crate) other_output: Vec<OtherOutput>,
    /// The user's own OpenMP variables, which the `omp-` backends left out.
    pub(crate) unset: Vec<String>,
    /// Of the first run that failed.
    pub(crate) last_lines: Option<LastLines>,
    pub(crate) profile: Option<Profile>,
    /// From the same run as the profile, the busiest first.
    pub(crate) threads: Vec<Thread>,
    /// How long the run took that profiled the barriers.
    pub(crate) profile_seconds: Option<f64>,
    /// In the order of their first use.
    pub(crate) barriers: Vec<Barrier>,
    #[serde(flatten, skip_deserializing)]
    pub(crate) results: Results,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct NamedCommand {
    pub(crate) name: String,
    pub(crate) words: Vec<String>,
}

/// How much of the standard output was checked, from the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Checked {
    NotAsked,
    NoOutput,
    /// Every line varies between untouched runs.
    NoSteadyLine,
    SteadyLines,
    All,
}

/// A backend whose output the untouched program's variations do not explain.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct OtherOutput {
    pub(crate) backend: String,
    pub(crate) difference: String,
}

impl Program {
    /// With nothing found yet.
    pub(super) fn of(request: &Request) -> Self {
        let named = |(name, job): &(String, Job)| NamedCommand {
            name: name.clone(),
            words: job.shown(),
        };
        Self {
            program: request.field.jobs()[0].1.shown(),
            commands: match &request.field {
                Field::Commands(commands) => commands.iter().map(named).collect(),
                Field::Variants(_) => Vec::new(),
            },
            parameters: request.parameters.clone(),
            same_output: request.strictness == Strictness::Same,
            ..Self::default()
        }
    }

    pub(crate) fn kind(&self) -> &'static Kind {
        match self.commands[..] {
            [] => &VARIANTS,
            _ => &COMMANDS,
        }
    }

    /// Takes the backends with other output out of every ranking.
    pub(crate) fn bar_other_output(&mut self) {
        for cell in &mut self.results.cells {
            if self.other_output.iter().any(|it| it.backend == cell.name()) {
                cell.backend.role = Role::OtherOutput;
            }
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
    /// What the shares are of. Where it is missing, that is `threads` times `seconds`.
    pub(crate) thread_seconds: Option<f64>,
    /// The time spent in it, apart from waiting for a core. The next two add up to it.
    pub(crate) waiting_share: f64,
    /// What they would wait for the slowest thread even at a barrier that cost nothing.
    #[serde(default)]
    pub(crate) imbalance_share: f64,
    #[serde(default)]
    pub(crate) overhead_share: f64,
    /// The time spent in it only because cores are short.
    #[serde(default)]
    pub(crate) core_share: f64,
    /// Each thread's share of the rounds, from the oldest thread on.
    pub(crate) last_to_arrive: Vec<f64>,
}
