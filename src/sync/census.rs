//! Which core each of a barrier's threads was on, so that a waiter knows whether it is in the way.
//!
//! The scheduler seldom moves a thread, so as many will arrive on a core in this round as did in the
//! last. Until they have, a waiter there must give way. The last to arrive has the core to itself and
//! should keep it: it spins, and carries on into the next round without a context switch.

use crate::sys::affinity;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// One core's count. Only threads on that core touch it, so it stays in that core's cache.
///
/// It is a hint, read and written with plain Relaxed accesses. A thread that is preempted or moved
/// in between miscounts, which costs one needless spin or yield.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Core(AtomicU64);

#[derive(Clone, Copy)]
struct Count {
    round: u32,
    arrived: u16,
    expected: u16,
}

pub(super) struct Census(Box<[Core]>);

impl Census {
    /// For CPUs numbered below `cpus`. Any others share their counts.
    pub(super) fn new(cpus: usize) -> Self {
        Self(
            (0..cpus.next_power_of_two())
                .map(|_| Core::default())
                .collect(),
        )
    }

    /// Counts the caller's arrival in `round`, and returns its core.
    #[inline]
    pub(super) fn arrive(&self, round: u64) -> &Core {
        let core = &self.0[affinity::current_cpu() & (self.0.len() - 1)];
        let (count, round) = (core.load(), round as u32);
        core.store(match round.wrapping_sub(count.round) {
            0 => Count {
                arrived: count.arrived.saturating_add(1),
                ..count
            },
            1 => Count {
                round,
                arrived: 1,
                expected: count.arrived,
            },
            _ => Count {
                round,
                arrived: 1,
                expected: 0,
            },
        });
        core
    }
}

impl Core {
    /// Whether a teammate that has yet to arrive is likely to need this core.
    #[inline]
    pub(super) fn is_wanted(&self) -> bool {
        let count = self.load();
        count.arrived < count.expected
    }

    fn load(&self) -> Count {
        let word = self.0.load(Relaxed);
        Count {
            round: (word >> 32) as u32,
            arrived: (word >> 16) as u16,
            expected: word as u16,
        }
    }

    fn store(
        &self,
        Count {
            round,
            arrived,
            expected,
        }: Count,
    ) {
        self.0.store(
            u64::from(round) << 32 | u64::from(arrived) << 16 | u64::from(expected),
            Relaxed,
        );
    }
}
