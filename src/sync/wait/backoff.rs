//! Giving up a way of waiting while it keeps failing, where only a try can tell whether it would work.

use std::cell::Cell;

/// How many tries are skipped after each failure in a row. With the next try that makes a prime number
/// of waits, so the tries cannot keep landing on the same step of a program's rhythm.
const SKIPS: [u8; 5] = [0, 4, 16, 60, 250];

pub(super) struct Backoff {
    skips_left: Cell<u8>,
    /// Each success takes one back.
    failures: Cell<usize>,
    most_failures: usize,
}

impl Backoff {
    pub(super) const fn new() -> Self {
        Self {
            skips_left: Cell::new(0),
            failures: Cell::new(0),
            most_failures: SKIPS.len() - 1,
        }
    }

    /// It skips at most 16.
    pub(super) const fn brief() -> Self {
        Self {
            most_failures: 2,
            ..Self::new()
        }
    }

    /// Whether to try this time.
    #[inline]
    pub(super) fn allows(&self) -> bool {
        let left = self.skips_left.get();
        self.skips_left.set(left.saturating_sub(1));
        left == 0
    }

    /// Returns whether it was tried, and succeeded.
    #[inline]
    pub(super) fn try_if_allowed(&self, attempt: impl FnOnce() -> bool) -> bool {
        let succeeded = self.allows().then(attempt);
        succeeded.inspect(|&it| self.record(it)) == Some(true)
    }

    #[inline]
    pub(super) fn record(&self, succeeded: bool) {
        let failures = self.failures.get();
        if succeeded {
            self.failures.set(failures.saturating_sub(1));
        } else {
            self.skips_left.set(SKIPS[failures]);
            self.failures.set((failures + 1).min(self.most_failures));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn failures_skip_ever_more_tries_and_successes_earn_them_back() {
        let backoff = Backoff::new();
        let skips_after_failure = || {
            backoff.record(false);
            (0..).take_while(|_| !backoff.allows()).count()
        };
        let skips = [(); 6].map(|()| skips_after_failure());
        assert_eq!(skips, [0, 4, 16, 60, 250, 250]);
        (0..3).for_each(|_| backoff.record(true));
        assert_eq!(skips_after_failure(), 4);
    }
}
