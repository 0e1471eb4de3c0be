//! What a plan is made from: the user's wishes, and the machine.

use super::Contender;
use super::workload::{self, Workload};
use crate::grouping::grouped_by;
use crate::record::bench::Kind;
use crate::sys::affinity;
use crate::sys::cgroup::Quota;
use std::io;
use std::time::Duration;

pub(crate) const MAX_THREADS: usize = 1024;
pub(crate) const MAX_TRIALS: usize = 10_000;

/// What the user asked for. None leaves the choice to the plan.
#[derive(Default)]
pub(crate) struct Request {
    pub(crate) contenders: Vec<Contender>,
    /// Whether the user named them, and so would miss one that is skipped.
    pub(crate) names_contenders: bool,
    pub(crate) workloads: Option<Vec<&'static Workload>>,
    pub(crate) threads: Option<Vec<usize>>,
    pub(crate) loads: Option<Vec<usize>>,
    pub(crate) trials: Option<usize>,
    pub(crate) trial_time: Option<Duration>,
    pub(crate) works: Option<Vec<Duration>>,
    pub(crate) imbalance: f64,
    pub(crate) pinned: bool,
    pub(crate) until_decided: Option<UntilDecided>,
}

#[derive(Clone, Copy)]
pub(crate) struct UntilDecided {
    pub(crate) margin: f64,
    /// For the whole run.
    pub(crate) cap: Duration,
}

impl Request {
    /// Unless they are named, the barriers' workloads. If a named backend can run none of those, they are
    /// the workloads of such backends, and the barriers' only if another is then left with nothing.
    pub(super) fn workloads(&self) -> Vec<&'static Workload> {
        if let Some(named) = &self.workloads {
            return named.clone();
        }
        let all = grouped_by(&self.contenders, |contender| &contender.name);
        let has_none_of = |namesakes: &[&Contender], kinds: &[Kind]| {
            namesakes.iter().all(|it| !kinds.contains(&it.kind()))
        };
        let others =
            (all.iter()).filter(|it| self.names_contenders && has_none_of(it, &[Kind::Barrier]));
        let mut kinds = Vec::from_iter(others.flatten().map(|it| it.kind()));
        if all.iter().any(|it| has_none_of(it, &kinds)) {
            kinds.push(Kind::Barrier);
        }
        Vec::from_iter(workload::ALL.iter().filter(|it| kinds.contains(&it.kind)))
    }

    /// Whether it is about speed against work. All else is then held still, unless it is named.
    pub(super) fn is_sweep(&self) -> bool {
        self.works.as_ref().is_some_and(|works| works.len() > 1)
    }

    /// Whether nothing is named that decides how long the run takes.
    pub(super) fn is_default(&self) -> bool {
        self.threads.is_none()
            && self.loads.is_none()
            && self.trials.is_none()
            && self.trial_time.is_none()
            && self.until_decided.is_none()
            && !self.is_sweep()
    }
}

/// The cores that a run has.
pub(crate) struct Allowance {
    pub(crate) cpus: Vec<usize>,
    pub(crate) quota: Option<Quota>,
}

impl Allowance {
    pub(crate) fn current() -> io::Result<Self> {
        Ok(Self {
            cpus: affinity::main_thread_cpus()?,
            quota: Quota::current(),
        })
    }

    pub(crate) fn cores(&self) -> usize {
        Quota::cores_within(self.quota.as_ref(), self.cpus.len())
    }
}
