//! One thread's wait for one other, where no team is known.
//!
//! There is no round to take a census in. So each core remembers which thread last waited on it, for
//! the whole process, and a thread that finds another's mark there knows that it shares the core.

use super::{Padded, Policy, Yielded};
use crate::sync::shim::{Hint, MODEL, current_cpu, machine};
use std::cell::Cell;
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;

/// A thread takes its core to be shared until it has waited there this often with no other in between.
const WAITS_ALONE: u8 = 4;

/// Two peers that yield to each other stay on one core, so they sleep once in this many waits: the
/// kernel then wakes one of them on an idle core, if there is one.
const YIELDS_TO_A_SLEEP: u8 = 64;

const NOWHERE: u64 = u64::MAX;

/// Relaxed, like all words here: they only steer a guess.
static LAST_WAITER: [Padded<Hint>; 256] = [const { Padded(Hint::new(0)) }; _];

struct RecentWaits {
    shared_for: Cell<u8>,
    waits_beside_peer: Cell<u8>,
    has_woken: Cell<bool>,
}

thread_local! {
    static RECENT_WAITS: RecentWaits = const {
        RecentWaits {
            shared_for: Cell::new(0),
            waits_beside_peer: Cell::new(0),
            has_woken: Cell::new(false),
        }
    };
}

/// The CPU on which one of the two last waited, or woke the other.
pub(crate) struct Peer(Hint);

impl Peer {
    pub(crate) fn new() -> Self {
        Self(Hint::new(NOWHERE))
    }

    /// Spins or yields until `ready`, or gives None when it is time to sleep.
    pub(crate) fn await_awake<T>(&self, other: &Self, ready: impl Fn() -> Option<T>) -> Option<T> {
        if MODEL {
            return None;
        }
        let (cpu, machine) = (self.locate(), machine());
        let is_beside_peer = cpu.is_some_and(|cpu| other.0.load(Relaxed) == cpu as u64);
        let (is_shared, should_change_core, has_woken) = RECENT_WAITS.with(|recent| {
            (
                cpu.is_some_and(|cpu| recent.mark(cpu)),
                is_beside_peer && recent.should_change_core(),
                recent.has_woken.take(),
            )
        });
        if should_change_core && machine.cores > 1 {
            return None;
        }
        let policy = match has_woken {
            // Its answer takes as long as it does to wake, and is still worth spinning for.
            true => Policy::of_peers(),
            false => Policy::of_peers().with_short_spins(),
        };
        let in_the_way = || is_shared || is_beside_peer || machine.cores == 1;
        // Those who share a core mostly get their input in the order in which they ran out of it. So a
        // thread that has yielded and is back may well be next, if its peer is elsewhere.
        let has_yielded = Cell::new(false);
        let look = || match has_yielded.replace(true) && !is_beside_peer {
            true => ready().or_else(|| Policy::linger(&ready)),
            false => ready(),
        };
        match policy.yield_while_wanted(cpu, look, in_the_way) {
            Yielded::Ready(value) => Some(value),
            Yielded::Spin => policy.spin(ready).0,
            Yielded::SleepForTeammate | Yielded::Sleep => None,
        }
    }

    /// For a thread that is about to wake the other.
    pub(crate) fn wakes(&self) {
        self.locate();
        RECENT_WAITS.with(|recent| recent.has_woken.set(true));
    }

    fn locate(&self) -> Option<usize> {
        let cpu = current_cpu()?;
        // The other reads this cache line, so it is written only on a change.
        if self.0.load(Relaxed) != cpu as u64 {
            self.0.store(cpu as u64, Relaxed);
        }
        Some(cpu)
    }
}

impl RecentWaits {
    /// Leaves this thread's mark on `cpu`, and returns whether it seems to be shared.
    fn mark(&self, cpu: usize) -> bool {
        let (last, own) = (&LAST_WAITER[cpu % LAST_WAITER.len()], ptr::from_ref(self));
        if last.load(Relaxed) == own.addr() as u64 {
            self.shared_for.update(|waits| waits.saturating_sub(1));
        } else {
            last.store(own.addr() as u64, Relaxed);
            self.shared_for.set(WAITS_ALONE);
        }
        self.shared_for.get() > 0
    }

    fn should_change_core(&self) -> bool {
        (self.waits_beside_peer).update(|waits| (waits + 1) % YIELDS_TO_A_SLEEP);
        self.waits_beside_peer.get() == 0
    }
}
