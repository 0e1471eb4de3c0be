//! One thread's wait for one other, where no team is known.
//!
//! There is no round to take a census in. So each core remembers which thread last waited on it, for
//! the whole process, and a thread that finds another's mark there knows that it shares the core.

use super::backoff::Backoff;
use super::spin::quick_looks;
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
    lingers: Backoff,
}

thread_local! {
    static RECENT_WAITS: RecentWaits = const {
        RecentWaits {
            shared_for: Cell::new(0),
            waits_beside_peer: Cell::new(0),
            lingers: Backoff::new(),
        }
    };
}

/// The CPU on which one of the two last waited, or woke the other.
pub(crate) struct Peer(Hint);

impl Peer {
    pub(crate) fn new() -> Self {
        Self(Hint::new(NOWHERE))
    }

    /// Spins or yields until `ready`, or else calls `sleep`.
    pub(crate) fn wait<T>(
        &self,
        other: &Self,
        ready: impl Fn() -> Option<T>,
        sleep: impl FnOnce() -> T,
    ) -> T {
        if MODEL {
            return sleep();
        }
        let (cpu, machine, policy) = (self.locate(), machine(), Policy::of_peers());
        let is_beside_peer = cpu.is_some_and(|cpu| other.0.load(Relaxed) == cpu as u64);
        let (is_shared, should_change_core) = RECENT_WAITS.with(|recent| {
            (
                cpu.is_some_and(|cpu| recent.mark(cpu)),
                is_beside_peer && recent.should_change_core(),
            )
        });
        if should_change_core && machine.cores > 1 {
            return sleep();
        }
        let in_the_way = || is_shared || is_beside_peer || machine.cores == 1;
        // Those who share a core mostly get their input in the order in which they ran out of it. So a
        // thread that has yielded and is back may well be next, if its peer is elsewhere.
        let has_yielded = Cell::new(false);
        let look = || match has_yielded.replace(true) && !is_beside_peer {
            true => ready().or_else(|| RECENT_WAITS.with(|recent| recent.linger(&ready))),
            false => ready(),
        };
        match policy.yield_while_wanted(cpu, look, in_the_way) {
            Yielded::Ready(value) => value,
            Yielded::Spin => policy.spin_or_sleep(ready, sleep),
            Yielded::SleepForTeammate | Yielded::Sleep => sleep(),
        }
    }

    /// Notes the caller's CPU, and returns it.
    pub(crate) fn locate(&self) -> Option<usize> {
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

    /// A short spin between two yields, for as long as such spins pay.
    fn linger<T>(&self, ready: impl Fn() -> Option<T>) -> Option<T> {
        self.lingers.allows().then_some(())?;
        let value = quick_looks(&ready).or_else(|| quick_looks(&ready));
        self.lingers.record(value.is_some());
        value
    }

    fn should_change_core(&self) -> bool {
        (self.waits_beside_peer).update(|waits| (waits + 1) % YIELDS_TO_A_SLEEP);
        self.waits_beside_peer.get() == 0
    }
}
