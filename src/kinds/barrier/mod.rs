//! Barriers, and the other ways of passing the ship's cards.

mod adaptive;
mod backend;
mod board;
pub(crate) mod channels;
pub(crate) mod contenders;
#[cfg(test)]
mod contract_tests;
mod faults;
pub(crate) mod mailboxes;
pub(crate) mod pthread;
pub(crate) mod ring;
mod rounds;
mod ship;

pub use backend::Backend;

use super::channel::{Crossbeam, Mpsc};
use super::{Entry, Harness};
use crate::capi::futex::FutexBarrier;
use crate::race::{Kind, Role};
use crate::ship::{Exchange, Seater};
use crate::stress::{Check, Episode};
use {channels::Channels, contenders::Handle, mailboxes::Mailboxes};
use {pthread::PthreadBarrier, ring::Ring};

pub(crate) static KIND: Kind = Kind {
    workloads: &[&rounds::WORKLOAD, &ship::WORKLOAD],
    baselines: &["pthread", "std"],
    ..Kind::new("barrier", "barrier")
};

pub(super) fn built_in(harness: Harness) -> Harness {
    let ours = Entry {
        alias: Some("croupier"),
        ..barrier::<Handle<crate::Barrier>>("adaptive", adaptive::episode)
    };
    let on_request = |entry| Entry {
        is_on_request: true,
        ..entry
    };
    harness
        .backend::<Handle<std::sync::Barrier>>("std")
        .backend::<Handle<PthreadBarrier>>("pthread")
        .backend::<Handle<FutexBarrier>>("futex")
        .with(ours)
        .with(exchange::<Ring>("ring"))
        .with(on_request(exchange::<Channels<Mpsc>>("mpsc")))
        .with(on_request(exchange::<Channels<Crossbeam>>("crossbeam")))
}

impl Harness {
    /// Adds a barrier to those that `bench`, `stress`, `ship` and `storm` know. It takes the place of
    /// a built-in barrier of that name.
    ///
    /// # Panics
    ///
    /// If you have added one under `name` already, in any letter case, or if `name` could not be typed
    /// in a list of names.
    #[track_caller]
    pub fn backend<B: Backend>(self, name: &str) -> Self {
        self.with(barrier::<B>(name, board::episode::<B>))
    }
}

fn barrier<B: Backend>(name: &str, stress: Episode) -> Entry {
    let mut entry = Entry::new(&KIND, name, B::NAME_IN_CODE)
        .runs(&rounds::WORKLOAD, rounds::trial::<B>)
        .runs(&ship::WORKLOAD, ship::trial::<Mailboxes<B>>);
    if B::SPINS_ONLY {
        entry.identity.role = Role::Floor;
    }
    entry.checks = vec![(&rounds::WORKLOAD, Check::Own(stress))];
    entry.seater = Some(Seater::over::<Mailboxes<B>>());
    entry
}

fn exchange<E: Exchange>(name: &str) -> Entry {
    let mut entry = Entry::new(&KIND, name, None).runs(&ship::WORKLOAD, ship::trial::<E>);
    (entry.identity.role, entry.seater) = (Role::Ring, Some(Seater::over::<E>()));
    entry
}
