//! Channels with many senders, many receivers, or both.

mod backend;
mod churn;
mod contenders;
mod ends;
mod flow;
mod pace;
mod polled;
mod request;

pub use backend::MpmcBackend;

use super::queue::CAPACITY;
use super::{Entry, Harness};
use crate::history;
use crate::race::{Kind, LOAD, MAX_THREADS, RATE, Situation, THREADS, Workload};
use crate::random::Stream;
use crate::signals::Latch;
use crate::stress::Check;
use crate::trial::{Conditions, FAIRNESS, Failure, Fault, Parameter, TAIL};
use ends::{FanIn, Halves, Pool, Shape};

const REFUSED: Fault = Fault("false disconnection: an end was told that the other side is gone");

pub(super) static KIND: Kind = Kind {
    workloads: &[&FAN_IN, &MPMC, &REQUEST],
    metrics: &[&FAIRNESS, &TAIL],
    baselines: &["crossbeam", "std"],
    least_round,
    ..Kind::new("mpmc", "many-ended channel")
};

const FLOWS: &str = "that it is linearizable, and that each message arrives once and in order among timeouts and ends that come and go";

static FAN_IN: Workload = workload("fan-in", FLOWS);
static MPMC: Workload = workload("mpmc", FLOWS);
static REQUEST: Workload = workload(
    "request",
    "that each request wakes a worker, and gets one reply",
);

static PARAMETERS: [&Parameter; 2] = [&CAPACITY, &RATE];
static HUNTED: [(&Parameter, &[f64]); 1] = [(&CAPACITY, &[64.0, 2.0, 1.0, 0.0, f64::INFINITY])];

const fn workload(name: &'static str, checked: &'static str) -> Workload {
    Workload {
        parameters: &PARAMETERS,
        hunted: &HUNTED,
        // Its threads always have sides.
        narrowed: |_| Some(2..=MAX_THREADS),
        ..Workload::new(name, 2..=MAX_THREADS, checked)
    }
}

fn receivers(workload: &str, threads: usize) -> usize {
    match workload {
        name if name == FAN_IN.name => FanIn::receivers(threads),
        name if name == MPMC.name => Halves::receivers(threads),
        _ => Pool::receivers(threads),
    }
}

/// One worker works on a request. A message has work at both ends, and the smaller side sets the pace.
fn least_round(situation: &Situation, cores: f64) -> f64 {
    let threads = situation.count(&THREADS);
    if situation.workload == REQUEST.name {
        return ((1.0 + situation.get(&LOAD)) / cores).max(1.0);
    }
    let receivers = receivers(&situation.workload, threads);
    let smaller_side = receivers.min(threads - receivers) as f64;
    (2.0 * situation.crowding(cores) / threads as f64).max(smaller_side.recip())
}

pub(super) fn built_in(harness: Harness) -> Harness {
    harness
        .mpmc::<contenders::Standard>("std")
        .mpmc::<contenders::Crossbeam>("crossbeam")
        .mpmc::<contenders::Own>("croupier")
}

impl Harness {
    /// Adds a channel with many ends to those that `bench`, `stress` and `freeze` know.
    ///
    /// # Panics
    ///
    /// As [`backend`](Self::backend) does.
    #[track_caller]
    pub fn mpmc<C: MpmcBackend>(self, name: &str) -> Self {
        let entry = Entry {
            lacks: lacks::<C>,
            ..Entry::new(&KIND, name, C::NAME_IN_CODE)
        };
        let entry = with_flow::<C, Halves>(with_flow::<C, FanIn>(entry, &FAN_IN), &MPMC);
        self.with(entry.runs(&REQUEST, request::trial::<C>))
    }
}

fn with_flow<C: MpmcBackend, S: Shape>(mut entry: Entry, workload: &'static Workload) -> Entry {
    entry.runners.push((workload, flow::trial::<C, S>));
    let check = Check::Histories(episode::<C, S>, flow::trial::<C, S>);
    entry.checks.push((workload, check));
    entry.freezers.push((workload, polled::freezer::<C, S>()));
    entry
}

fn episode<C: MpmcBackend, S: Shape>(
    conditions: &Conditions,
    interrupt: &Latch,
) -> Result<u64, Failure> {
    match Stream::new(conditions.seed, &[2]).below(2) {
        0 => history::episode(conditions, interrupt, polled::check_a_history::<C, S>),
        _ => churn::episode::<C, S>(conditions, interrupt),
    }
}

fn lacks<C: MpmcBackend>(
    workload: &str,
    parameter: &Parameter,
    value: f64,
) -> Option<&'static str> {
    let has_one_receiver = || receivers(workload, value as usize) <= 1;
    match value {
        _ if *parameter == THREADS => (C::CLONE_RECEIVER.is_none() && !has_one_receiver())
            .then_some("takes only one receiver"),
        _ if *parameter != CAPACITY => None,
        0.0 => (!C::HAS_RENDEZVOUS).then_some("takes no --capacity 0"),
        f64::INFINITY => (C::UNBOUNDED.is_none()).then_some("takes no --capacity unbounded"),
        _ => None,
    }
}
