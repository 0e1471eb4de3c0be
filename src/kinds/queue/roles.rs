//! Which threads push, and which pop.

use super::{CONSUMERS, PRODUCERS};
use crate::race::{MAX_THREADS, Situation, THREADS};
use crate::trial::Conditions;
use std::ops::RangeInclusive;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Both,
    Producer,
    Consumer,
}

/// The first threads are the producers, and the last the consumers. If neither is counted, all are both.
#[derive(Clone, Copy)]
pub(super) struct Roles {
    threads: usize,
    pub(super) producers: usize,
    pub(super) consumers: usize,
}

impl Roles {
    /// The threads that the one count leaves take the other role.
    fn new(threads: usize, producers: usize, consumers: usize) -> Self {
        let (producers, consumers) = match (producers, consumers) {
            (0, 0) => (threads, threads),
            (0, _) => (threads.saturating_sub(consumers), consumers),
            _ => (producers, threads.saturating_sub(producers)),
        };
        Self {
            threads,
            producers,
            consumers,
        }
    }

    pub(super) fn under(conditions: &Conditions) -> Self {
        let [producers, consumers] = [&PRODUCERS, &CONSUMERS].map(|it| conditions.get(it) as usize);
        Self::new(conditions.threads, producers, consumers)
    }

    pub(super) fn are_apart(self) -> bool {
        self.producers + self.consumers == self.threads
    }

    pub(super) fn of(self, thread: usize) -> Role {
        match self.are_apart() {
            false => Role::Both,
            true if thread < self.producers => Role::Producer,
            true => Role::Consumer,
        }
    }
}

/// The thread counts that leave each role a thread, and no thread without one.
pub(super) fn threads(situation: &Situation) -> Option<RangeInclusive<usize>> {
    match [&PRODUCERS, &CONSUMERS].map(|it| situation.count(it)) {
        [0, 0] => None,
        [0, counted] | [counted, 0] => Some(counted + 1..=MAX_THREADS),
        [producers, consumers] => Some(producers + consumers..=producers + consumers),
    }
}

/// A round has work after its push and after its pop, and the smaller side sets the pace.
pub(super) fn least_round(situation: &Situation, cores: f64) -> f64 {
    let [threads, producers, consumers] =
        [&THREADS, &PRODUCERS, &CONSUMERS].map(|it| situation.count(it));
    let roles = Roles::new(threads, producers, consumers);
    let smaller_side = roles.producers.min(roles.consumers).max(1) as f64;
    (2.0 * situation.crowding(cores) / threads as f64).max(smaller_side.recip())
}
