//! What all the ends of one channel share.

use super::buffered::Buffered;
use super::rendezvous::Rendezvous;
use crate::sync::shim::atomic::AtomicU64;
use crate::sync::wait::Deadline;
use std::sync::atomic::Ordering::{AcqRel, Relaxed};
use std::sync::mpsc::{TryRecvError, TrySendError};

pub(super) struct Shared<T> {
    flavor: Flavor<T>,
    pub(super) capacity: Option<usize>,
    pub(super) senders: Ends,
    pub(super) receivers: Ends,
}

#[allow(
    clippy::large_enum_variant,
    reason = "a box would cost every message a load"
)]
enum Flavor<T> {
    Buffered(Buffered<T>),
    Rendezvous(Rendezvous<T>),
}

/// Counts the ends of one side.
pub(super) struct Ends(AtomicU64);

impl Ends {
    pub(super) fn add(&self) {
        // Relaxed: the end that is cloned keeps the count above 0.
        self.0.fetch_add(1, Relaxed);
    }

    /// Returns whether that was the last.
    pub(super) fn remove(&self) -> bool {
        // AcqRel: the last closes the channel after all that the others did.
        self.0.fetch_sub(1, AcqRel) == 1
    }
}

impl<T> Shared<T> {
    /// With one end on each side.
    #[track_caller]
    pub(super) fn new(capacity: Option<usize>) -> Self {
        Self {
            flavor: match capacity {
                Some(0) => Flavor::Rendezvous(Rendezvous::new()),
                _ => Flavor::Buffered(Buffered::new(capacity)),
            },
            capacity,
            senders: Ends(AtomicU64::new(1)),
            receivers: Ends(AtomicU64::new(1)),
        }
    }

    #[inline(always)]
    pub(super) fn try_send(&self, message: T) -> Result<(), TrySendError<T>> {
        match &self.flavor {
            Flavor::Buffered(channel) => channel.try_send(message),
            Flavor::Rendezvous(channel) => channel.try_send(message),
        }
    }

    #[inline(always)]
    pub(super) fn try_recv(&self) -> Result<T, TryRecvError> {
        match &self.flavor {
            Flavor::Buffered(channel) => channel.try_recv(),
            Flavor::Rendezvous(channel) => channel.try_recv(),
        }
    }

    /// Like `try_recv`, but it may say `Empty` falsely, where the truth would slow the senders down.
    #[inline(always)]
    pub(super) fn recv_if_ready(&self) -> Result<T, TryRecvError> {
        match &self.flavor {
            Flavor::Buffered(channel) if !channel.seems_ready() => Err(TryRecvError::Empty),
            _ => self.try_recv(),
        }
    }

    /// After a `try_send` that found it full. Says `Full` only past the deadline.
    #[inline(never)]
    pub(super) fn send_by(&self, message: T, deadline: Deadline) -> Result<(), TrySendError<T>> {
        match &self.flavor {
            Flavor::Buffered(channel) => channel.send_by(message, deadline),
            Flavor::Rendezvous(channel) => channel.send_by(message, deadline),
        }
    }

    /// After a `recv_if_ready` that found it empty. Says `Empty` only past the deadline.
    #[inline(never)]
    pub(super) fn recv_by(&self, deadline: Deadline) -> Result<T, TryRecvError> {
        match &self.flavor {
            Flavor::Buffered(channel) => channel.recv_by(deadline),
            Flavor::Rendezvous(channel) => channel.recv_by(deadline),
        }
    }

    pub(super) fn len(&self) -> usize {
        match &self.flavor {
            Flavor::Buffered(channel) => channel.queue.len(),
            Flavor::Rendezvous(_) => 0,
        }
    }

    pub(super) fn close(&self) {
        match &self.flavor {
            Flavor::Buffered(channel) => channel.close(),
            Flavor::Rendezvous(channel) => channel.close(),
        }
    }

    /// The messages that a closed channel still holds. A sender that waits keeps its own.
    pub(super) fn unread(&self) -> impl Iterator<Item = T> {
        std::iter::from_fn(|| match &self.flavor {
            Flavor::Buffered(channel) => channel.try_recv().ok(),
            Flavor::Rendezvous(_) => None,
        })
    }
}
