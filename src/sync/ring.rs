//! The `ring` backend: no barrier, only a queue from each seat to its right neighbour.

use super::bell::Bell;
use super::policy::Policy;
use super::shim::AtomicU64;
use super::{Exchange, Launch, launch_threads};
use crossbeam::utils::CachePadded;
use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Acquire};

const SLEEPING: u64 = 1;

#[derive(Default)]
struct Queue {
    head: AtomicU64,
    slots: [super::shim::AtomicU8; 8],
    bell: Bell,
}

pub(crate) struct Ring {
    outgoing: Arc<CachePadded<Queue>>,
    incoming: Arc<CachePadded<Queue>>,
    policy: Arc<Policy>,
    passes: u64,
    seats: usize,
}

impl Exchange for Ring {
    const LAUNCH: Launch = launch_threads;

    fn circle(seats: usize) -> Vec<Self> {
        let queues: Vec<_> = (0..seats).map(|_| Arc::default()).collect();
        let policy = Arc::new(Policy::new());
        let seat = |seat: usize| Self {
            outgoing: Arc::clone(&queues[(seat + 1) % seats]),
            incoming: Arc::clone(&queues[seat]),
            policy: Arc::clone(&policy),
            passes: 0,
            seats,
        };
        (0..seats).map(seat).collect()
    }

    fn pass(&mut self, byte: u8) -> u8 {
        use std::sync::atomic::Ordering::Relaxed;
        let slot = self.passes as usize % 8;
        self.passes += 1;
        self.outgoing.slots[slot].store(byte, Relaxed);
        if self.outgoing.head.swap(self.passes << 1, AcqRel) & SLEEPING != 0 {
            self.outgoing.bell.ring();
        }
        let ready = || self.incoming.head.load(Acquire) >> 1 >= self.passes;
        if !self.policy.wait(self.seats, ready) {
            while !ready() {
                let heard = self.incoming.bell.listen();
                if self.incoming.head.fetch_or(SLEEPING, AcqRel) >> 1 >= self.passes {
                    break;
                }
                self.incoming.bell.sleep(heard);
            }
        }
        self.incoming.slots[slot].load(Relaxed)
    }

    fn lag(&self) -> u64 {
        self.seats as u64 - 2
    }
}
