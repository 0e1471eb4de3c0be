//! A backend, with each workload's loop compiled for it.

use super::workload::{self, Runner, Workload};
use crate::backend::{Backend, Exchange};
use crate::record::bench::Role;

#[derive(Clone)]
pub(crate) struct Contender {
    pub(crate) name: String,
    pub(super) name_in_code: Option<&'static str>,
    pub(crate) role: Role,
    /// In the order of `workload::ALL`.
    runners: Vec<Option<Runner>>,
}

impl Contender {
    pub(crate) fn barrier<B: Backend>(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            name_in_code: B::NAME_IN_CODE,
            role: if B::SPINS_ONLY {
                Role::Floor
            } else {
                Role::Barrier
            },
            runners: workload::on_barrier::<B>(),
        }
    }

    pub(crate) fn exchange<E: Exchange>(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            name_in_code: None,
            role: Role::Ring,
            runners: workload::on_exchange::<E>(),
        }
    }

    /// The workloads that this backend can run, each with its loop.
    pub(crate) fn workloads(&self) -> impl Iterator<Item = (&'static Workload, Runner)> {
        let all = workload::ALL.iter().zip(&self.runners);
        all.filter_map(|(workload, &runner)| Some((workload, runner?)))
    }

    /// None for a workload that this backend cannot run.
    pub(crate) fn runner(&self, workload: &str) -> Option<Runner> {
        let mut own = self.workloads();
        own.find_map(|(own, runner)| (own.name == workload).then_some(runner))
    }
}
