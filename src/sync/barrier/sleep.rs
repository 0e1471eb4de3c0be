//! Waiting for a round to end, and waking those who sleep through it.

use super::lookout::{Glance, Post, Posts};
use super::state::{Flag, State};
use super::{Barrier, Ticket};
use crate::sync::shim::current_cpu;
use crate::sync::wait::{Deadline, EventCount, Goal, Sleepers, Waiter};

/// The end of a ticket's round, or else a poisoning.
pub(super) struct RoundEnd<'a> {
    pub(super) barrier: &'a Barrier,
    pub(super) ticket: Ticket,
    pub(super) deadline: Deadline,
}

impl RoundEnd<'_> {
    /// Returns the state that ended the wait.
    pub(super) fn wait(self) -> State {
        let Some(post) = &self.barrier.posts().map(Posts::own) else {
            return self.wait_as(&self);
        };
        let state = self.wait_as(&AtPost { end: &self, post });
        if self.barrier.outcome(self.ticket, state).is_ok() {
            post.report(self.ticket.complete_at);
        }
        state
    }

    #[inline]
    fn wait_as(&self, goal: &impl Goal<Outcome = State>) -> State {
        let (history, round) = (self.barrier.history.get(), self.ticket.round);
        // Counted now and not on arriving, since a thread needs its core until it waits.
        let cpu = history.map_or_else(current_cpu, |history| history.count_in(round));
        let waiter = Waiter {
            threads: self.barrier.threads as usize,
            goal,
            round,
            history,
            cpu,
        };
        waiter.wait()
    }

    #[inline]
    pub(super) fn if_settled(&self, state: State) -> Option<State> {
        (state.count() >= self.ticket.complete_at || state.has(Flag::Poisoned)).then_some(state)
    }
}

impl Goal for RoundEnd<'_> {
    type Outcome = State;

    #[inline]
    fn look(&self) -> Option<State> {
        if self.deadline.has_passed() {
            return Some(self.barrier.time_out(self.ticket));
        }
        self.if_settled(self.barrier.shared.state.load())
    }

    fn announce(&self, sleepers: Sleepers) -> Option<State> {
        self.if_settled(self.barrier.shared.state.raise(match sleepers {
            Sleepers::Shared => Flag::SharedSleepers,
            Sleepers::ByCore => Flag::CoreSleepers,
        }))
    }

    fn shared_word(&self) -> &EventCount {
        &self.barrier.shared.sleepers
    }

    fn deadline(&self) -> Deadline {
        self.deadline
    }
}

/// The same goal, for a waiter that spins on its post unless it is the lookout.
struct AtPost<'a> {
    end: &'a RoundEnd<'a>,
    post: &'a Post<'a>,
}

impl Goal for AtPost<'_> {
    type Outcome = State;

    fn look(&self) -> Option<State> {
        self.end.look()
    }

    #[inline]
    fn glance(&self) -> Option<State> {
        let rounds = self.end.ticket.complete_at;
        match self.post.glance(rounds) {
            Glance::Ended => Some(State::reported(rounds)),
            Glance::NotYet if !self.end.deadline.has_passed() => None,
            _ => self.look(),
        }
    }

    fn announce(&self, sleepers: Sleepers) -> Option<State> {
        self.post.resign();
        self.end.announce(sleepers)
    }

    fn shared_word(&self) -> &EventCount {
        self.end.shared_word()
    }

    fn deadline(&self) -> Deadline {
        self.end.deadline
    }
}

impl Barrier {
    /// For the thread that ended a round or poisoned the barrier, and saw these flags as it did.
    pub(super) fn wake(&self, seen: State) {
        self.shared.state.lower_sleepers(seen);
        if seen.has(Flag::SharedSleepers) {
            self.shared.sleepers.wake_all();
        }
        if seen.has(Flag::CoreSleepers) {
            let history = self.history.get();
            (history.expect("the sleeper found its core there")).wake_cores();
        }
    }
}
