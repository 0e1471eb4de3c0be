//! Reader-writer locks. Their workload is the lock's, in which a share of the sections only read.

mod backend;
mod contenders;

pub use backend::RwLockBackend;

use super::lock::{section::Section, turns};
use super::{Entry, Harness};
use crate::race::{Kind, MAX_THREADS, Workload};
use crate::random::Stream;
use crate::trial::{Conditions, FAIRNESS, LONGEST_WAIT, Parameter, Unit};
use crate::units::round_percent;

pub(super) static KIND: Kind = Kind {
    workloads: &[&WORKLOAD],
    metrics: &[&FAIRNESS, &LONGEST_WAIT],
    left_to_std: Some("reader-writer lock"),
    least_round: |situation, cores| {
        turns::least_round(situation, cores, 1.0 - situation.get(&READS))
    },
    ..Kind::new("rwlock", "reader-writer lock")
};

static WORKLOAD: Workload = Workload {
    parameters: &[&READS],
    ..Workload::new(
        "rwlock",
        1..=MAX_THREADS,
        "that a writer is inside alone, and that later sections see what it wrote",
    )
};

pub(super) static READS: Parameter = Parameter {
    flag: "reads",
    help: "For rwlock and map, the shares of the operations that only read [default: 50%,95%]",
    field: "reads",
    unit: Unit::Share,
    range: 0.0..=1.0,
    usual: &[0.5, 0.95],
    label: |share| format!("{} reads", round_percent(share)),
};

pub(super) fn built_in(harness: Harness) -> Harness {
    harness
        .rwlock::<contenders::Standard>("std")
        .rwlock::<contenders::Pthread>("pthread")
        .rwlock::<contenders::ParkingLot>("parking_lot")
}

impl Harness {
    /// Adds a reader-writer lock to those that `bench`, `stress` and `freeze` know.
    ///
    /// # Panics
    ///
    /// As [`backend`](Self::backend) does.
    #[track_caller]
    pub fn rwlock<L: RwLockBackend>(self, name: &str) -> Self {
        let entry =
            Entry::new(&KIND, name, L::NAME_IN_CODE).runs(&WORKLOAD, turns::trial::<L, Mix>);
        self.with(entry.frozen_as::<Section<L, Mix>>())
    }
}

/// Draws whether each section reads, so that no lock can fall into step with a pattern.
struct Mix {
    random: Stream,
    /// Out of `ODDS`.
    reads: usize,
}

const ODDS: usize = 1 << 30;

impl<L: RwLockBackend> turns::Door<L> for Mix {
    fn lock() -> L {
        L::new()
    }

    fn new(conditions: &Conditions, worker: usize) -> Self {
        Self {
            random: Stream::new(conditions.seed, &[1, worker as u64]),
            reads: (conditions.get(&READS) * ODDS as f64) as usize,
        }
    }

    #[inline]
    fn enter<T>(&mut self, lock: &L, section: impl FnOnce(bool) -> T) -> T {
        match self.random.below(ODDS) < self.reads {
            true => lock.read(|| section(false)),
            false => lock.write(|| section(true)),
        }
    }
}
