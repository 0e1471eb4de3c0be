//! Giving up a way of waiting while it keeps failing.

use std::cell::Cell;

/// Failures in a row skip the next 0, 3, 15, 63 and then 255 tries. Each success takes one step back.
pub(super) struct Backoff {
    skips_left: Cell<u8>,
    next_skips: Cell<u8>,
}

impl Backoff {
    pub(super) const fn new() -> Self {
        Self {
            skips_left: Cell::new(0),
            next_skips: Cell::new(0),
        }
    }

    /// Whether to try this time.
    #[inline]
    pub(super) fn allows(&self) -> bool {
        let left = self.skips_left.get();
        self.skips_left.set(left.saturating_sub(1));
        left == 0
    }

    #[inline]
    pub(super) fn record(&self, succeeded: bool) {
        let skips = self.next_skips.get();
        if succeeded {
            self.next_skips.set(skips >> 2);
        } else {
            self.skips_left.set(skips);
            self.next_skips.set(skips << 2 | 3);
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
        assert_eq!(skips, [0, 3, 15, 63, 255, 255]);
        (0..3).for_each(|_| backoff.record(true));
        assert_eq!(skips_after_failure(), 3);
    }
}
