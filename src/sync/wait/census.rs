//! How many of a team's threads are on each core, so that a waiter knows whether it is in the way.
//!
//! The scheduler seldom moves a thread, so as many will arrive on a core in this round as did in the
//! last. Until they have, a waiter there must give way. The last to arrive has the core to itself and
//! should keep it: it spins, and carries on into the next round without a context switch.

use crate::sync::shim::Hint;
use std::sync::atomic::Ordering::Relaxed;

/// One core's count. Only threads on that core touch it, so it stays in that core's cache.
///
/// It is a hint, read and written with plain Relaxed accesses. A thread that is preempted or moved
/// in between miscounts, which costs one needless spin or yield.
pub(crate) struct Census(Hint);

#[derive(Clone, Copy)]
struct Count {
    round: u32,
    arrived: u16,
    expected: u16,
}

impl Count {
    #[inline]
    fn pack(self) -> u64 {
        u64::from(self.round) << 32 | u64::from(self.arrived) << 16 | u64::from(self.expected)
    }
}

impl Census {
    /// `expected` is the guess for its first round.
    pub(crate) fn new(round: u64, expected: usize) -> Self {
        let expected = expected.try_into().unwrap_or(u16::MAX);
        Self(Hint::new(
            Count {
                round: round as u32,
                arrived: 0,
                expected,
            }
            .pack(),
        ))
    }

    #[inline]
    pub(crate) fn arrive(&self, round: u64) {
        let (count, round) = (self.load(), round as u32);
        let count = match round.wrapping_sub(count.round) {
            0 => Count {
                arrived: count.arrived.saturating_add(1),
                ..count
            },
            1 => Count {
                round,
                arrived: 1,
                expected: count.arrived,
            },
            // A thread that arrived early, and waits only now for the round before.
            u32::MAX => count,
            _ => Count {
                round,
                arrived: 1,
                expected: 0,
            },
        };
        self.0.store(count.pack(), Relaxed);
    }

    /// Whether a teammate that has yet to arrive is likely to need this core.
    #[inline]
    pub(crate) fn expects_more(&self) -> bool {
        let count = self.load();
        count.arrived < count.expected
    }

    #[inline]
    fn load(&self) -> Count {
        let word = self.0.load(Relaxed);
        Count {
            round: (word >> 32) as u32,
            arrived: (word >> 16) as u16,
            expected: word as u16,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_round_expects_as_many_as_came_in_the_last() {
        let census = Census::new(0, 1);
        let expects_more = [0, 0, 0, 1, 0, 1, 1, 2, 3, 9].map(|round| {
            census.arrive(round);
            u8::from(census.expects_more())
        });
        assert_eq!(expects_more, [0, 0, 0, 1, 1, 1, 0, 1, 0, 0]);
    }
}
