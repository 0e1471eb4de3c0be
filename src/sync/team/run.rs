//! Leaving a run, waiting for its end, and starting the next.
//!
//! The last to leave a node leaves its parent too, and the run is over when the root is empty. The
//! caller starts the next by refilling the root, and whoever emptied a lower node refills that. So a
//! worker waits once in a run and so does the caller, where two barriers would have each wait twice.
//! The job and the count of rounds go from node to node in the same way, so no line is read by all.
#![allow(unsafe_code)]

use super::state::{Flag, State};
use super::tree::{Node, Seat, Tree};
use crate::sync::shim::current_cpu;
use crate::sync::wait::{Deadline, EventCount, Goal, Sleepers, Until, Waiter};
use std::sync::atomic::Ordering::Relaxed;

impl<T: Copy + PartialEq> Tree<T> {
    /// Returns the CPU on which the census has counted the seat.
    #[inline]
    pub(super) fn leave(&self, seat: &mut Seat) -> Option<usize> {
        // Before leaving, since the caller that it wakes may preempt this thread and consult the census.
        let cpu = self.run_history.count_in(seat.runs);
        if seat.index == 0 {
            self.locate_caller(cpu);
        }
        let (mut node, mut rounds) = (self.leaf(seat), seat.round);
        seat.emptied = 0;
        loop {
            // Relaxed, here and below: leaving publishes it.
            rounds.map(|rounds| node.rounds.fetch_max(rounds, Relaxed));
            let before = self.leave_node(node, seat);
            if before.present() > 1 {
                return cpu;
            }
            let Some(parent) = self.parent(node) else {
                if before.has(Flag::CallerSleeps) {
                    self.sleeping_caller.wake_all();
                }
                return cpu;
            };
            rounds = Some(node.rounds.load(Relaxed));
            (node, seat.emptied) = (parent, seat.emptied + 1);
        }
    }

    /// For the caller, once it has left: waits until all have. Returns whether the run was poisoned, or
    /// None past the deadline.
    #[inline]
    pub(super) fn join(&self, seat: &Seat, cpu: Option<usize>, deadline: Deadline) -> Option<bool> {
        let state = self.await_goal(Until(Join(self), deadline), seat, cpu)?;
        Some(state.has(Flag::Poisoned))
    }

    /// For the caller, after a `join`: starts the next run, and enters it.
    #[inline]
    pub(super) fn fork(&self, seat: &mut Seat, job: T) {
        self.run_history.time_round(seat.runs);
        self.refill(&self.root, job);
        // In a small team the caller should be gone before a spinner takes the line away.
        if self.is_flat() {
            return seat.begin_run();
        }
        self.await_goal(self.next_fork(seat), seat, None);
        self.enter(seat);
    }

    /// What a seat that has left waits for: the refilling of the node where it stopped leaving.
    #[inline]
    pub(super) fn next_fork(&self, seat: &Seat) -> Fork<'_, T> {
        let above = |node, _| self.parent(node).expect("the root is never counted");
        Fork {
            tree: self,
            node: (0..seat.emptied).fold(self.leaf(seat), above),
            parity: seat.runs % 2 == 1,
        }
    }

    /// For a seat that has seen its `next_fork`. Refills the nodes below that, and returns the job.
    #[inline]
    pub(super) fn enter(&self, seat: &mut Seat) -> T {
        seat.begin_run();
        self.enter_at(self.leaf(seat), seat.emptied)
    }

    fn enter_at(&self, node: &Node<T>, emptied: usize) -> T {
        let Some(parent) = self.parent(node).filter(|_| emptied > 0) else {
            // SAFETY: it was posted before the refilling, and is not again until this seat has left.
            return unsafe { node.job.read() };
        };
        let job = self.enter_at(parent, emptied - 1);
        // Relaxed: each refilling publishes it.
        node.rounds.store(parent.rounds.load(Relaxed), Relaxed);
        self.refill(node, job);
        job
    }

    /// Ends every wait for a next run, now or later.
    pub(super) fn close(&self) {
        for node in self.nodes() {
            self.wake_idle(node, node.state.raise(Flag::Closed));
        }
    }

    /// For the caller, between runs: has those who sleep until the next look again.
    pub(super) fn rouse(&self) {
        (self.nodes())
            .for_each(|node| self.wake_idle(node, node.state.load().without(Flag::Nappers)));
    }

    /// Every worker reads this cache line, so it is written only on a change.
    #[inline]
    pub(super) fn locate_caller(&self, cpu: Option<usize>) {
        if let Some(cpu) = cpu.filter(|&cpu| !self.is_callers(cpu)) {
            self.caller_cpu.store(cpu as u64, Relaxed);
        }
    }

    #[inline]
    fn is_callers(&self, cpu: usize) -> bool {
        self.caller_cpu.load(Relaxed) == cpu as u64
    }

    /// For a worker: whether it can run without holding up the caller or a member before it.
    #[inline]
    pub(super) fn has_own_core(&self, index: usize) -> bool {
        index < self.cores && !current_cpu().is_some_and(|cpu| self.is_callers(cpu))
    }

    /// Returns the state just before. If the others here wait for this seat alone, it first sees their
    /// round through, and stays present meanwhile so that the run cannot end under it.
    #[inline]
    fn leave_node(&self, node: &Node<T>, seat: &mut Seat) -> State {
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

    #[inline]
    pub(super) fn await_goal<G: Goal>(
        &self,
        goal: G,
        seat: &Seat,
        cpu: Option<usize>,
    ) -> G::Outcome {
        if let Some(outcome) = goal.look() {
            return outcome;
        }
        let waiter = Waiter {
            goal: &goal,
            threads: self.members,
            round: seat.runs,
            history: Some(&self.run_history),
            cpu,
        };
        waiter.wait()
    }

    /// For the one thread whose part that is. It keeps `Poisoned`, since a member that started sooner may have failed already.
    #[inline]
    fn refill(&self, node: &Node<T>, job: T) {
        // SAFETY: this thread has seen the node empty, so all have read the last job, and none reads it again
        // before the update below.
        unsafe { node.job.post(job) };
        let lowered = [
            Flag::Phase,
            Flag::IdleSleepers,
            Flag::IdleCoreSleepers,
            Flag::Nappers,
            Flag::CallerSleeps,
        ];
        let before = node.state.update(node.state.load(), |state| {
            let state = lowered.into_iter().fold(state, State::without);
            state
                .with_present(node.children.len() as u64)
                .flipped(Flag::Run)
        });
        self.wake_idle(node, before);
    }

    #[inline]
    fn wake_idle(&self, node: &Node<T>, before: State) {
        if before.has(Flag::IdleSleepers) {
            node.idle_sleepers.wake_all();
        }
        if before.has(Flag::IdleCoreSleepers) {
            self.run_history.wake_cores();
        }
        if before.has(Flag::Nappers) {
            node.nappers.wake_all();
        }
    }
}

/// A node's refilling, or its closing.
pub(super) struct Fork<'a, T> {
    tree: &'a Tree<T>,
    node: &'a Node<T>,
    /// Of the run that was left.
    parity: bool,
}

impl<T> Fork<'_, T> {
    #[inline]
    fn if_settled(&self, state: State) -> Option<State> {
        (state.has(Flag::Run) != self.parity || state.has(Flag::Closed)).then_some(state)
    }

    /// Sleeps through any loops, until the fork or else the deadline.
    pub(super) fn nap(&self, deadline: Deadline) -> Option<State> {
        let look = || match self.if_settled(self.node.state.load()) {
            None => deadline.has_passed().then_some(None),
            state => Some(state),
        };
        let announce = || {
            self.if_settled(self.node.state.raise(Flag::Nappers))
                .map(Some)
        };
        self.node.nappers.sleep_until(look, announce, deadline)
    }
}

impl<T: Copy + PartialEq> Goal for Fork<'_, T> {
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
        self.tree.is_callers(cpu)
    }
}

/// The root's emptying.
struct Join<'a, T>(&'a Tree<T>);

impl<T> Goal for Join<'_, T> {
    type Outcome = State;

    #[inline]
    fn look(&self) -> Option<State> {
        if_empty(self.0.root.state.load())
    }

    fn announce(&self, _: Sleepers) -> Option<State> {
        if_empty(self.0.root.state.raise(Flag::CallerSleeps))
    }

    fn shared_word(&self) -> &EventCount {
        &self.0.sleeping_caller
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
