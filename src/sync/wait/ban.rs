//! Bans on yielding a core that a busy stranger shares, where a yield gives away a whole time slice.

use super::{LONGEST_BAN, MICROSECOND};
use crate::sync::shim::Hint;
use std::sync::atomic::Ordering::Relaxed;

/// A first ban is the slow yield's length, times that length in these units: a hiccup earns a short
/// one and a whole time slice a long one. Each relapse then multiplies it.
const BAN_UNIT: u64 = 250 * MICROSECOND;
const BAN_GROWTH: u64 = 8;

/// A ban on yielding one core, in nanoseconds. Relaxed throughout: a race only changes its length.
pub(super) struct Ban {
    until: Hint,
    length: Hint,
}

impl Ban {
    const fn new() -> Self {
        Self {
            until: Hint::new(0),
            length: Hint::new(0),
        }
    }

    /// The whole process shares them, so a new barrier need not lose a time slice to learn the same.
    /// They are seldom written, and so need no padding.
    #[inline]
    pub(super) fn of(cpu: Option<usize>) -> &'static Self {
        static BANS: [Ban; 1024] = [const { Ban::new() }; _];
        &BANS[cpu.unwrap_or(0) % BANS.len()]
    }

    #[inline]
    pub(super) fn holds_at(&self, now: u64) -> bool {
        now < self.until.load(Relaxed)
    }

    /// For a slow yield from `start` to `end`.
    #[cold]
    pub(super) fn impose(&self, start: u64, end: u64) {
        // Every waiter on the core sat through the same delay, and only the first may count it.
        let Some(reprieve) = start.checked_sub(self.until.load(Relaxed)) else {
            return;
        };
        let last = self.length.load(Relaxed);
        let first = (end - start).saturating_mul((end - start) / BAN_UNIT);
        let length = if reprieve < last {
            last * BAN_GROWTH
        } else {
            first
        };
        let length = length.min(LONGEST_BAN);
        self.length.store(length, Relaxed);
        self.until.store(end + length, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MS: u64 = 1000 * MICROSECOND;

    #[test]
    fn a_ban_grows_while_the_stranger_stays_and_is_forgotten_once_it_leaves() {
        let ban = Ban::new();
        let slow_yield_at = |start| {
            ban.impose(start, start + MS);
            ban.length.load(Relaxed) / MS
        };
        assert_eq!([slow_yield_at(0), slow_yield_at(MS / 2)], [4, 4]);
        assert!(ban.holds_at(4 * MS) && !ban.holds_at(5 * MS));
        let relapses = [(); 3].map(|()| slow_yield_at(ban.until.load(Relaxed)));
        assert_eq!(relapses, [32, 256, 1000]);
        assert_eq!(slow_yield_at(10_000 * MS), 4);
    }
}
