//! The second half of a wait.

use super::sleep::RoundEnd;
use super::{Barrier, Poisoned, Ticket};
use crate::sync::wait::Deadline;
use std::fmt;
use std::time::Duration;

/// An arrival that [`Barrier::arrive`] has counted, whose round can now be waited for.
///
/// The round can end while its holder is away, and nobody depends on the holder to be woken.
///
/// Dropping it takes nothing back. The arrival still counts, and the thread only does not learn when
/// the round ends or whether it was the leader. If it arrives again before then, it counts twice in
/// that round, as two threads would.
#[must_use = "the others have not yet arrived; call `wait`"]
pub struct Arrival<'a> {
    barrier: &'a Barrier,
    ticket: Ticket,
}

/// What [`Barrier::wait`] returns.
#[derive(Debug)]
pub struct BarrierWaitResult {
    is_leader: bool,
}

impl BarrierWaitResult {
    /// True for exactly one thread in each round, which need not be the last to arrive.
    #[must_use]
    pub fn is_leader(&self) -> bool {
        self.is_leader
    }
}

impl<'a> Arrival<'a> {
    #[inline]
    pub(super) fn new(barrier: &'a Barrier, ticket: Ticket) -> Self {
        Self { barrier, ticket }
    }

    /// Blocks until the round is complete. What each thread did before it arrived is then visible.
    ///
    /// # Panics
    ///
    /// If the barrier is poisoned before the round is complete.
    #[inline]
    #[track_caller]
    pub fn wait(self) -> BarrierWaitResult {
        match self.wait_checked() {
            Ok(result) => result,
            Err(poisoned) => panic!("{poisoned}"),
        }
    }

    /// Like [`wait`](Self::wait), but with an error in place of the panic.
    ///
    /// # Errors
    ///
    /// As for [`Barrier::wait_checked`].
    #[inline]
    pub fn wait_checked(self) -> Result<BarrierWaitResult, Poisoned> {
        self.wait_until(Deadline::NEVER)
    }

    /// Like [`Barrier::wait_timeout`]. The time runs from this call, and not from the arrival.
    ///
    /// # Errors
    ///
    /// As for [`Barrier::wait_timeout`].
    pub fn wait_timeout(self, timeout: Duration) -> Result<BarrierWaitResult, Poisoned> {
        self.wait_until(Deadline::after(timeout))
    }

    #[inline]
    fn wait_until(self, deadline: Deadline) -> Result<BarrierWaitResult, Poisoned> {
        let Self { barrier, ticket } = self;
        let end = RoundEnd {
            barrier,
            ticket,
            deadline,
        };
        let state = match end.if_settled(ticket.seen) {
            Some(state) => state,
            None => end.wait(),
        };
        barrier.outcome(ticket, state)?;
        Ok(BarrierWaitResult {
            is_leader: ticket.is_leader,
        })
    }
}

impl fmt::Debug for Arrival<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Arrival")
            .field("round", &self.ticket.round)
            .field("barrier", self.barrier)
            .finish()
    }
}
