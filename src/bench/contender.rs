//! A backend, with each workload's loop compiled for it.

use super::workload::{self, Runner, Workload};
use crate::backend::{Backend, ChannelBackend, Exchange, ForkJoinBackend, LockBackend};
use crate::record::bench::{Kind, Role};

/// Contenders of different kinds may share a name, as std's do.
#[derive(Clone)]
pub(crate) struct Contender {
    pub(crate) name: String,
    pub(super) name_in_code: Option<&'static str>,
    pub(crate) role: Role,
    /// Whether it runs when neither workloads nor backends are named.
    pub(crate) is_in_default_run: bool,
    /// In the order of `workload::ALL`.
    runners: Vec<Option<Runner>>,
}

impl Contender {
    fn new(
        name: &str,
        name_in_code: Option<&'static str>,
        role: Role,
        runners: Vec<Option<Runner>>,
    ) -> Self {
        Self {
            name: name.to_owned(),
            name_in_code,
            role,
            is_in_default_run: role.kind() == Kind::Barrier,
            runners,
        }
    }

    pub(crate) fn barrier<B: Backend>(name: &str) -> Self {
        let role = match B::SPINS_ONLY {
            true => Role::Floor,
            false => Role::Barrier,
        };
        Self::new(name, B::NAME_IN_CODE, role, workload::on_barrier::<B>())
    }

    pub(crate) fn exchange<E: Exchange>(name: &str) -> Self {
        Self {
            is_in_default_run: E::IS_IN_DEFAULT_RUN,
            ..Self::new(name, None, Role::Ring, workload::on_exchange::<E>())
        }
    }

    pub(crate) fn channel<C: ChannelBackend>(name: &str) -> Self {
        let runners = workload::on_channel::<C>();
        Self::new(name, C::NAME_IN_CODE, Role::Channel, runners)
    }

    pub(crate) fn fork_join<F: ForkJoinBackend>(name: &str) -> Self {
        let runners = workload::on_fork_join::<F>();
        Self::new(name, F::NAME_IN_CODE, Role::ForkJoin, runners)
    }

    pub(crate) fn lock<L: LockBackend>(name: &str) -> Self {
        Self::new(name, L::NAME_IN_CODE, Role::Lock, workload::on_lock::<L>())
    }

    pub(crate) fn kind(&self) -> Kind {
        self.role.kind()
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
