//! What the `channel` and `stream` workloads share: numbered messages, each checked as it arrives.

use super::backend::ChannelBackend;
use crate::random::Stream;
use crate::trial::{Conditions, Delay, Failure, Fault};
use std::mem::ManuallyDrop;

const SKIPPED: Fault = Fault("skipped message: one was lost, or overtaken by a later one");
const REPEATED: Fault = Fault("repeated message: one arrived again, or after a later one");

pub(super) const CHECKED: &str =
    "that each message arrives once and in order, with only one sender and one receiver";

const CAPACITY: usize = 256;

/// Marks the last message, which is no round.
const END: u64 = 1 << 63;

/// `stress` also tries channels so small that they are mostly full.
pub(super) fn capacity(conditions: &Conditions) -> usize {
    match conditions.delay {
        Delay::Chaos => [1, 2, 3, CAPACITY][Stream::new(conditions.seed, &[0]).below(4)],
        Delay::None | Delay::Work { .. } => CAPACITY,
    }
}

/// One end, and how many messages have passed it. After a fault it is never dropped, or the threads at
/// the other end would panic and hide the cause.
pub(super) struct Numbered<E> {
    end: ManuallyDrop<E>,
    count: u64,
}

impl<E> Numbered<E> {
    pub(super) fn new(end: E) -> Self {
        Self {
            end: ManuallyDrop::new(end),
            count: 0,
        }
    }

    #[inline]
    pub(super) fn send<C: ChannelBackend<Sender = E>>(&mut self) {
        self.count += 1;
        C::send(&mut self.end, self.count);
    }

    pub(super) fn send_end<C: ChannelBackend<Sender = E>>(&mut self) {
        C::send(&mut self.end, (self.count + 1) | END);
    }

    /// Returns false for the last message.
    #[inline]
    pub(super) fn recv<C: ChannelBackend<Receiver = E>>(&mut self) -> Result<bool, Failure> {
        let message = C::recv(&mut self.end);
        self.count += 1;
        match message & !END {
            number if number == self.count => Ok(message & END == 0),
            number if number < self.count => Err(REPEATED.in_round(self.count)),
            _ => Err(SKIPPED.in_round(self.count)),
        }
    }

    /// Once the other end is done too.
    pub(super) fn close(self) {
        drop(ManuallyDrop::into_inner(self.end));
    }
}
