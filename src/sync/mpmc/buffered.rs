//! A channel that holds messages: a queue, and those who wait at each of its ends.

use super::hand::{Hand, Outcome, Refusal};
use super::queue::{Messages, Queue, Room};
use crate::sync::wait::{Crowd, Deadline, Supply};

pub(super) struct Buffered<T> {
    pub(super) queue: Queue<T>,
    senders: Crowd,
    receivers: Crowd,
}

impl<T> Buffered<T> {
    #[track_caller]
    pub(super) fn new(capacity: Option<usize>) -> Self {
        Self {
            queue: Queue::new(capacity),
            senders: Crowd::new(),
            receivers: Crowd::new(),
        }
    }

    /// Returns false if it takes `try_send`.
    #[inline(always)]
    pub(super) fn send_quickly(&self, hand: &mut Hand<T>) -> bool {
        self.queue.push_on_credit(hand);
        (hand.is_none()).then(|| self.notify_receivers()).is_some()
    }

    /// Returns false if it takes `try_recv`.
    #[inline(always)]
    pub(super) fn recv_quickly(&self, hand: &mut Hand<T>) -> bool {
        if self.queue.pop_on_credit(hand) {
            self.notify_senders();
        }
        hand.is_some()
    }

    pub(super) fn try_send(&self, hand: &mut Hand<T>) -> Outcome {
        self.queue.push(hand).map(|()| self.notify_receivers())
    }

    pub(super) fn try_recv(&self, hand: &mut Hand<T>) -> Outcome {
        while hand.is_none() {
            self.queue.pop(hand)?;
            self.notify_senders();
        }
        Ok(())
    }

    #[inline(always)]
    fn notify_receivers(&self) {
        self.receivers.notify(&self.senders, Messages(&self.queue));
    }

    #[inline(always)]
    fn notify_senders(&self) {
        self.senders.notify(&self.receivers, Room(&self.queue));
    }

    #[inline]
    pub(super) fn seems_ready(&self) -> bool {
        Messages(&self.queue).glance()
    }

    pub(super) fn send_by(&self, hand: &mut Hand<T>, deadline: Deadline) -> Outcome {
        let attempt = || Some(self.try_send(hand)).filter(|&it| it != Err(Refusal::ForNow));
        let outcome = (self.senders).wait(&self.receivers, Room(&self.queue), attempt, deadline);
        outcome.unwrap_or(Err(Refusal::ForNow))
    }

    pub(super) fn recv_by(&self, hand: &mut Hand<T>, deadline: Deadline) -> Outcome {
        let attempt = || Some(self.try_recv(hand)).filter(|&it| it != Err(Refusal::ForNow));
        let outcome =
            (self.receivers).wait(&self.senders, Messages(&self.queue), attempt, deadline);
        outcome.unwrap_or(Err(Refusal::ForNow))
    }

    pub(super) fn close(&self) {
        self.queue.close();
        self.senders.notify_all();
        self.receivers.notify_all();
    }
}
