//! A team's timeout, and how far each member has come, so that a late one can be named.

use super::failure::TimedOut;
use crate::sync::shim::Hint;
use crate::sync::wait::Padded;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

/// As a timeout in nanoseconds, and as the round that a member is awaited in.
const NEVER: u64 = u64::MAX;

/// Relaxed throughout. The fork publishes what the caller sets, and a member that arrives just as
/// the time runs out may be named or not.
pub(super) struct Watch {
    timeout: Hint,
    /// Members keep these up only while there is a timeout.
    awaited_in: Box<[Padded<Hint>]>,
}

impl Watch {
    pub(super) fn new(members: usize) -> Self {
        Self {
            timeout: Hint::new(NEVER),
            awaited_in: (0..members).map(|_| Padded(Hint::new(0))).collect(),
        }
    }

    pub(super) fn set_timeout(&self, timeout: Option<Duration>) {
        let nanos = timeout.and_then(|timeout| timeout.as_nanos().try_into().ok());
        self.timeout.store(nanos.unwrap_or(NEVER), Relaxed);
    }

    #[inline]
    pub(super) fn timeout(&self) -> Option<Duration> {
        let nanos = self.timeout.load(Relaxed);
        (nanos != NEVER).then(|| Duration::from_nanos(nanos))
    }

    /// For the caller, before a fork.
    #[inline]
    pub(super) fn reset(&self) {
        if self.timeout().is_some() {
            (self.awaited_in.iter()).for_each(|round| round.store(0, Relaxed));
        }
    }

    #[inline]
    pub(super) fn arrived(&self, index: usize, round: u64) {
        self.set(index, round + 1);
    }

    #[inline]
    pub(super) fn left(&self, index: usize) {
        self.set(index, NEVER);
    }

    #[inline]
    fn set(&self, index: usize, round: u64) {
        if self.timeout().is_some() {
            self.awaited_in[index].store(round, Relaxed);
        }
    }

    /// None if all have come to `round` or left.
    pub(super) fn overdue(&self, round: u64) -> Option<TimedOut> {
        let is_missing = |&index: &usize| self.awaited_in[index].load(Relaxed) <= round;
        let missing = Vec::from_iter((0..self.awaited_in.len()).filter(is_missing));
        let timeout = self.timeout().filter(|_| !missing.is_empty())?;
        Some(TimedOut { missing, timeout })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neither_those_who_came_nor_those_who_left_are_missing() {
        let watch = Watch::new(4);
        watch.set_timeout(Some(Duration::from_secs(1)));
        watch.left(0);
        watch.arrived(1, 5);
        watch.arrived(2, 4);
        let overdue = watch.overdue(5).unwrap();
        assert_eq!(overdue.to_string(), "members 2, 3 did not arrive within 1s");
        watch.left(3);
        assert_eq!(watch.overdue(4), None);
    }
}
