//! What is timed: one file to each workload, and one line in `each_workload`.

mod barrier;
mod ship;

use super::meter::Measurement;
use crate::backend::{Backend, Exchange, Mailboxes};
use crate::signals::Latch;
use crate::trial::{Conditions, Failure};
use std::ops::RangeInclusive;

/// An array of one associated item from each workload, in the order of the default plan.
macro_rules! each_workload {
    ($($item:tt)*) => {
        [
            barrier::BareRounds::$($item)*,
            ship::Ship::$($item)*,
        ]
    };
}

/// What a plan needs to know of a workload.
pub(crate) struct Workload {
    pub(crate) name: &'static str,
    /// The thread counts that it can run with.
    pub(crate) threads: RangeInclusive<usize>,
    /// The default plan's counts, given one that fits the cores.
    pub(super) default_threads: fn(usize) -> [usize; 2],
}

impl PartialEq for Workload {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// Runs one trial, unless the latch interrupts it.
pub(crate) type Runner = fn(&Conditions, &Latch) -> Result<Measurement, Failure>;

/// A workload's loop, compiled for each kind of primitive that it can run on.
trait Loops {
    const WORKLOAD: Workload;

    fn on_barrier<B: Backend>() -> Option<Runner> {
        Self::on_exchange::<Mailboxes<B>>()
    }

    fn on_exchange<E: Exchange>() -> Option<Runner> {
        None
    }
}

pub(crate) static ALL: &[Workload] = &each_workload!(WORKLOAD);

/// A runner for each of [`ALL`] that can run on this barrier.
pub(super) fn on_barrier<B: Backend>() -> Vec<Option<Runner>> {
    each_workload!(on_barrier::<B>()).into()
}

/// As [`on_barrier`], for an exchange.
pub(super) fn on_exchange<E: Exchange>() -> Vec<Option<Runner>> {
    each_workload!(on_exchange::<E>()).into()
}

/// The names, apart by `separator`.
pub(crate) fn names(separator: &str) -> String {
    let names: Vec<_> = ALL.iter().map(|workload| workload.name).collect();
    names.join(separator)
}

/// By name, in any letter case.
pub(crate) fn find(name: &str) -> Result<&'static Workload, String> {
    let is_named = |workload: &&Workload| workload.name.eq_ignore_ascii_case(name);
    let found = ALL.iter().find(is_named);
    found.ok_or_else(|| format!("expected {}", names(" or ")))
}
