//! How many threads send and receive in each workload, and their ends.

use super::MpmcBackend;
use crate::kinds::queue::capacity;
use crate::trial::Conditions;
use std::iter;

/// Which threads receive. They come after those that send.
pub(super) trait Shape: 'static {
    fn receivers(threads: usize) -> usize;
}

pub(super) struct FanIn;
pub(super) struct Halves;
pub(super) struct Pool;

impl Shape for FanIn {
    fn receivers(_: usize) -> usize {
        1
    }
}

impl Shape for Halves {
    fn receivers(threads: usize) -> usize {
        threads.div_ceil(2)
    }
}

impl Shape for Pool {
    fn receivers(threads: usize) -> usize {
        threads - 1
    }
}

pub(super) enum End<C: MpmcBackend> {
    Sender(C::Sender),
    Receiver(C::Receiver),
}

pub(super) fn channel<C: MpmcBackend>(capacity: Option<usize>) -> (C::Sender, C::Receiver) {
    match capacity {
        Some(capacity) => C::bounded(capacity),
        None => C::UNBOUNDED.expect("the plan checked")(),
    }
}

/// So many of them, which is 1 if it cannot be cloned.
pub(super) fn receivers<C: MpmcBackend>(receiver: C::Receiver, count: usize) -> Vec<C::Receiver> {
    let clone = |_| C::CLONE_RECEIVER.expect("the plan checked")(&receiver);
    let mut all = Vec::from_iter((1..count).map(clone));
    all.push(receiver);
    all
}

/// One for each thread, and no other.
pub(super) fn of_one_channel<C: MpmcBackend, S: Shape>(conditions: &Conditions) -> Vec<End<C>> {
    let (sender, receiver) = channel::<C>(capacity(conditions));
    let count = S::receivers(conditions.threads);
    let senders = iter::repeat_n(sender, conditions.threads - count).map(End::Sender);
    let receivers = receivers::<C>(receiver, count).into_iter();
    senders.chain(receivers.map(End::Receiver)).collect()
}
