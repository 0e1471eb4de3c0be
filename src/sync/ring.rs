//! The `ring` backend: no barrier, only a queue from each seat to its right neighbour.
//!
//! A seat waits for its left neighbour alone, so it can play several rounds to a context switch.
//!
//! A queue cannot overflow, and so needs no tail. To enter pass `p` a seat must have heard, round
//! the circle, that its right neighbour entered pass `p - (n - 1)`, having taken every earlier byte.
//! So at most `n` bytes are unread, and up to seven fit in the same word as their count.

use super::bell::Bell;
use super::policy::Policy;
use super::shim::AtomicU64;
use super::{Exchange, Launch, launch_threads};
use crossbeam::utils::CachePadded;
use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Acquire};

/// The consumer may be asleep, so the producer must ring the bell.
const SLEEPING: u64 = 1;
/// A pass, in the count that fills the rest of the lowest byte.
const PASS: u8 = 2;
const MAX_SEATS: usize = 7;

#[derive(Default)]
struct Queue {
    /// The last seven bytes sent, the newest lowest, above one byte of count and flag. The count
    /// wraps, which does no harm since the two ends are never more than seven apart.
    word: AtomicU64,
    bell: Bell,
}

/// One seat: the only producer of one queue, and the only consumer of another.
pub(crate) struct Ring {
    outgoing: Arc<CachePadded<Queue>>,
    incoming: Arc<CachePadded<Queue>>,
    policy: Arc<Policy>,
    lag: u64,
    /// What this seat last wrote to its outgoing queue.
    sent: u64,
    /// What it last read from its incoming one, which may hold bytes for several passes yet.
    seen: u64,
}

impl Exchange for Ring {
    const LAUNCH: Launch = launch_threads;

    fn circle(seats: usize) -> Vec<Self> {
        assert!(
            (2..=MAX_SEATS).contains(&seats),
            "a ring has 2 to {MAX_SEATS} seats"
        );
        let queues: Vec<_> = (0..seats).map(|_| Arc::default()).collect();
        let policy = Arc::new(Policy::new(seats));
        let seat = |seat: usize| Self {
            outgoing: Arc::clone(&queues[(seat + 1) % seats]),
            incoming: Arc::clone(&queues[seat]),
            policy: Arc::clone(&policy),
            lag: seats as u64 - 2,
            sent: 0,
            seen: 0,
        };
        (0..seats).map(seat).collect()
    }

    #[inline]
    fn pass(&mut self, byte: u8) -> u8 {
        let count = (self.sent as u8).wrapping_add(PASS);
        self.sent = (self.sent >> 8 << 8 | u64::from(byte)) << 8 | u64::from(count);
        // Release: the neighbour that takes this byte sees all that this seat did and saw before.
        // Acquire: pairs with the `fetch_or` in `sleep`, so the ring comes after its `listen`.
        if self.outgoing.word.swap(self.sent, AcqRel) & SLEEPING != 0 {
            self.outgoing.bell.ring();
        }
        if self.if_arrived(self.seen).is_none() {
            self.seen = self.receive();
        }
        (self.seen >> (8 * self.unread(self.seen))) as u8
    }

    #[inline]
    fn lag(&self) -> u64 {
        self.lag
    }
}

impl Ring {
    /// How many bytes of `word` are still to be taken, counting the one for the pass in hand.
    fn unread(&self, word: u64) -> u8 {
        (word as u8)
            .wrapping_sub(self.sent as u8)
            .wrapping_add(PASS)
            / PASS
    }

    fn if_arrived(&self, word: u64) -> Option<u64> {
        (self.unread(word) > 0).then_some(word)
    }

    fn look(&self) -> Option<u64> {
        // Acquire: pairs with the `swap` in `pass`.
        self.if_arrived(self.incoming.word.load(Acquire))
    }

    fn receive(&self) -> u64 {
        self.policy
            .wait(|| self.look(), || !self.policy.fits)
            .unwrap_or_else(|| self.sleep())
    }

    /// No wake-up is lost. The flag is set on the word that the producer swaps, so either the
    /// producer sees the flag and rings, or the `fetch_or` sees its byte.
    fn sleep(&self) -> u64 {
        loop {
            let heard = self.incoming.bell.listen();
            // Acquire: as in `look`. Release: see the `swap` in `pass`.
            if let Some(word) = self.if_arrived(self.incoming.word.fetch_or(SLEEPING, AcqRel)) {
                return word;
            }
            self.incoming.bell.sleep(heard);
            if let Some(word) = self.look() {
                return word;
            }
        }
    }
}
