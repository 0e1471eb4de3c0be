//! A round of the members that are still in the run, and the poisoning that fails it.
//!
//! The root decides. It is poisoned first and then ends no more rounds, so a waiter that finds its own
//! node poisoned can tell from the root whether its round had ended, and all get the same answer.

use super::state::{AtomicState, Flag, State};
use super::tree::{Node, Seat, Tree};
use crate::sync::wait::{Deadline, EventCount, Goal, Sleepers, Until, Waiter};
use std::sync::atomic::Ordering::Relaxed;

/// What a member does at the turning points of a round.
pub(super) trait Hooks {
    fn deadline(&self) -> Deadline {
        Deadline::NEVER
    }

    /// It must poison the tree, unless the round is about to end anyway.
    fn deadline_passed(&self, _round: u64) {}

    /// Called in the last to come to the node at `place`, while the others there wait.
    fn all_arrived(&self, _place: usize) {}

    /// Called in the same member once the round has ended, unless that node is the root.
    fn releasing(&self, _place: usize) {}

    /// Whether those two do nothing, and so may be left out.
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
        let leaf = self.leaf(seat);
        *(seat.round).get_or_insert_with(|| leaf.rounds.load(Relaxed))
    }

    /// Waits for all who have not left, and returns whether the round ended before any poisoning.
    #[inline]
    pub(super) fn wait(&self, seat: &mut Seat, hooks: &impl Hooks) -> bool {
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
        let root = &self.root;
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

    fn arrive(&self, node: &Node<T>, round: u64, hooks: &impl Hooks) -> bool {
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
        node: &Node<T>,
        seen: State,
        round: u64,
        hooks: &impl Hooks,
        leaving: u64,
    ) -> (bool, State) {
        hooks.all_arrived(node.place as usize);
        let above = self.parent(node).map(|up| self.arrive(up, round, hooks));
        if above == Some(true) {
            hooks.releasing(node.place as usize);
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

    fn await_release(&self, node: &Node<T>, seen: State, round: u64, hooks: &impl Hooks) -> bool {
        let release = Release {
            node: &node.state,
            sleepers: &node.round_sleepers,
            phase: seen.has(Flag::Phase),
            releases_all_at_once: self.is_flat(),
        };
        let (mut goal, cpu) = (
            Until(release, hooks.deadline()),
            self.round_history.count_in(round),
        );
        let state = loop {
            let waiter = Waiter {
                goal: &goal,
                threads: self.members,
                round,
                history: Some(&self.round_history),
                cpu,
            };
            match waiter.wait() {
                Some(state) => break state,
                None => hooks.deadline_passed(round),
            }
            goal.1 = Deadline::NEVER;
        };
        let has_ended = |state: State| state.has(Flag::Phase) != seen.has(Flag::Phase);
        has_ended(state) || has_ended(self.root.state.load())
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
    fn wake_round(&self, node: &Node<T>, before: State) {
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
    node: &'a AtomicState,
    sleepers: &'a EventCount,
    phase: bool,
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
        self.if_settled(self.node.load())
    }

    fn announce(&self, sleepers: Sleepers) -> Option<State> {
        self.if_settled(self.node.raise(match sleepers {
            Sleepers::Shared => Flag::RoundSleepers,
            Sleepers::ByCore => Flag::RoundCoreSleepers,
        }))
    }

    fn shared_word(&self) -> &EventCount {
        self.sleepers
    }

    fn releases_all_at_once(&self) -> bool {
        self.releases_all_at_once
    }
}
