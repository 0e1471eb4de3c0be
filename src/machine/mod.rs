//! The machine's own costs, as contenders: the floor under every primitive.

mod operations;
mod plan;
mod sleep;
mod survey;
#[cfg(test)]
pub(crate) mod tests;
mod topology;
mod wake;
mod ways;

pub(crate) use operations::{ATOMIC, FALSE_SHARING};
pub(crate) use plan::{MOST_MAPPED, Request, plan};
pub(crate) use sleep::{AFTER_SLEEP, SLEEP};
pub(crate) use survey::Survey;
pub(crate) use topology::{Place, Relation, Topology};
pub(crate) use wake::{CPUS, WAKE};

use crate::kinds::Entry;
use crate::race::{Kind, Workload};
use crate::trial::Runner;

pub(crate) static KIND: Kind = Kind {
    workloads: &[
        &WAKE,
        &AFTER_SLEEP,
        &ATOMIC,
        &FALSE_SHARING,
        &operations::CALL,
    ],
    metrics: &[&sleep::WAKER],
    baselines: &["futex", "fetch-add", "128"],
    has_flags: false,
    ..Kind::new("machine", "way")
};

pub(crate) fn contenders() -> Vec<Entry> {
    let of = |workload: &'static Workload, runners: &[(&str, Runner)]| {
        let entry = |&(name, runner): &(_, _)| Entry::new(&KIND, name, None).runs(workload, runner);
        Vec::from_iter(runners.iter().map(entry))
    };
    let all = [
        of(&WAKE, &wake::RUNNERS),
        of(&AFTER_SLEEP, &[("futex", sleep::trial)]),
        of(&ATOMIC, &operations::ATOMICS),
        of(&FALSE_SHARING, &operations::DISTANCES),
        of(&operations::CALL, &operations::CALLS),
    ];
    all.into_iter().flatten().collect()
}
