//! The `ring` backend: no barrier, only a queue from each seat to its right neighbour.
//!
//! A seat waits for its left neighbour alone, so it can play several rounds to a context switch. It
//! publishes its bytes only when it runs out of input, so that they travel on as one batch.
//!
//! A queue cannot overflow, and so needs no tail. To enter pass `p` a seat must have heard, round
//! the circle, that its right neighbour entered pass `p - (n - 1)`, having taken every earlier byte.
//! So at most `n` bytes are unread, and up to seven fit in the same word as their count.

use crate::ship::Exchange;
use crate::sync::shim::atomic::AtomicU64;
use crate::sync::shim::{MODEL, current_cpu, machine};
use crate::sync::wait::{Deadline, EventCount, Policy, Yielded};
use crossbeam::utils::CachePadded;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

/// The consumer may be asleep, so the producer must wake it.
const SLEEPING: u64 = 1;
/// One byte sent, in the count that fills the rest of the word's lowest byte.
const SENT: u8 = 2;
const MAX_SEATS: usize = 7;

struct Queue {
    /// The last seven bytes sent, the newest lowest, above one byte of count and flag. The count
    /// wraps, which does no harm since the two ends are never more than seven apart.
    word: AtomicU64,
    wakes: EventCount,
}

struct Circle {
    /// Each seat's incoming queue.
    queues: Vec<CachePadded<Queue>>,
    /// Where each seat last waited. A hint, so Relaxed.
    cpus: [AtomicUsize; MAX_SEATS],
    policy: Policy,
}

/// One seat: the only consumer of its own queue, and the only producer of the next.
pub(crate) struct Ring {
    circle: Arc<Circle>,
    seat: usize,
    /// The outgoing queue's word as it will be at the next flush.
    sent: u64,
    unpublished: bool,
    /// The incoming word as last read, which may hold the bytes of several passes yet.
    seen: u64,
}

impl Exchange for Ring {
    fn circle(seats: usize) -> Vec<Self> {
        assert!(
            (2..=MAX_SEATS).contains(&seats),
            "a ring has 2 to {MAX_SEATS} seats"
        );
        let queue = || Queue {
            word: AtomicU64::new(0),
            wakes: EventCount::new(),
        };
        let queues = (0..seats).map(|_| queue().into()).collect();
        let circle = Arc::new(Circle {
            queues,
            cpus: Default::default(),
            policy: Policy::new(seats, machine()),
        });
        let seat = |seat| Self {
            circle: Arc::clone(&circle),
            seat,
            sent: 0,
            unpublished: false,
            seen: 0,
        };
        (0..seats).map(seat).collect()
    }

    #[inline]
    fn pass(&mut self, byte: u8) -> u8 {
        let count = (self.sent as u8).wrapping_add(SENT);
        self.sent = (self.sent >> 8 << 8 | u64::from(byte)) << 8 | u64::from(count);
        self.unpublished = true;
        if unread(self.seen, self.sent) == 0 {
            self.flush();
            self.seen = self.look().unwrap_or_else(|| self.wait());
        }
        (self.seen >> (8 * unread(self.seen, self.sent))) as u8
    }

    fn flush(&mut self) {
        if std::mem::take(&mut self.unpublished) {
            let outgoing = self.circle.queue(self.seat + 1);
            // Release: the neighbour that takes these bytes sees all that this seat did and saw.
            // Acquire: pairs with the `fetch_or` in `sleep`, so that the sleeper cannot miss the wake.
            if outgoing.word.swap(self.sent, AcqRel) & SLEEPING != 0 {
                outgoing.wakes.wake_all();
            }
        }
    }

    #[inline]
    fn lag(&self) -> u64 {
        self.circle.queues.len() as u64 - 2
    }
}

impl Drop for Ring {
    fn drop(&mut self) {
        self.flush();
    }
}

/// How many bytes a seat has yet to take, counting the one for its pass in hand.
fn unread(incoming: u64, outgoing: u64) -> u8 {
    (incoming as u8)
        .wrapping_sub((outgoing & !SLEEPING) as u8)
        .wrapping_add(SENT)
        / SENT
}

impl Ring {
    fn if_arrived(&self, word: u64) -> Option<u64> {
        (unread(word, self.sent) > 0).then_some(word)
    }

    fn look(&self) -> Option<u64> {
        // Acquire: pairs with the `swap` in `flush`.
        self.if_arrived(self.circle.queues[self.seat].word.load(Acquire))
    }

    fn wait(&self) -> u64 {
        let (Circle { cpus, policy, .. }, cpu) = (&*self.circle, current_cpu().unwrap_or(0));
        // All seats read this cache line, so it is written only on a change.
        if cpus[self.seat].load(Relaxed) != cpu {
            cpus[self.seat].store(cpu, Relaxed);
        }
        let in_the_way = || !MODEL && self.circle.should_give_way(self.seat, cpu);
        match policy.yield_while_wanted(Some(cpu), || self.look(), in_the_way) {
            Yielded::Ready(word) => word,
            Yielded::Spin => policy.spin_or_sleep(|| self.look(), || self.sleep()),
            Yielded::SleepForTeammate | Yielded::Sleep => self.sleep(),
        }
    }

    /// No wake-up is lost. The flag is set on the word that the producer swaps, so either the
    /// producer sees the flag and wakes, or the `fetch_or` sees its bytes.
    fn sleep(&self) -> u64 {
        let Queue { word, wakes } = &*self.circle.queues[self.seat];
        // Acquire: as in `look`. Release: see the `swap` in `flush`.
        let announce = || self.if_arrived(word.fetch_or(SLEEPING, AcqRel));
        wakes.sleep_after_looking(|| self.look(), announce, Deadline::NEVER)
    }
}

impl Circle {
    fn queue(&self, seat: usize) -> &Queue {
        &self.queues[seat % self.queues.len()]
    }

    /// A shared core should go to a seat that can play, or else to the one whose input comes next.
    /// That is this seat if its left neighbour can play, on another core. Relaxed: it is only a guess.
    fn should_give_way(&self, seat: usize, cpu: usize) -> bool {
        let seats = self.queues.len();
        let word = |seat| self.queue(seat).word.load(Relaxed);
        let can_play = |seat| unread(word(seat), word(seat + 1)) > 0;
        let is_here = |&other: &usize| other != seat && self.cpus[other].load(Relaxed) == cpu;
        let mut sharers = (0..seats).filter(is_here).peekable();
        sharers.peek().is_some() && (sharers.any(can_play) || !can_play(seat + seats - 1))
    }
}
