//! What `stress` and `freeze` go through: one backend on one workload, with the values that its teams draw from.

use super::{Entry, barrier};
use crate::grouping::distinct;
use crate::race::{Situation, THREADS, Workload};
use crate::trial::{Choices, Parameter, combinations, value_of};
use std::fmt;

pub(crate) struct Target<'a> {
    pub(crate) entry: &'a Entry,
    pub(crate) workload: &'static Workload,
    pub(crate) choices: Choices,
}

impl<'a> Target<'a> {
    /// Each parameter has the values that were `named`, or that the backend demands, or that find most faults.
    pub(crate) fn new(entry: &'a Entry, workload: &'static Workload, named: &Choices) -> Self {
        let choice = |&own: &&'static Parameter| {
            let named = named.iter().find(|it| it.0 == own).map(|it| it.1.clone());
            let demanded = value_of(&entry.demands, own).map(|it| vec![it]);
            let hunted = workload.hunted.iter().find(|it| it.0 == own);
            let mut hunted = hunted.map_or(own.usual, |it| it.1).to_vec();
            hunted.retain(|&value| (entry.lacks)(workload.name, own, value).is_none());
            (own, named.or(demanded).unwrap_or(hunted))
        };
        let choices = workload.parameters.iter().map(choice).collect();
        Self {
            entry,
            workload,
            choices,
        }
    }

    /// What a pass of `stress` has checked.
    pub(crate) fn checked(&self) -> &str {
        self.entry
            .checked
            .as_deref()
            .unwrap_or(self.workload.checked)
    }

    /// Those of `counts` that suit every draw. If none does, the error says what it takes.
    pub(crate) fn threads(&self, counts: &[usize]) -> Result<Vec<usize>, String> {
        let objections = Vec::from_iter(counts.iter().map(|&it| self.objection(it)));
        let fitting = counts.iter().zip(&objections).filter(|it| it.1.is_none());
        match Vec::from_iter(fitting.map(|it| *it.0)) {
            none if none.is_empty() => {
                Err(distinct(objections.iter().flatten().map(String::as_str)).join(" and "))
            }
            fitting => Ok(fitting),
        }
    }

    /// `counts`, each moved to the nearest that its first draw can run with.
    pub(crate) fn nearest_threads(&self, counts: &[usize]) -> Vec<usize> {
        let first = self
            .situations(0)
            .next()
            .expect("each parameter has a value");
        let range = self.workload.threads_in(&first);
        let suits =
            |&it: &usize| (self.entry.lacks)(self.workload.name, &THREADS, it as f64).is_none();
        let nearest = |&count: &usize| {
            range
                .clone()
                .filter(suits)
                .min_by_key(|it| it.abs_diff(count))
        };
        distinct(counts.iter().filter_map(nearest))
    }

    /// Whether its threads have different roles.
    pub(crate) fn has_sides(&self) -> bool {
        self.situations(0)
            .any(|it| (self.workload.narrowed)(&it).is_some())
    }

    fn objection(&self, threads: usize) -> Option<String> {
        let objection = |it| {
            self.entry
                .objection(&it)
                .or_else(|| self.workload.objection(&it))
        };
        self.situations(threads).find_map(objection)
    }

    fn situations(&self, threads: usize) -> impl Iterator<Item = Situation> {
        combinations(&self.choices)
            .into_iter()
            .map(move |values| Situation {
                kind: self.entry.kind,
                workload: self.workload.name.to_owned(),
                values: [vec![(&THREADS, threads as f64)], values].concat(),
            })
    }
}

/// A name has one way to stand in for a barrier, and its other kinds are told apart by their workloads.
impl fmt::Display for Target<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self.entry.kind == barrier::KIND {
            true => f.write_str(self.entry.name()),
            false => write!(f, "{} on {}", self.entry.name(), self.workload.name),
        }
    }
}
