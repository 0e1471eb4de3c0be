//! Makes an exchange of any barrier.

use super::backend::Backend;
use crate::ship::Exchange;
use crate::sync::shim::atomic::AtomicU8;
use crate::trial::Launch;
use crossbeam::utils::CachePadded;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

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
