//! Leaving a run, waiting for its end, and starting the next.
//!
//! The last to leave a node leaves its parent too, and the run is over when the root is empty. The
//! caller starts the next by refilling the root, and whoever emptied a lower node refills that. So a
//! worker waits once in a run and so does the caller, where two barriers would have each wait twice.

use super::state::{Flag, State};
use super::tree::{Node, Seat, Tree};
use crate::sync::wait::{EventCount, Goal, Sleepers, Waiter};
use std::sync::atomic::Ordering::Relaxed;

impl<T> Tree<T> {
    /// For a worker: leaves the run and waits for the next. False if the team is closed instead.
    #[inline]
    pub(crate) fn await_next_run(&self, seat: &mut Seat) -> bool {
        // Before leaving, since the caller that it wakes may preempt this thread and consult the census.
        let cpu = self.run_history.count_in(seat.runs);
        self.leave(seat);
        self.enter(seat, cpu)
    }

    /// For the caller: leaves the run and waits until all have. Returns whether it was poisoned.
    #[inline]
    pub(crate) fn join(&self, seat: &mut Seat) -> bool {
        let cpu = self.run_history.count_in(seat.runs);
        // Every worker reads this cache line, so it is written only on a change.
        if let Some(cpu) = cpu.filter(|&cpu| self.caller_cpu.load(Relaxed) != cpu as u64) {
            self.caller_cpu.store(cpu as u64, Relaxed);
        }
        self.leave(seat);
        let state = self.await_goal(Join(self), seat, cpu);
        state.has(Flag::Poisoned)
    }

    /// For the caller, after a `join`: starts the next run.
    #[inline]
    pub(crate) fn fork(&self, seat: &mut Seat) {
        self.run_history.time_round(seat.runs);
        self.refill(&self.top.node);
        self.enter(seat, None);
    }

    /// Ends every wait for a next run, now or later.
    pub(super) fn close(&self) {
        for node in self.nodes() {
            self.wake_idle(node, node.state.raise(Flag::Closed));
        }
    }

    #[inline]
    fn leave(&self, seat: &mut Seat) {
        if let Some(round) = seat.round {
            // Relaxed: leaving publishes it.
            self.top.rounds.fetch_max(round, Relaxed);
        }
        let mut node = self.leaf(seat);
        seat.emptied = 0;
        loop {
            let before = self.leave_node(node, seat);
            if before.present() > 1 {
                return;
            }
            let Some(parent) = self.parent(node) else {
                if before.has(Flag::CallerSleeps) {
                    self.top.caller.wake_all();
                }
                return;
            };
            (node, seat.emptied) = (parent, seat.emptied + 1);
        }
    }

    /// Returns the state just before. If the others here wait for this seat alone, it first sees their
    /// round through, and stays present meanwhile so that the run cannot end under it.
    #[inline]
    fn leave_node(&self, node: &Node, seat: &mut Seat) -> State {
        let is_awaited = |state: State| state.arrived() > 0 && state.lacks_one();
        // A worker starts later than the caller, so in a small team it is likely to be the last.
        let guess = match seat.index {
            0 => node.state.load(),
            _ => node.state.load().with_present(1),
        };
        let before = node.state.update(guess, |state| match is_awaited(state) {
            true => state,
            false => state.with_present(state.present() - 1),
        });
        match is_awaited(before) {
            true => self.complete(node, before, self.round(seat), &(), 1).1,
            false => before,
        }
    }

    /// Waits for the next run at the node where `seat` stopped leaving, and refills those below it.
    #[inline]
    fn enter(&self, seat: &mut Seat, cpu: Option<usize>) -> bool {
        let is_open = self.enter_from(self.leaf(seat), seat.emptied, seat, cpu);
        (seat.runs, seat.round) = (seat.runs + 1, None);
        is_open
    }

    fn enter_from(&self, node: &Node, emptied: usize, seat: &Seat, cpu: Option<usize>) -> bool {
        let Some(parent) = self.parent(node).filter(|_| emptied > 0) else {
            let start = Start {
                tree: self,
                node,
                parity: seat.runs % 2 == 1,
            };
            return !self.await_goal(start, seat, cpu).has(Flag::Closed);
        };
        let is_open = self.enter_from(parent, emptied - 1, seat, cpu);
        if is_open {
            self.refill(node);
        }
        is_open
    }

    #[inline]
    fn await_goal(
        &self,
        goal: impl Goal<Outcome = State>,
        seat: &Seat,
        cpu: Option<usize>,
    ) -> State {
        if let Some(state) = goal.look() {
            return state;
        }
        let waiter = Waiter {
            goal,
            threads: self.members,
            round: seat.runs,
            history: Some(&self.run_history),
            cpu,
        };
        waiter.wait()
    }

    /// It keeps `Poisoned`, since a member that started sooner may have failed already.
    #[inline]
    fn refill(&self, node: &Node) {
        let lowered = [
            Flag::Phase,
            Flag::IdleSleepers,
            Flag::IdleCoreSleepers,
            Flag::CallerSleeps,
        ];
        let before = node.state.update(node.state.load(), |state| {
            let state = lowered.into_iter().fold(state, State::without);
            state.with_present(node.children.into()).flipped(Flag::Run)
        });
        self.wake_idle(node, before);
    }

    #[inline]
    fn wake_idle(&self, node: &Node, before: State) {
        if before.has(Flag::IdleSleepers) {
            node.idle_sleepers.wake_all();
        }
        if before.has(Flag::IdleCoreSleepers) {
            self.run_history.wake_cores();
        }
    }
}

/// A node's refilling, or its closing.
struct Start<'a, T> {
    tree: &'a Tree<T>,
    node: &'a Node,
    /// Of the run that was left.
    parity: bool,
}

impl<T> Start<'_, T> {
    #[inline]
    fn if_settled(&self, state: State) -> Option<State> {
        (state.has(Flag::Run) != self.parity || state.has(Flag::Closed)).then_some(state)
    }
}

impl<T> Goal for Start<'_, T> {
    type Outcome = State;

    #[inline]
    fn look(&self) -> Option<State> {
        self.if_settled(self.node.state.load())
    }

    fn announce(&self, sleepers: Sleepers) -> Option<State> {
        self.if_settled(self.node.state.raise(match sleepers {
            Sleepers::Shared => Flag::IdleSleepers,
            Sleepers::ByCore => Flag::IdleCoreSleepers,
        }))
    }

    fn shared_word(&self) -> &EventCount {
        &self.node.idle_sleepers
    }

    fn releases_all_at_once(&self) -> bool {
        self.tree.is_flat()
    }

    #[inline]
    fn releaser_needs(&self, cpu: usize) -> bool {
        self.tree.caller_cpu.load(Relaxed) == cpu as u64
    }
}

/// The root's emptying.
struct Join<'a, T>(&'a Tree<T>);

impl<T> Goal for Join<'_, T> {
    type Outcome = State;

    #[inline]
    fn look(&self) -> Option<State> {
        if_empty(self.0.top.node.state.load())
    }

    fn announce(&self, _: Sleepers) -> Option<State> {
        if_empty(self.0.top.node.state.raise(Flag::CallerSleeps))
    }

    fn shared_word(&self) -> &EventCount {
        &self.0.top.caller
    }

    /// The caller's next fork releases the idle workers, so none may hold the duty of waking it.
    fn releases_all_at_once(&self) -> bool {
        false
    }
}

#[inline]
fn if_empty(state: State) -> Option<State> {
    (state.present() == 0).then_some(state)
}
