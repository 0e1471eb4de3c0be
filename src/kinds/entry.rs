//! One backend, with each workload's loop compiled for its type.

use crate::race::{self, Contender, Identity, Kind, LOAD, THREADS, Turn, Workload};
use crate::ship::Seater;
use crate::signals::Latch;
use crate::stress::Check;
use crate::trial::{Bystanders, Conditions, Failure, Measurement, Runner};

pub(crate) struct Entry {
    pub(crate) kind: &'static Kind,
    pub(crate) identity: Identity,
    /// Another name that people type for it.
    pub(super) alias: Option<&'static str>,
    pub(super) is_built_in: bool,
    /// Whether it runs only if backends or workloads are named.
    pub(super) is_on_request: bool,
    pub(super) runners: Vec<(&'static Workload, Runner)>,
    /// What `stress` tries on it.
    pub(crate) checks: Vec<(&'static Workload, Check)>,
    /// If it can play the ship.
    pub(crate) seater: Option<Seater>,
}

impl Entry {
    pub(super) fn new(kind: &'static Kind, name: &str, name_in_code: Option<&str>) -> Self {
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
            seater: None,
        }
    }

    /// `bench` times the loop, and `stress` runs it under its delays.
    pub(super) fn runs(mut self, workload: &'static Workload, runner: Runner) -> Self {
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
            Failure::Spawn(_) | Failure::Pin(_) => {
                race::Failure::Fatal(format!("{situation}: {failure}"))
            }
            Failure::Fault { .. } => {
                let what = format!("backend {} failed on {situation}: {failure}", self.name());
                match bystanders.halt_the_rest() {
                    true => race::Failure::Fault(what),
                    false => race::Failure::LastingFault(what + "; its threads cannot be halted"),
                }
            }
        })
    }
}
