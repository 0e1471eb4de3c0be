//! One backend, with each workload's loop compiled for its type.

use crate::freeze::Freezer;
use crate::race::{
    self, Contender, Identity, Kind, LOAD, Role, Situation, THREADS, Turn, Workload,
};
use crate::ship::Seater;
use crate::signals::Latch;
use crate::stress::{Check, Episode};
use crate::trial::operator::{self, Operator};
use crate::trial::{Bystanders, Conditions, Failure, Measurement, Parameter, Runner, Values};

pub(crate) struct Entry {
    pub(crate) kind: &'static Kind,
    pub(crate) identity: Identity,
    /// Another name that people type for it.
    pub(super) alias: Option<&'static str>,
    pub(crate) is_built_in: bool,
    /// Whether it runs only if backends or workloads are named.
    pub(super) is_on_request: bool,
    pub(crate) runners: Vec<(&'static Workload, Runner)>,
    /// What `stress` tries on it.
    pub(crate) checks: Vec<(&'static Workload, Check)>,
    /// What those have checked, if its workloads cannot say.
    pub(crate) checked: Option<String>,
    /// What it promises less than its rivals, for a note in their race.
    pub(super) caveat: Option<&'static str>,
    /// It runs only where these parameters have these values.
    pub(super) demands: Values<Parameter>,
    /// Why it cannot run a workload with this value of a parameter, as in `takes only one receiver`.
    pub(super) lacks: fn(&str, &Parameter, f64) -> Option<&'static str>,
    /// How `freeze` takes it.
    pub(crate) freezers: Vec<(&'static Workload, Freezer)>,
    /// If it can play the ship.
    pub(crate) seater: Option<Seater>,
}

impl Entry {
    pub(crate) fn new(kind: &'static Kind, name: &str, name_in_code: Option<&str>) -> Self {
        Self {
            kind,
            identity: Identity {
                name_in_code: name_in_code.map(str::to_owned),
                ..Identity::named(name)
            },
            alias: None,
            is_built_in: false,
            is_on_request: false,
            runners: Vec::new(),
            checks: Vec::new(),
            checked: None,
            caveat: None,
            demands: Vec::new(),
            lacks: |_, _, _| None,
            freezers: Vec::new(),
            seater: None,
        }
    }

    /// For a kind with one workload, which `O` runs.
    pub(super) fn structure<O: Operator>(
        kind: &'static Kind,
        name: &str,
        name_in_code: Option<&str>,
    ) -> Self {
        let entry = Self::new(kind, name, name_in_code);
        entry
            .runs(kind.workloads[0], operator::trial::<O>)
            .frozen_as::<O>()
    }

    /// What the harness costs with nothing under it.
    pub(super) fn floor<O: Operator>(kind: &'static Kind) -> Self {
        let mut entry = Self::new(kind, "empty", None);
        entry.identity.role = Role::Floor;
        entry
            .runners
            .push((kind.workloads[0], operator::unchecked::<O>));
        entry
    }

    /// On its first workload.
    pub(super) fn frozen_as<O: Operator>(mut self) -> Self {
        self.freezers = vec![(self.runners[0].0, Freezer::of::<O>())];
        self
    }

    /// For a [`structure`](Self::structure).
    pub(super) fn with_histories(mut self, episode: Episode) -> Self {
        let (workload, runner) = self.runners[0];
        self.checks = vec![(workload, Check::Histories(episode, runner))];
        self
    }

    /// `takes only --consumers 1`, if the situation has anything else.
    pub(super) fn objection(&self, situation: &Situation) -> Option<String> {
        let lack =
            |&(parameter, value): &(_, _)| (self.lacks)(&situation.workload, parameter, value);
        if let Some(lack) = situation.values.iter().find_map(lack) {
            return Some(lack.to_owned());
        }
        let (parameter, value) = self.demands.iter().find(|it| situation.get(it.0) != it.1)?;
        Some(format!(
            "takes only --{} {}",
            parameter.flag,
            parameter.unit.typed(*value)
        ))
    }

    /// `bench` times the loop, and `stress` runs it under its delays.
    pub(crate) fn runs(mut self, workload: &'static Workload, runner: Runner) -> Self {
        self.runners.push((workload, runner));
        self.checks.push((workload, Check::OfWorkload(runner)));
        self
    }

    pub(crate) fn name(&self) -> &str {
        &self.identity.name
    }

    /// In any letter case.
    pub(crate) fn is_named(&self, name: &str) -> bool {
        self.name().to_lowercase() == name.trim().to_lowercase()
    }

    pub(super) fn is(&self, contender: &dyn Contender) -> bool {
        std::ptr::addr_eq(self, contender)
    }

    /// None for a workload that it cannot run.
    pub(crate) fn runner(&self, workload: &str) -> Option<Runner> {
        let found = self.runners.iter().find(|(own, _)| own.name == workload);
        found.map(|&(_, runner)| runner)
    }
}

impl Contender for Entry {
    fn identity(&self) -> &Identity {
        &self.identity
    }

    fn run(
        &self,
        turn: &Turn,
        pins: &[usize],
        interrupt: &Latch,
    ) -> Result<Measurement, race::Failure> {
        let Turn { situation, .. } = turn;
        let (threads, load) = (situation.count(&THREADS), situation.count(&LOAD));
        let conditions = Conditions {
            delay: situation.delay(),
            pins: pins.to_vec(),
            records_latency: turn.records_latency,
            parameters: situation.values.clone(),
            ..Conditions::new(threads, load, turn.seed, turn.time)
        };
        let runner = self.runner(&situation.workload).expect("the plan checked");
        let bystanders = Bystanders::now();
        runner(&conditions, interrupt).map_err(|failure| match failure {
            Failure::Interrupted => race::Failure::Interrupted,
            _ if !failure.is_fault() => race::Failure::Fatal(format!("{situation}: {failure}")),
            _ => {
                let what = format!("backend {} failed on {situation}: {failure}", self.name());
                match bystanders.halt_the_rest() {
                    true => race::Failure::Fault(what),
                    false => race::Failure::LastingFault(what + "; its threads cannot be halted"),
                }
            }
        })
    }
}
