//! Passing a byte around a circle of threads, and doing so across a barrier.

use super::shim::AtomicU8;
use super::{Backend, Launch};
use crossbeam::utils::CachePadded;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// One seat in a circle in which everybody passes to the right.
pub(crate) trait Exchange: Send + Sized + 'static {
    const LAUNCH: Launch;

    fn circle(seats: usize) -> Vec<Self>;

    /// Gives a byte to the right neighbour and waits for the left neighbour's.
    fn pass(&mut self, byte: u8) -> u8;

    /// Sends on any bytes that `pass` has held back. It does so itself before it waits, and so does
    /// dropping the seat, so this is only for speed: call it before doing anything slow.
    fn flush(&mut self) {}

    /// Once pass `p` returns, every seat has entered pass `p - lag`, and what it did before is visible.
    fn lag(&self) -> u64;
}

/// One wait to a pass is enough, because passes alternate between two slots: a slot is written again
/// only after the next wait, which its reader enters only after reading.
pub(crate) struct Mailboxes<B> {
    barrier: B,
    outbox: Arc<CachePadded<[AtomicU8; 2]>>,
    inbox: Arc<CachePadded<[AtomicU8; 2]>>,
    slot: usize,
}

impl<B: Backend> Exchange for Mailboxes<B> {
    const LAUNCH: Launch = B::launch;

    fn circle(seats: usize) -> Vec<Self> {
        let boxes: Vec<_> = (0..seats).map(|_| Arc::default()).collect();
        let seat = |(seat, barrier)| Self {
            barrier,
            outbox: Arc::clone(&boxes[(seat + 1) % seats]),
            inbox: Arc::clone(&boxes[seat % seats]),
            slot: 0,
        };
        B::team(seats).into_iter().enumerate().map(seat).collect()
    }

    #[inline]
    fn pass(&mut self, byte: u8) -> u8 {
        self.slot ^= 1;
        // Relaxed, both: ordering them is the barrier's job, and a wrong game shows that it failed.
        self.outbox[self.slot].store(byte, Relaxed);
        self.barrier.wait();
        self.inbox[self.slot].load(Relaxed)
    }

    #[inline]
    fn lag(&self) -> u64 {
        0
    }
}
