//! Bans on yielding a core that an unrelated busy thread shares, where a yield gives away a whole time slice.

use super::{LONGEST_BAN, MICROSECOND};
use crate::sync::shim::Hint;
use std::sync::atomic::Ordering::Relaxed;

/// A first ban is the slow yield's length, times that length in these units, up to a limit: a hiccup
/// earns a short one and a whole time slice a long one.
const BAN_UNIT: u64 = 250 * MICROSECOND;
const MOST_UNITS: u64 = 16;

/// A slow yield is a relapse if yielding had gone on for less than this many times its length. A
/// busy thread is back at once, while an idle machine's hiccups must not keep a long ban alive.
const RELAPSE: u64 = 8;
const BAN_GROWTH: u64 = 8;

const LIFTED: u64 = 0;

/// A ban on yielding one core, in nanoseconds. Relaxed throughout: a race only changes its length.
pub(crate) struct Ban {
    until: Hint,
    length: Hint,
    /// When the first yield after the last ban began.
    lifted_at: Hint,
}

impl Ban {
    const fn new() -> Self {
        Self {
            until: Hint::new(LIFTED),
            length: Hint::new(0),
            lifted_at: Hint::new(0),
        }
    }

    /// The whole process shares them, so a new barrier need not lose a time slice to learn the same.
    /// They are seldom written, and so need no padding.
    #[inline]
    pub(crate) fn of(cpu: Option<usize>) -> &'static Self {
        static BANS: [Ban; 1024] = [const { Ban::new() }; _];
        &BANS[cpu.unwrap_or(0) % BANS.len()]
    }

    /// For a thread that is about to yield.
    #[inline]
    pub(crate) fn holds_at(&self, now: u64) -> bool {
        let until = self.until.load(Relaxed);
        if until != LIFTED && until <= now {
            self.lift(until, now);
        }
        now < until
    }

    #[cold]
    fn lift(&self, until: u64, now: u64) {
        if now - until > LONGEST_BAN {
            self.length.store(0, Relaxed);
        }
        self.lifted_at.store(now, Relaxed);
        self.until.store(LIFTED, Relaxed);
    }

    /// For a slow yield from `start` to `end`.
    #[cold]
    pub(crate) fn impose(&self, start: u64, end: u64) {
        // Every waiter on the core sat through the same delay, and only the first may count it.
        let (LIFTED, Some(reprieve)) = (
            self.until.load(Relaxed),
            start.checked_sub(self.lifted_at.load(Relaxed)),
        ) else {
            return;
        };
        let delay = (end - start).min(LONGEST_BAN);
        let mut length = delay * (delay / BAN_UNIT).min(MOST_UNITS);
        if reprieve < delay * RELAPSE {
            length = length.max(self.length.load(Relaxed) * BAN_GROWTH);
        }
        let length = length.min(LONGEST_BAN);
        self.length.store(length, Relaxed);
        self.until.store(end + length, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MS: u64 = 1000 * MICROSECOND;

    /// Yielding resumes `idle` ms after the ban's end, and a yield `later` ms after that takes 1 ms.
    fn next_length(ban: &Ban, idle: u64, later: u64) -> u64 {
        let resumed = ban.until.load(Relaxed) + idle * MS;
        assert!(!ban.holds_at(resumed));
        ban.impose(resumed + later * MS, resumed + (later + 1) * MS);
        ban.length.load(Relaxed) / MS
    }

    fn longest() -> Ban {
        let ban = Ban::new();
        let lengths = [0, 0, 200, 0].map(|idle| next_length(&ban, idle, 2));
        assert_eq!(lengths, [4, 32, 256, 1000]);
        ban
    }

    #[test]
    fn one_delay_counts_once() {
        let ban = Ban::new();
        ban.impose(0, MS);
        ban.impose(0, 2 * MS);
        assert!(ban.holds_at(4 * MS) && !ban.holds_at(5 * MS));
        ban.impose(0, 6 * MS);
        assert!(!ban.holds_at(6 * MS));
    }

    #[test]
    fn a_ban_grows_while_the_busy_thread_stays_and_no_hiccup_renews_it_afterwards() {
        assert_eq!(next_length(&longest(), 0, 2), 1000);
        assert_eq!(next_length(&longest(), 0, 50), 4);
        assert_eq!(next_length(&longest(), 2000, 0), 4);
    }
}
