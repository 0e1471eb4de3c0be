//! What the user asked of `bench`, and the backends and workloads that follow from it.

use crate::kinds::{self, Entry, Harness};
use crate::race::{Kind, Rules, WORK, Workload};
use crate::trial::{Choices, Parameter, Unit};
use std::time::Duration;

/// None leaves the choice to the plan.
#[derive(Default)]
pub(crate) struct Request {
    pub(crate) rules: Rules,
    /// Every one is known to the harness.
    pub(crate) backends: Option<Vec<String>>,
    /// Whether even those run that otherwise run only on request.
    pub(crate) wants_all_backends: bool,
    pub(crate) workloads: Option<Vec<&'static Workload>>,
    pub(crate) values: Choices,
    pub(crate) trial_time: Option<Duration>,
}

impl Request {
    pub(crate) fn values_of(&self, parameter: &Parameter) -> Option<&[f64]> {
        let found = self.values.iter().find(|(own, _)| *own == parameter);
        found.map(|(_, values)| &values[..])
    }

    pub(super) fn gate_baseline(&self) -> Option<&String> {
        self.rules.baseline.as_ref().filter(|_| self.rules.is_gate)
    }

    /// In the order of their names, with the baseline last unless it is among them.
    pub(super) fn entries<'a>(&self, harness: &'a Harness) -> Vec<&'a Entry> {
        let has_own = harness.entries.iter().any(|it| !it.is_built_in);
        let runs_unnamed = |entry: &&Entry| match self.backends {
            Some(_) => false,
            None if self.wants_all_backends => true,
            // A gate is there to guard one's own code.
            None if self.rules.is_gate && has_own => !entry.is_built_in,
            None => !entry.is_on_request || self.workloads.is_some(),
        };
        let mut entries = Vec::from_iter(harness.entries.iter().filter(runs_unnamed));
        let names = self.backends.iter().flatten().chain(&self.rules.baseline);
        for entry in names.flat_map(|name| harness.find(name)) {
            if !entries.iter().any(|&other| std::ptr::eq(other, entry)) {
                entries.push(entry);
            }
        }
        entries
    }

    /// Those that were named, or else that take a parameter that was, or else all. In the last two cases
    /// it keeps to the `kinds`, if any of those will do.
    pub(super) fn workloads(&self, harness: &Harness) -> Vec<&'static Workload> {
        if let Some(named) = &self.workloads {
            return named.clone();
        }
        let is_named = |own: &&Parameter| self.values_of(own).is_some();
        let usual = Vec::from_iter(
            self.kinds(harness)
                .iter()
                .flat_map(|kind| kind.workloads)
                .copied(),
        );
        let takers = |all: &[&'static Workload]| {
            Vec::from_iter(
                all.iter()
                    .copied()
                    .filter(|it| it.parameters.iter().any(is_named)),
            )
        };
        let fields = [takers(&usual), takers(&harness.workloads())];
        fields
            .into_iter()
            .find(|it| !it.is_empty())
            .unwrap_or(usual)
    }

    /// The kinds of the user's own backends, and of named ones that are no barrier. Barriers join them
    /// if a backend would otherwise be left with nothing. Of all these, only the kinds that every
    /// named backend has are kept, if there are any.
    fn kinds(&self, harness: &Harness) -> Vec<&'static Kind> {
        let (barrier, entries) = (&kinds::barrier::KIND, self.entries(harness));
        let names = self.backends.iter().flatten().chain(self.gate_baseline());
        let named = Vec::from_iter(names.map(|name| (name, harness.find(name))));
        let has = |own: &[&Entry], kind| own.iter().any(|entry| entry.kind == kind);

        let registered = entries.iter().filter(|it| !it.is_built_in);
        let mut wanted = Vec::from_iter(registered.map(|it| it.kind));
        for (name, own) in &named {
            if !own.iter().any(|it| it.kind == barrier && it.is_named(name)) {
                wanted.extend(own.iter().filter(|it| it.is_named(name)).map(|it| it.kind));
            }
        }
        let is_served = |own: &[&Entry]| wanted.iter().any(|&kind| has(own, kind));
        if wanted.is_empty() || !named.iter().all(|(_, own)| is_served(own)) {
            wanted.push(barrier);
        }
        let wanted = harness.kinds().into_iter().filter(|it| wanted.contains(it));
        let (common, rest): (Vec<_>, _) =
            wanted.partition(|&kind| named.iter().all(|(_, own)| has(own, kind)));
        if common.is_empty() { rest } else { common }
    }

    /// Whether it is about speed against work. All else is then held still, unless it is named.
    pub(super) fn is_sweep(&self) -> bool {
        self.values_of(&WORK).is_some_and(|works| works.len() > 1)
    }

    /// Whether nothing is named that decides how long the run takes.
    pub(super) fn is_default(&self) -> bool {
        let is_lengthy = |(own, values): &(&Parameter, Vec<_>)| {
            values.len() > 1 || matches!(own.unit, Unit::Count | Unit::Bound)
        };
        !self.values.iter().any(is_lengthy)
            && self.rules.trials.is_none()
            && self.rules.until_decided.is_none()
            && self.trial_time.is_none()
            // It may leave nothing out to save time.
            && !self.rules.is_gate
    }
}
