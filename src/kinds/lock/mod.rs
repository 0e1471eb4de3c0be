//! Locks that one thread holds at a time.

mod backend;
mod contenders;
pub(super) mod section;
pub(super) mod turns;

pub use backend::LockBackend;

use super::{Entry, Harness};
use crate::race::{Kind, MAX_THREADS, Workload};
use crate::trial::{Conditions, FAIRNESS, LONGEST_WAIT};

pub(super) static KIND: Kind = Kind {
    workloads: &[&WORKLOAD],
    metrics: &[&FAIRNESS, &LONGEST_WAIT],
    left_to_std: Some("mutex"),
    least_round: |situation, cores| turns::least_round(situation, cores, 1.0),
    ..Kind::new("lock", "lock")
};

static WORKLOAD: Workload = Workload::new(
    "lock",
    1..=MAX_THREADS,
    "that one thread is inside at a time, and sees what earlier ones wrote",
);

pub(super) fn built_in(harness: Harness) -> Harness {
    harness
        .lock::<contenders::Standard>("std")
        .lock::<contenders::PthreadMutex>("pthread")
        .lock::<contenders::ParkingLot>("parking_lot")
        .lock::<contenders::Spin>("spin")
}

impl Harness {
    /// Adds a lock to those that `bench`, `stress` and `freeze` know.
    ///
    /// # Panics
    ///
    /// As [`backend`](Self::backend) does.
    #[track_caller]
    pub fn lock<L: LockBackend>(self, name: &str) -> Self {
        let entry =
            Entry::new(&KIND, name, L::NAME_IN_CODE).runs(&WORKLOAD, turns::trial::<L, Writer>);
        self.with(entry.frozen_as::<section::Section<L, Writer>>())
    }
}

struct Writer;

impl<L: LockBackend> turns::Door<L> for Writer {
    fn lock() -> L {
        L::new()
    }

    fn new(_: &Conditions, _: usize) -> Self {
        Self
    }

    #[inline]
    fn enter<T>(&mut self, lock: &L, section: impl FnOnce(bool) -> T) -> T {
        lock.with(|| section(true))
    }
}
