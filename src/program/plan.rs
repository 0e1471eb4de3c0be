//! What the user asked of a program's race, and how many trials it gets.

use super::record::{COMMANDS, VARIANTS, situation};
use super::sweep::{Setting, Swept};
use super::variant::Heat;
use super::{Backend, Job};
use crate::race::{Contender, ExtraTrials, Kind, Plan, Race, Rules};
use crate::stats::MIN_TRIALS;
use std::ffi::OsString;
use std::time::Duration;

/// What the trials may take in all, unless the fewest that give a verdict take longer.
const BUDGET: Duration = Duration::from_secs(40);
const MOST_TRIALS: usize = 30;
/// The same for a program with no rival, whose trials decide nothing.
const LONE_BUDGET: Duration = Duration::from_secs(20);

pub(crate) struct Request {
    pub(crate) field: Field,
    pub(crate) parameters: Vec<Swept>,
    /// Those of the parameters.
    pub(crate) settings: Vec<Setting>,
    pub(crate) loads: Vec<usize>,
    pub(crate) rules: Rules,
    pub(crate) strictness: Strictness,
    pub(crate) timeout: Option<Duration>,
}

/// Who takes part.
pub(crate) enum Field {
    Variants(Variants),
    /// Each with its name.
    Commands(Vec<(String, Job)>),
}

/// One job on several backends. None leaves the choice to its profile.
pub(crate) struct Variants {
    pub(crate) job: Job,
    pub(crate) backends: Option<Vec<Backend>>,
    pub(crate) baseline: Option<Backend>,
}

/// What is required of a run's standard output.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Strictness {
    Any,
    /// It may vary only as the untouched program's does.
    Learned,
    Same,
}

impl Field {
    /// Each with its name, which a lone job lacks.
    pub(crate) fn jobs(&self) -> Vec<(&str, &Job)> {
        match self {
            Self::Variants(Variants { job, .. }) => vec![("", job)],
            Self::Commands(commands) => commands.iter().map(|(name, job)| (&**name, job)).collect(),
        }
    }

    fn kind(&self) -> &'static Kind {
        match self {
            Self::Variants(_) => &VARIANTS,
            Self::Commands(_) => &COMMANDS,
        }
    }
}

impl Request {
    /// Every word that any run is given.
    pub(crate) fn words(&self) -> impl Iterator<Item = OsString> {
        let jobs = self.field.jobs().into_iter();
        let jobs = jobs.flat_map(|(_, job)| self.settings.iter().map(|it| it.applied_to(job)));
        let words = |job: Job| {
            (job.variables.into_iter().map(|it| it.1))
                .chain(job.words)
                .chain(job.prepare)
        };
        jobs.flat_map(words)
    }

    /// The least that the whole race will take, if each run takes `one`.
    pub(super) fn least_time(&self, one: Duration) -> Duration {
        let trials = self.rules.first_trials(MIN_TRIALS, MIN_TRIALS);
        let runs =
            self.settings.len() * self.field.jobs().len().max(2) * (1 + self.loads.len() * trials);
        one * runs as u32
    }

    /// Each situation gets the fewest trials that give a verdict, and then an equal share of the time.
    pub(super) fn plan<'a>(
        &self,
        heats: &[Heat],
        contenders: &[&'a dyn Contender],
        baseline: Option<String>,
    ) -> Plan<'a> {
        let rules = Rules {
            baseline,
            ..self.rules.clone()
        };
        let trial_time = |heat: &Heat| {
            heat.jobs.iter().map(|it| it.time).sum::<Duration>() / heat.jobs.len() as u32
        };
        let block = heats.iter().map(trial_time).sum::<Duration>()
            * (contenders.len() * self.loads.len()) as u32;
        let fitting = |budget: Duration| budget.div_duration_f64(block) as usize;
        let (trials, may_go_on) = match (heats, contenders) {
            ([_], [_]) => (fitting(LONE_BUDGET).clamp(1, MIN_TRIALS), false),
            ([_], _) => (MIN_TRIALS, true),
            // A sweep's settings are compared too, so they all get the same number.
            _ => (fitting(BUDGET).clamp(MIN_TRIALS, MOST_TRIALS), false),
        };
        let race = |load: usize, heat: &Heat| Race {
            situation: situation(self.field.kind(), &heat.setting, load),
            contenders: contenders.to_vec(),
            trials: rules.first_trials(trials, trials),
            trial_time: trial_time(heat),
            has_untimed_blocks: false,
        };
        let races = self
            .loads
            .iter()
            .flat_map(|&load| heats.iter().map(move |heat| race(load, heat)));
        let usual = ExtraTrials {
            most_trials: MOST_TRIALS,
            time: BUDGET,
            to_confirm: MOST_TRIALS,
        };
        let usual = (may_go_on && rules.trials.is_none()).then_some(usual);
        Plan {
            races: races.collect(),
            extra_trials: rules.extra_trials().or(usual),
            interleaves_races: true,
            rules,
            ..Plan::default()
        }
    }
}
