//! Queues that many threads push to and pop from, and that never wait.

mod backend;
mod contenders;
mod histories;
mod ledger;
mod michael_scott;
mod roles;
mod traffic;

pub use backend::QueueBackend;
pub(super) use ledger::Ledger;
pub(super) use traffic::Traffic;

use super::{Entry, Harness};
use crate::history;
use crate::race::{Kind, MAX_THREADS, Workload};
use crate::stress::Episode;
use crate::trial::{Conditions, Failure, Fault, Parameter, UNBOUNDED, Unit};
use crate::units::{count, counted};
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

pub(super) static KIND: Kind = Kind {
    workloads: &[&WORKLOAD],
    least_round: roles::least_round,
    ..Kind::structure("queue")
};

static WORKLOAD: Workload = Workload {
    parameters: &[&CAPACITY, &PRODUCERS, &CONSUMERS],
    hunted: &[(&CAPACITY, &[1024.0, 16.0, 4.0, 2.0])],
    narrowed: roles::threads,
    ..Workload::new("queue", 1..=MAX_THREADS, "")
};

pub(super) static CAPACITY: Parameter = Parameter {
    flag: "capacity",
    help: "For queue, fan-in, mpmc and request, how many values there is room for. The last three also take 0 and unbounded [default: 1024; stress and freeze try several]",
    field: "capacity",
    unit: Unit::Bound,
    range: 0.0..=1e7,
    usual: &[1024.0],
    label: |capacity| match capacity {
        f64::INFINITY => UNBOUNDED.to_owned(),
        _ => format!("capacity {}", count(capacity as u64)),
    },
};

/// None if there is no bound.
pub(super) fn capacity(conditions: &Conditions) -> Option<usize> {
    Some(conditions.get(&CAPACITY))
        .filter(|it| it.is_finite())
        .map(|it| it as usize)
}

fn lacks(_: &str, parameter: &Parameter, value: f64) -> Option<&'static str> {
    let is_odd = *parameter == CAPACITY && (value == 0.0 || value.is_infinite());
    is_odd.then_some("takes a --capacity from 1 to 10,000,000")
}

static PRODUCERS: Parameter = Parameter {
    flag: "producers",
    help: "For queue, how many threads only push, while the rest only pop [default: all do both]",
    field: "producers",
    unit: Unit::Count,
    range: 0.0..=(MAX_THREADS / 2) as f64,
    usual: &[0.0],
    label: |threads| side(threads, "producer"),
};

pub(super) static CONSUMERS: Parameter = Parameter {
    flag: "consumers",
    help: "For queue, how many threads only pop, while the rest only push [default: all do both]",
    field: "consumers",
    unit: Unit::Count,
    range: 0.0..=(MAX_THREADS / 2) as f64,
    usual: &[0.0],
    label: |threads| side(threads, "consumer"),
};

fn side(threads: f64, noun: &str) -> String {
    String::from_iter((threads > 0.0).then(|| counted(threads as u64, noun)))
}

pub(super) fn built_in(harness: Harness) -> Harness {
    harness
        .queue::<contenders::Standard>("std")
        .queue::<contenders::Array>("crossbeam")
        .queue::<contenders::Segments>("seg-queue")
        .queue::<contenders::MichaelScott>("michael-scott")
        .with(Entry {
            lacks,
            ..Entry::floor::<Traffic<contenders::Empty>>(&KIND)
        })
}

impl Harness {
    /// Adds a queue to those that `bench`, `stress` and `freeze` know.
    ///
    /// # Panics
    ///
    /// As [`backend`](Self::backend) does.
    #[track_caller]
    pub fn queue<Q: QueueBackend>(self, name: &str) -> Self {
        let episode: Episode =
            |conditions, stop| history::episode(conditions, stop, histories::check_one::<Q>);
        let sides = [(&PRODUCERS, Q::ONE_PRODUCER), (&CONSUMERS, Q::ONE_CONSUMER)];
        self.with(Entry {
            demands: sides
                .iter()
                .filter(|it| it.1)
                .map(|it| (it.0, 1.0))
                .collect(),
            lacks,
            checked: Some(histories::checked::<Q>()),
            caveat: match (Q::ORDER_PER_PRODUCER, Q::FAILS_SPURIOUSLY) {
                (true, _) => Some("keeps only each producer's order"),
                (false, true) => Some("may falsely say full or empty"),
                (false, false) => None,
            },
            ..Entry::structure::<Traffic<Q>>(&KIND, name, Q::NAME_IN_CODE).with_histories(episode)
        })
    }
}

/// How many values a queue takes at least, which a spare one is filled to find. A ring may keep a slot free,
/// and a queue of fixed size may have fewer than were asked for.
fn room<Q: QueueBackend>(conditions: &Conditions) -> Result<usize, Failure> {
    // A slow queue is not filled to the top.
    const TRIED: RangeInclusive<usize> = 16..=1024;
    const TIME: Duration = Duration::from_millis(2);
    let capacity = conditions.get(&CAPACITY) as usize;
    let mut handles = Q::handles(conditions.threads, capacity);
    let (producer, start) = (handles.first_mut().ok_or(Fault::TEAM)?, Instant::now());
    let values = (1..=capacity.min(*TRIED.end()))
        .take_while(|it| it <= TRIED.start() || start.elapsed() < TIME);
    match values.take_while(|&it| producer.push(it as u64)).count() {
        0 if capacity > 0 => Err(Fault("no room: a new queue refused its first value").into()),
        room => Ok(room),
    }
}
