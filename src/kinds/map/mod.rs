//! Maps that many threads read and change.

mod backend;
mod contenders;
mod histories;
mod keys;
mod mix;

pub use backend::MapBackend;

use super::rwlock::READS;
use super::{Entry, Harness};
use crate::history;
use crate::race::{Kind, MAX_THREADS, Workload};
use crate::stress::Episode;
use crate::trial::{Parameter, Unit};
use crate::units::counted;
use mix::Mix;

pub(super) static KIND: Kind = Kind {
    workloads: &[&WORKLOAD],
    ..Kind::structure("map")
};

static WORKLOAD: Workload = Workload {
    parameters: &[&READS, &KEYS, &ZIPF],
    // Few keys make threads meet, and many make a table grow.
    hunted: &[(&READS, &[0.5, 0.1]), (&KEYS, &[1024.0, 64.0, 8.0, 2.0])],
    ..Workload::new("map", 1..=MAX_THREADS, "that it is linearizable")
};

static KEYS: Parameter = Parameter {
    flag: "keys",
    help: "For map, how many keys there are, of which it holds half [default: 10,000; stress and freeze try 2 to 1024]",
    field: "keys",
    unit: Unit::Count,
    range: 1.0..=1e8,
    usual: &[1e4],
    label: |keys| counted(keys as u64, "key"),
};

static ZIPF: Parameter = Parameter {
    flag: "zipf",
    help: "For map, the exponent of the keys' Zipf distribution, such as 0.99 [default: 0, which is uniform]",
    field: "zipf",
    unit: Unit::Number,
    range: 0.0..=4.0,
    usual: &[0.0],
    label: |exponent| match exponent {
        0.0 => "uniform".to_owned(),
        _ => format!("zipf {exponent}"),
    },
};

pub(super) fn built_in(harness: Harness) -> Harness {
    harness
        .map::<contenders::Standard>("std")
        .map::<contenders::Dash>("dashmap")
        .map::<contenders::Papaya>("papaya")
        .with(Entry::floor::<Mix<contenders::Empty>>(&KIND))
}

impl Harness {
    /// Adds a map to those that `bench`, `stress` and `freeze` know.
    ///
    /// # Panics
    ///
    /// As [`backend`](Self::backend) does.
    #[track_caller]
    pub fn map<M: MapBackend>(self, name: &str) -> Self {
        let episode: Episode =
            |conditions, stop| history::episode(conditions, stop, histories::check_one::<M>);
        self.with(Entry::structure::<Mix<M>>(&KIND, name, M::NAME_IN_CODE).with_histories(episode))
    }
}
