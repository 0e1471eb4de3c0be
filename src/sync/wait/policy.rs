//! Whether a waiter spins, yields or sleeps.
//!
//! A waiter whose core no teammate needs keeps it and spins for a while. One that is in the way
//! yields, which is the cheapest switch there is, unless a stranger shares the core: a yield may then
//! give away a whole time slice, and sleeping is the safe way to make room. A slow yield is how a
//! stranger shows, and it bans yielding on that core for a time.

use super::per_cpu::PerCpu;
use super::shim::{MODEL, current_cpu};
use crate::sys::affinity;
use crate::sys::cgroup::Quota;
use std::hint::spin_loop;
use std::sync::LazyLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::Instant;

const MICROSECOND: u64 = 1000;

/// Looks before the clock is first read, which is enough for a teammate that is about to arrive.
const QUICK_LOOKS: u32 = 32;

/// Longer than a sleeper takes to wake, or two threads that had slept once would take turns at it.
const SPIN_ALONE: u64 = 50 * MICROSECOND;

/// Shorter where threads outnumber cores, because only an idle core takes work from a crowded one.
const SPIN_CROWDED: u64 = 20 * MICROSECOND;

/// A teammate that has not come after this many yields is elsewhere.
const MOST_YIELDS: u32 = 30;

/// A yield is slow if it takes most of a time slice, over and above a turn for each teammate.
const SLOW_YIELD: u64 = 500 * MICROSECOND;
const TEAMMATES_TURN: u64 = 10 * MICROSECOND;

/// A first ban is the slow yield's length, times that length in these units: a hiccup earns a short
/// one and a whole time slice a long one. Each relapse then multiplies it.
const BAN_UNIT: u64 = 250 * MICROSECOND;
const BAN_GROWTH: u64 = 8;

/// Bounds the time that it takes to notice that a stranger has left.
const LONGEST_BAN: u64 = 250_000 * MICROSECOND;

/// From this many threads to a core, it pays to wake one there and have it wake the rest.
const RELAY_FROM: usize = 8;

/// What came of giving way.
pub(crate) enum Turn<T> {
    Ready(T),
    /// No teammate needs the core, so the waiter may spin.
    Alone,
    MustSleep,
}

/// One team's policy. It decides only how to wait, so a wrong guess costs speed and nothing else.
pub(crate) struct Policy {
    /// Whether there is a core for every thread.
    pub(crate) fits: bool,
    /// Whether a core's sleepers are best woken through one of them.
    pub(crate) relays: bool,
    bans: PerCpu<Ban>,
    slow_yield: u64,
    epoch: Instant,
}

impl Policy {
    pub(crate) fn new(threads: usize) -> Self {
        static QUOTA: LazyLock<Option<Quota>> = LazyLock::new(Quota::current);
        // The main thread's mask, since the caller may be pinned to one of many cores.
        let cpus = || affinity::main_thread_cpus().map_or(1, |cpus| cpus.len());
        let cores = if MODEL {
            threads
        } else {
            Quota::cores_within(QUOTA.as_ref(), cpus())
        };
        let sharers = threads.div_ceil(cores);
        Self {
            fits: threads <= cores,
            relays: if MODEL {
                current_cpu() == 1
            } else {
                sharers >= RELAY_FROM
            },
            bans: PerCpu::new(Ban::default),
            slow_yield: SLOW_YIELD + TEAMMATES_TURN * sharers as u64,
            epoch: Instant::now(),
        }
    }

    /// Yields `cpu` for as long as it is `wanted` by a teammate, and yielding is safe.
    #[inline]
    pub(crate) fn give_way<T>(
        &self,
        cpu: usize,
        ready: impl Fn() -> Option<T>,
        wanted: impl Fn() -> bool,
    ) -> Turn<T> {
        for _ in 0..MOST_YIELDS {
            if !wanted() {
                return Turn::Alone;
            }
            // If there are cores enough, one may be idle, and a sleeper is woken onto it.
            if self.fits || !self.try_yield(self.bans.of(cpu)) {
                break;
            }
            if let Some(value) = ready() {
                return Turn::Ready(value);
            }
        }
        Turn::MustSleep
    }

    /// Spins until `ready`, or returns None when it is time to sleep.
    #[inline]
    pub(crate) fn spin<T>(&self, ready: impl Fn() -> Option<T>) -> Option<T> {
        if MODEL {
            return ready();
        }
        let look = |_| {
            ready().or_else(|| {
                spin_loop();
                None
            })
        };
        let mut deadline = None;
        loop {
            if let Some(value) = (0..QUICK_LOOKS).find_map(look) {
                return Some(value);
            }
            let (now, budget) = (
                self.now(),
                if self.fits { SPIN_ALONE } else { SPIN_CROWDED },
            );
            if now > *deadline.get_or_insert(now + budget) {
                return None;
            }
        }
    }

    fn try_yield(&self, ban: &Ban) -> bool {
        let before = self.now();
        if ban.holds_at(before) {
            return false;
        }
        thread::yield_now();
        let after = self.now();
        if after - before > self.slow_yield {
            ban.impose(before, after);
        }
        true
    }

    fn now(&self) -> u64 {
        self.epoch.elapsed().as_nanos() as u64
    }
}

/// A ban on yielding one core, in nanoseconds. Relaxed throughout: a race only changes its length.
#[derive(Default)]
struct Ban {
    until: AtomicU64,
    length: AtomicU64,
}

impl Ban {
    fn holds_at(&self, now: u64) -> bool {
        now < self.until.load(Relaxed)
    }

    /// For a slow yield from `start` to `end`.
    fn impose(&self, start: u64, end: u64) {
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
        let ban = Ban::default();
        let slow_yield_at = |start| {
            ban.impose(start, start + MS);
            ban.length.load(Relaxed) / MS
        };
        assert_eq!([slow_yield_at(0), slow_yield_at(MS / 2)], [4, 4]);
        assert!(ban.holds_at(4 * MS) && !ban.holds_at(5 * MS));
        let relapses = [(); 3].map(|()| slow_yield_at(ban.until.load(Relaxed)));
        assert_eq!(relapses, [32, 250, 250]);
        assert_eq!(slow_yield_at(10_000 * MS), 4);
    }
}
