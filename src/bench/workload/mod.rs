//! What is timed: one file to each workload, and one line in `each_workload`.

mod barrier;
mod channel;
mod fork_join;
mod lock;
mod messages;
mod ship;
mod stream;

pub(crate) use lock::OUTSIDE_PER_INSIDE;

use super::meter::Measurement;
use crate::backend::{Backend, ChannelBackend, Exchange, ForkJoinBackend, LockBackend, Mailboxes};
use crate::record::bench::Kind;
use crate::signals::Latch;
use crate::trial::{Conditions, Failure};
use std::ops::RangeInclusive;

/// An array of one associated item from each workload, in the order in which `all` runs them.
macro_rules! each_workload {
    ($($item:tt)*) => {
        [
            barrier::BareRounds::$($item)*,
            ship::Ship::$($item)*,
            channel::Circle::$($item)*,
            stream::OneWay::$($item)*,
            fork_join::ForkJoin::$($item)*,
            lock::Turns::$($item)*,
        ]
    };
}

/// What a plan needs to know of a workload.
pub(crate) struct Workload {
    pub(crate) name: &'static str,
    pub(crate) kind: Kind,
    /// The thread counts that it can run with.
    pub(crate) threads: RangeInclusive<usize>,
    /// The default plan's counts, given one that fits the cores.
    pub(super) default_threads: fn(usize) -> Vec<usize>,
}

fn fitting_and_outnumbering(fitting: usize) -> Vec<usize> {
    vec![fitting, (2 * fitting).max(8)]
}

impl Workload {
    /// `takes 4 to 7 threads`.
    pub(crate) fn takes(&self) -> String {
        match (self.threads.start(), self.threads.end()) {
            (least, most) if least == most => format!("takes {most} threads"),
            (least, most) => format!("takes {least} to {most} threads"),
        }
    }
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

    fn on_channel<C: ChannelBackend>() -> Option<Runner> {
        None
    }

    fn on_fork_join<F: ForkJoinBackend>() -> Option<Runner> {
        None
    }

    fn on_lock<L: LockBackend>() -> Option<Runner> {
        None
    }
}

pub(crate) static ALL: &[Workload] = &each_workload!(WORKLOAD);

/// Defines a function that gives a runner for each of [`ALL`] that can run on such a contender.
macro_rules! runners {
    ($($on:ident: $contract:ident),*) => {$(
        pub(super) fn $on<T: $contract>() -> Vec<Option<Runner>> {
            each_workload!($on::<T>()).into()
        }
    )*};
}

runners!(
    on_barrier: Backend,
    on_exchange: Exchange,
    on_channel: ChannelBackend,
    on_fork_join: ForkJoinBackend,
    on_lock: LockBackend
);

pub(crate) fn names() -> String {
    Vec::from_iter(ALL.iter().map(|workload| workload.name)).join(", ")
}

/// By name, in any letter case.
pub(crate) fn find(name: &str) -> Result<&'static Workload, String> {
    let is_named = |workload: &&Workload| workload.name.eq_ignore_ascii_case(name);
    let found = ALL.iter().find(is_named);
    found.ok_or_else(|| format!("expected one of {}", names()))
}
