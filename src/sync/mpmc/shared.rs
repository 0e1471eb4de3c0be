//! What all the ends of one channel share.

use super::buffered::Buffered;
use super::hand::{Hand, Outcome, Refusal};
use super::rendezvous::Rendezvous;
use crate::sync::shim::atomic::AtomicU64;
use crate::sync::wait::Deadline;
use std::sync::atomic::Ordering::{AcqRel, Relaxed};
use std::time::Duration;

/// The timeout of a call that does not wait.
pub(super) const TRY: Option<Duration> = Some(Duration::ZERO);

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

macro_rules! either {
    ($shared:ident, $channel:ident => $call:expr) => {
        match &$shared.flavor {
            Flavor::Buffered($channel) => $call,
            Flavor::Rendezvous($channel) => $call,
        }
    };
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

    /// It reads the clock only if it has to wait.
    #[inline(always)]
    pub(super) fn send(&self, hand: &mut Hand<T>, timeout: Option<Duration>) -> Outcome {
        match &self.flavor {
            Flavor::Buffered(channel) if channel.send_quickly(hand) => Ok(()),
            _ => self.send_anyhow(hand, timeout),
        }
    }

    /// The same.
    #[inline(always)]
    pub(super) fn recv(&self, hand: &mut Hand<T>, timeout: Option<Duration>) -> Outcome {
        match &self.flavor {
            Flavor::Buffered(channel) if channel.recv_quickly(hand) => Ok(()),
            _ => self.recv_anyhow(hand, timeout),
        }
    }

    #[inline(never)]
    fn send_anyhow(&self, hand: &mut Hand<T>, timeout: Option<Duration>) -> Outcome {
        match either!(self, channel => channel.try_send(hand)) {
            Err(Refusal::ForNow) if timeout != TRY => {
                either!(self, channel => channel.send_by(hand, deadline(timeout)))
            }
            outcome => outcome,
        }
    }

    #[inline(never)]
    fn recv_anyhow(&self, hand: &mut Hand<T>, timeout: Option<Duration>) -> Outcome {
        let outcome = match &self.flavor {
            // To be sure that it is empty would slow the senders down.
            Flavor::Buffered(channel) if timeout != TRY && !channel.seems_ready() => {
                Err(Refusal::ForNow)
            }
            _ => either!(self, channel => channel.try_recv(hand)),
        };
        match outcome {
            Err(Refusal::ForNow) if timeout != TRY => {
                either!(self, channel => channel.recv_by(hand, deadline(timeout)))
            }
            outcome => outcome,
        }
    }

    pub(super) fn len(&self) -> usize {
        match &self.flavor {
            Flavor::Buffered(channel) => channel.queue.len(),
            Flavor::Rendezvous(_) => 0,
        }
    }

    pub(super) fn close(&self) {
        either!(self, channel => channel.close());
    }

    /// The messages that a closed channel still holds. A sender that waits keeps its own.
    pub(super) fn unread(&self) -> impl Iterator<Item = T> {
        std::iter::from_fn(|| {
            let mut hand = None;
            if let Flavor::Buffered(channel) = &self.flavor {
                _ = channel.try_recv(&mut hand);
            }
            hand
        })
    }
}

fn deadline(timeout: Option<Duration>) -> Deadline {
    timeout.map_or(Deadline::NEVER, Deadline::after)
}
