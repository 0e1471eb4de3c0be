//! When an entrant that keeps forfeiting is retired, so that it cannot hold up a league.

use crate::duo::{Cause, Offence};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

/// One that fails in every other round gets this far once in a billion.
const FORFEITS_IN_A_ROW: u32 = 30;

/// What a process that never answers counts for, since it also costs its time to start.
const MUTE: u32 = 10;

/// In the whole run, in a row or not.
const TIMEOUTS: u32 = 100;

/// One entrant's, over all tables and threads. Relaxed throughout: a race moves the moment by a round.
#[derive(Default)]
pub(super) struct Strikes {
    streak: AtomicU32,
    timeouts: AtomicU32,
    is_retired: AtomicBool,
}

impl Strikes {
    pub(super) fn is_retired(&self) -> bool {
        self.is_retired.load(Relaxed)
    }

    /// Takes in one round, with what it was forfeited for.
    pub(super) fn note(&self, offence: Option<&Offence>) {
        let (weight, timeouts) = match offence.map(Offence::cause) {
            // All threads read this cache line, so it is written only on a change.
            None if self.streak.load(Relaxed) > 0 => return self.streak.store(0, Relaxed),
            None | Some(Cause::Retired) => return,
            Some(Cause::Mute) => (MUTE, 1),
            Some(Cause::Late) => (1, 1),
            Some(_) => (1, 0),
        };
        let streak = self.streak.fetch_add(weight, Relaxed) + weight;
        let timeouts = self.timeouts.fetch_add(timeouts, Relaxed) + timeouts;
        if streak >= FORFEITS_IN_A_ROW || timeouts >= TIMEOUTS {
            self.is_retired.store(true, Relaxed);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::duo::Trouble;

    /// How many rounds it plays if it forfeits `failing` of every `of`.
    fn lasts(cause: Cause, failing: usize, of: usize) -> Option<usize> {
        let (strikes, offence) = (Strikes::default(), Box::from(Trouble::new(cause, "")));
        (1..10_000).find(|round| {
            strikes.note(((round - 1) % of < failing).then_some(&offence));
            strikes.is_retired()
        })
    }

    #[test]
    fn the_dearer_its_faults_the_sooner_it_is_retired() {
        assert_eq!(lasts(Cause::Fault, 1, 1), Some(30));
        assert_eq!(lasts(Cause::Fault, 29, 30), None);
        assert_eq!(lasts(Cause::Mute, 1, 1), Some(3));
        assert_eq!(lasts(Cause::Late, 1, 10), Some(991));
    }
}
