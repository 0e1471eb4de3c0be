//! A team's timeout, and how far each member has come, so that a late one can be named.

use super::failure::{TimedOut, lock};
use crate::sync::shim::Hint;
use crate::sync::shim::sync::Mutex;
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
    joins: Padded<Mutex<Joins>>,
}

/// Those who watch a join have left the run, so it may end at any moment. The lock settles which came first.
#[derive(Default)]
struct Joins {
    /// The last run that ended while there was a timeout.
    last: u64,
    overdue: Option<TimedOut>,
}

impl Watch {
    pub(super) fn new(members: usize) -> Self {
        Self {
            timeout: Hint::new(NEVER),
            awaited_in: (0..members).map(|_| Padded(Hint::new(0))).collect(),
            joins: Padded(Mutex::default()),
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

    /// For a member that left `run` before `round`, a whole timeout ago. Gives the error only to the first to
    /// find it. If another has come to that round, the wait has a timeout of its own.
    #[cold]
    pub(super) fn overdue_join(&self, run: u64, round: u64) -> Option<TimedOut> {
        let mut joins = lock(&self.joins);
        let goes_on = |it: &Padded<Hint>| (round + 1..NEVER).contains(&it.load(Relaxed));
        if joins.last >= run || joins.overdue.is_some() || self.awaited_in.iter().any(goes_on) {
            return None;
        }
        joins.overdue = self.overdue(round);
        joins.overdue.clone()
    }

    #[cfg(test)]
    pub(super) fn has_overdue_join(&self) -> bool {
        lock(&self.joins).overdue.is_some()
    }

    /// For the caller, after the join of `run`. Returns its error, if it was overdue.
    #[inline]
    pub(super) fn joined(&self, run: u64) -> Option<TimedOut> {
        self.timeout()?;
        let mut joins = lock(&self.joins);
        joins.last = run;
        joins.overdue.take()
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

    #[test]
    fn a_join_is_overdue_once_and_only_while_its_run_is_at_a_standstill() {
        let watch = Watch::new(3);
        watch.set_timeout(Some(Duration::from_secs(1)));
        watch.left(0);
        watch.arrived(1, 5);
        assert_eq!(watch.overdue_join(1, 5), None);
        assert_eq!(watch.overdue_join(1, 6).unwrap().missing, [1, 2]);
        assert_eq!(watch.overdue_join(1, 6), None);
        assert!(watch.joined(1).is_some());
        assert_eq!((watch.overdue_join(1, 6), watch.joined(2)), (None, None));
    }
}
