//! A team's timeout, and how far each member has come, so that a late one can be named.

use super::failure::{TimedOut, lock};
use crate::sync::shim::Hint;
use crate::sync::shim::sync::Mutex;
use crate::sync::wait::{Deadline, Padded};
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

#[derive(Debug, PartialEq)]
pub(super) enum Join {
    /// The run is over, or another has named the late.
    Settled,
    /// With the round that is next now.
    GoesOn(u64),
    Overdue(TimedOut),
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

    /// For a wait that begins now.
    #[inline]
    pub(super) fn deadline(&self) -> Deadline {
        self.timeout().map_or(Deadline::NEVER, Deadline::after)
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

    /// For a member that has left `run`, and that a whole timeout ago knew `round` to be the next.
    #[cold]
    pub(super) fn check_join(&self, run: u64, round: u64) -> Join {
        let mut joins = lock(&self.joins);
        if joins.last >= run || joins.overdue.is_some() {
            return Join::Settled;
        }
        let rounds = self.awaited_in.iter().map(|it| it.load(Relaxed));
        let rounds = Vec::from_iter(rounds.filter(|&it| it != NEVER));
        match rounds.iter().max() {
            None => Join::Settled,
            // Some are in a wait, which has a timeout of its own. Its end will count as progress.
            Some(&latest) if rounds.iter().any(|&it| it != latest) => {
                Join::GoesOn(round.max(latest - 1))
            }
            Some(&latest) if latest > round => Join::GoesOn(latest),
            Some(_) => {
                joins.overdue = self.overdue(round);
                joins
                    .overdue
                    .clone()
                    .map_or(Join::GoesOn(round), Join::Overdue)
            }
        }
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
        assert_eq!(watch.check_join(1, 3), Join::GoesOn(5));
        assert_eq!(watch.check_join(1, 5), Join::GoesOn(5));
        watch.arrived(2, 5);
        assert_eq!(watch.check_join(1, 5), Join::GoesOn(6));
        assert!(matches!(watch.check_join(1, 6), Join::Overdue(it) if it.missing == [1, 2]));
        assert_eq!(watch.check_join(1, 6), Join::Settled);
        assert!(watch.joined(1).is_some());
        assert_eq!(
            (watch.check_join(1, 6), watch.joined(2)),
            (Join::Settled, None)
        );
    }
}
