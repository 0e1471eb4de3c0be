//! A channel that holds messages: a queue, and those who wait at each of its ends.

use super::queue::{Messages, Queue, Room};
use crate::sync::wait::{Crowd, Deadline, Supply};
use std::sync::mpsc::{TryRecvError, TrySendError};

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

    #[inline(always)]
    pub(super) fn try_send(&self, message: T) -> Result<(), TrySendError<T>> {
        self.queue.push(message)?;
        self.receivers.notify(&self.senders, &Messages(&self.queue));
        Ok(())
    }

    #[inline(always)]
    pub(super) fn try_recv(&self) -> Result<T, TryRecvError> {
        loop {
            let message = self.queue.pop()?;
            self.senders.notify(&self.receivers, &Room(&self.queue));
            if let Some(message) = message {
                return Ok(message);
            }
        }
    }

    #[inline]
    pub(super) fn seems_ready(&self) -> bool {
        Messages(&self.queue).glance()
    }

    /// Waits, and says `Full` only past the deadline.
    pub(super) fn send_by(&self, message: T, deadline: Deadline) -> Result<(), TrySendError<T>> {
        let mut unsent = Some(message);
        let attempt = || match self.try_send(unsent.take()?) {
            Err(TrySendError::Full(message)) => {
                unsent = Some(message);
                None
            }
            outcome => Some(outcome),
        };
        let outcome = (self.senders).wait(&self.receivers, &Room(&self.queue), attempt, deadline);
        let timeout = unsent.map(|message| Err(TrySendError::Full(message)));
        outcome.or(timeout).expect("the message is sent or unsent")
    }

    /// Waits, and says `Empty` only past the deadline.
    pub(super) fn recv_by(&self, deadline: Deadline) -> Result<T, TryRecvError> {
        let attempt = || Some(self.try_recv()).filter(|it| !matches!(it, Err(TryRecvError::Empty)));
        let outcome =
            (self.receivers).wait(&self.senders, &Messages(&self.queue), attempt, deadline);
        outcome.unwrap_or(Err(TryRecvError::Empty))
    }

    pub(super) fn close(&self) {
        self.queue.close();
        self.senders.notify_all();
        self.receivers.notify_all();
    }
}
