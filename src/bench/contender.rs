//! A backend, with each workload's loop compiled for it.

use super::meter::Measurement;
use super::{Conditions, Failure, rounds, voyage};
use crate::record::bench::{Role, Workload};
use crate::signals::Latch;
use crate::sync::mailbox::Mailboxes;
use crate::sync::{Backend, Exchange};

/// Runs one trial, unless the latch interrupts it.
type Runner = fn(&Conditions, &Latch) -> Result<Measurement, Failure>;

#[derive(Clone)]
pub(crate) struct Contender {
    pub(crate) name: String,
    pub(crate) role: Role,
    barrier: Option<Runner>,
    ship: Runner,
}

impl Contender {
    pub(crate) fn barrier<B: Backend>(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            role: if B::SPINS_ONLY {
                Role::Floor
            } else {
                Role::Barrier
            },
            barrier: Some(rounds::trial::<B>),
            ship: voyage::trial::<Mailboxes<B>>,
        }
    }

    pub(crate) fn ring<E: Exchange>(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            role: Role::Ring,
            barrier: None,
            ship: voyage::trial::<E>,
        }
    }

    /// None for a workload that this backend cannot run.
    pub(crate) fn runner(&self, workload: Workload) -> Option<Runner> {
        match workload {
            Workload::Barrier => self.barrier,
            Workload::Ship => Some(self.ship),
        }
    }
}
