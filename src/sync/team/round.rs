//! A round of the members that are still in the run, and the poisoning that fails it.
//!
//! The root decides. It is poisoned first and then ends no more rounds, so a waiter that finds its own
//! node poisoned can tell from the root whether its round had ended, and all get the same answer.

use super::state::{Flag, State};
use super::tree::{Node, Seat, Tree};
use crate::sync::wait::{Deadline, EventCount, Goal, Sleepers, Waiter};
use std::sync::atomic::Ordering::Relaxed;

/// What a member does at the turning points of a round.
pub(crate) trait Hooks {
    fn deadline(&self) -> Deadline {
        Deadline::NEVER
    }

    /// It must poison the tree, unless the round is about to end anyway.
    fn deadline_passed(&self, _round: u64) {}

    /// Called in the last member to arrive, while all the others wait.
    fn all_arrived(&self) {}

    /// Whether `all_arrived` does nothing, and so may be left out.
    fn is_plain(&self) -> bool {
        true
    }
}

impl Hooks for () {}

impl<T> Tree<T> {
    /// The number of the round that `seat` comes to next.
    #[inline]
    pub(super) fn round(&self, seat: &mut Seat) -> u64 {
        // Relaxed: it changes only once a round has ended or failed, and none ends without this seat.
        *(seat.round).get_or_insert_with(|| self.top.rounds.load(Relaxed))
    }

    /// Waits for all who have not left, and returns whether the round ended before any poisoning.
    #[inline]
    pub(crate) fn wait(&self, seat: &mut Seat, hooks: &impl Hooks) -> bool {
        let round = self.round(seat);
        seat.round = Some(round + 1);
        match self.is_flat() && hooks.is_plain() {
            true => self.arrive_in_one_step(round, hooks),
            false => self.arrive(self.leaf(seat), round, hooks),
        }
    }

    /// The last to arrive releases the rest in the same step, or a spinner would take the cache line
    /// away between the two.
    #[inline]
    fn arrive_in_one_step(&self, round: u64, hooks: &impl Hooks) -> bool {
        let root = &self.top.node;
        let before = root
            .state
            .update(root.state.load(), |state| match state.lacks_one() {
                true => released(state),
                false => state.with_arrival(),
            });
        if before.lacks_one() {
            self.end_round(round);
            self.wake_round(root, before);
            return true;
        }
        !before.has(Flag::Poisoned) && self.await_release(root, before, round, hooks)
    }

    /// Before any wake, since whoever wakes may preempt this thread and consult the census.
    #[inline]
    fn end_round(&self, round: u64) {
        self.round_history.count_in(round);
        self.round_history.time_round(round);
    }

    fn arrive(&self, node: &Node, round: u64, hooks: &impl Hooks) -> bool {
        let seen = node.state.arrive();
        if seen.has(Flag::Poisoned) {
            false
        } else if seen.arrived() < seen.present() {
            self.await_release(node, seen, round, hooks)
        } else {
            self.complete(node, seen, round, hooks, 0).0
        }
    }

    /// For the last to come to `node`, which gives up `leaving` places there. Returns as `wait` does,
    /// and the node's state before its release.
    #[inline]
    pub(super) fn complete(
        &self,
        node: &Node,
        seen: State,
        round: u64,
        hooks: &impl Hooks,
        leaving: u64,
    ) -> (bool, State) {
        let above = self.parent(node).map(|up| self.arrive(up, round, hooks));
        if above.is_none() {
            hooks.all_arrived();
        }
        let is_released = |state: State| above != Some(false) && !state.has(Flag::Poisoned);
        let before = node.state.update(seen, |state| {
            let state = state.with_present(state.present() - leaving);
            match is_released(state) {
                true => released(state),
                false => state,
            }
        });
        if is_released(before) {
            if above.is_none() {
                self.end_round(round);
            }
            self.wake_round(node, before);
        }
        (above.unwrap_or(is_released(before)), before)
    }

    fn await_release(&self, node: &Node, seen: State, round: u64, hooks: &impl Hooks) -> bool {
        let mut waiter = Waiter {
            goal: Release {
                node,
                phase: seen.has(Flag::Phase),
                deadline: hooks.deadline(),
                releases_all_at_once: self.is_flat(),
            },
            threads: self.members,
            round,
            history: Some(&self.round_history),
            cpu: self.round_history.count_in(round),
        };
        let mut state = waiter.wait();
        if waiter.goal.if_settled(state).is_none() {
            hooks.deadline_passed(round);
            waiter.goal.deadline = Deadline::NEVER;
            state = waiter.wait();
        }
        let has_ended = |state: State| state.has(Flag::Phase) != seen.has(Flag::Phase);
        has_ended(state) || has_ended(self.top.node.state.load())
    }

    /// Fails every round of this run that has not ended. The caller must not have left it.
    #[cold]
    pub(super) fn poison(&self) {
        for node in self.nodes() {
            let poison = |state| without_sleepers(state).with(Flag::Poisoned);
            self.wake_round(node, node.state.update(State::EMPTY, poison));
        }
    }

    /// Undoes a poisoning, once all have left the run.
    #[cold]
    pub(super) fn clear_poison(&self) {
        for node in self.nodes() {
            let clear_poison = |state: State| state.with_none_arrived().without(Flag::Poisoned);
            node.state.update(State::EMPTY, clear_poison);
        }
    }

    #[inline]
    fn wake_round(&self, node: &Node, before: State) {
        if before.has(Flag::RoundSleepers) {
            node.round_sleepers.wake_all();
        }
        if before.has(Flag::RoundCoreSleepers) {
            self.round_history.wake_cores();
        }
    }
}

#[inline]
fn released(state: State) -> State {
    without_sleepers(state)
        .with_none_arrived()
        .flipped(Flag::Phase)
}

/// Whoever lowers these flags must call `wake_round`.
#[inline]
fn without_sleepers(state: State) -> State {
    (state.without(Flag::RoundSleepers)).without(Flag::RoundCoreSleepers)
}

/// A node's release from one round, or its poisoning.
struct Release<'a> {
    node: &'a Node,
    phase: bool,
    deadline: Deadline,
    releases_all_at_once: bool,
}

impl Release<'_> {
    #[inline]
    fn if_settled(&self, state: State) -> Option<State> {
        (state.has(Flag::Phase) != self.phase || state.has(Flag::Poisoned)).then_some(state)
    }
}

impl Goal for Release<'_> {
    type Outcome = State;

    #[inline]
    fn look(&self) -> Option<State> {
        let state = self.node.state.load();
        (self.if_settled(state)).or_else(|| self.deadline.has_passed().then_some(state))
    }

    fn announce(&self, sleepers: Sleepers) -> Option<State> {
        self.if_settled(self.node.state.raise(match sleepers {
            Sleepers::Shared => Flag::RoundSleepers,
            Sleepers::ByCore => Flag::RoundCoreSleepers,
        }))
    }

    fn shared_word(&self) -> &EventCount {
        &self.node.round_sleepers
    }

    fn deadline(&self) -> Deadline {
        self.deadline
    }

    fn releases_all_at_once(&self) -> bool {
        self.releases_all_at_once
    }
}
