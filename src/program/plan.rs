//! Which backends a program is raced on, and for how long.

use super::input::Input;
use super::record::situation;
use super::survey::Survey;
use super::{Backend, Failure};
use crate::race::{Allowance, Contender, ExtraTrials, Plan, Race, Rules};
use crate::stats::MIN_TRIALS;
use std::ffi::OsString;
use std::time::Duration;

/// What the trials may take in all, unless the fewest that give a verdict take longer.
const BUDGET: Duration = Duration::from_secs(45);
const MOST_TRIALS: usize = 30;

/// A run is stopped once it has taken this many times as long as the first, and at least so long.
const PATIENCE: u32 = 20;
const LEAST_PATIENCE: Duration = Duration::from_secs(5);

/// What the user asked for. None leaves the choice to the plan.
pub(crate) struct Request {
    /// The program and its arguments.
    pub(crate) words: Vec<OsString>,
    pub(crate) backends: Option<Vec<Backend>>,
    pub(crate) baseline: Option<Backend>,
    pub(crate) loads: Vec<usize>,
    pub(crate) rules: Rules,
    pub(crate) same_output: bool,
    pub(crate) machine: Allowance,
    pub(crate) input: Input,
}

impl Request {
    /// Those that were named must all make a difference. A lone one, or a gate with no baseline, gets
    /// the program as it is for a rival.
    pub(super) fn backends_for(&self, survey: &Survey) -> Result<Vec<Backend>, Failure> {
        let fitting = Vec::from_iter(Backend::all().filter(|&one| survey.objection(one).is_none()));
        let Some(&untouched) = fitting.first() else {
            return Err(Failure::NothingToRace(survey.why_nothing()));
        };
        let named = self.backends.iter().flatten().chain(&self.baseline);
        if let Some(objection) = named.copied().find_map(|one| survey.objection(one)) {
            let names = Vec::from_iter(fitting.iter().map(|one| one.name())).join(", ");
            let cause = format!("{objection}; what fits it is {names}");
            return Err(Failure::NothingToRace(cause));
        }
        let mut backends = Vec::new();
        let chosen = self.backends.as_ref().unwrap_or(&fitting);
        let lacks_baseline = self.rules.is_gate && self.baseline.is_none();
        let rival = Some(&untouched).filter(|_| chosen.len() == 1 || lacks_baseline);
        for &one in self.baseline.iter().chain(chosen).chain(rival) {
            // Two names for the program as it is would make a race against itself.
            let is_same =
                |other: &Backend| *other == one || other.is_untouched() && one.is_untouched();
            if !backends.iter().any(is_same) {
                backends.push(one);
            }
        }
        if self.rules.is_gate && backends.len() < 2 {
            return Err(Failure::NothingToRace("the baseline has no rival".into()));
        }
        Ok(backends)
    }

    /// How long a run may take beside `load`, if the first took `first`.
    pub(super) fn timeout(&self, first: Duration, load: usize) -> Duration {
        let crowding = load.div_ceil(self.machine.cores()).max(1) as u32;
        LEAST_PATIENCE.max(first * PATIENCE * crowding)
    }

    /// Each load gets the fewest trials that give a verdict, and then an equal share of the time.
    pub(super) fn plan<'a>(
        &self,
        backends: &[Backend],
        variants: &[&'a dyn Contender],
        first: Duration,
    ) -> Plan<'a> {
        let mut rules = self.rules.clone();
        let untouched = backends.iter().copied().find(|it| it.is_untouched());
        let untouched = untouched.filter(|_| rules.is_gate);
        rules.baseline = self.baseline.or(untouched).map(|it| it.name().to_owned());
        let race = |&load: &usize| Race {
            situation: situation(load),
            contenders: variants.to_vec(),
            trials: rules.first_trials(MIN_TRIALS, MIN_TRIALS),
            trial_time: first,
            has_untimed_blocks: false,
        };
        let usual = ExtraTrials {
            most_trials: MOST_TRIALS,
            time: BUDGET,
        };
        let usual = rules.trials.is_none().then_some(usual);
        Plan {
            races: self.loads.iter().map(race).collect(),
            extra_trials: rules.extra_trials().or(usual),
            rules,
            ..Plan::default()
        }
    }
}
