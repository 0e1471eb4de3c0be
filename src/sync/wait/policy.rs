//! Whether a waiter spins, yields or sleeps.
//!
//! A waiter whose core no teammate needs keeps it and spins for a while. One that is in the way
//! yields, which is the cheapest switch there is, unless an unrelated thread shares the core: a yield may then
//! give away a whole time slice, and sleeping is the safe way to make room. A thread whose spins or
//! yields keep ending in a sleep anyway leaves them out.

use super::MICROSECOND;
use super::backoff::Backoff;
use super::ban::Ban;
use crate::sync::shim::{MODEL, Machine, now, spin_loop, yield_now};

/// Looks before the clock is first read, which is enough for a teammate that is about to arrive.
const QUICK_LOOKS: u32 = 32;

/// Longer than a sleeper takes to wake. Otherwise, after one sleep, two threads would sleep in turn for ever.
const SPIN_ALONE: u64 = 50 * MICROSECOND;

/// Shorter where threads outnumber cores, because only an idle core takes work from a crowded one.
const SPIN_CROWDED: u64 = 20 * MICROSECOND;

/// A spin beyond this costs more CPU time than a sleep and a wake, and only timing could justify it.
const CHEAP_SPIN: u64 = 12 * MICROSECOND;

/// About as long as it takes to switch away and back.
const LINGER: u64 = 2 * MICROSECOND;

/// A teammate that has not come after this many yields is elsewhere.
const MOST_YIELDS: u32 = 30;

/// A yield is slow if it takes most of a time slice, over and above a turn for each teammate.
const SLOW_YIELD: u64 = 500 * MICROSECOND;
const TEAMMATES_TURN: u64 = 10 * MICROSECOND;

/// From this many threads to a core, it pays to wake one there and have it wake the rest.
const DENSE: usize = 8;

thread_local! {
    // These belong to the thread, so that they also serve a barrier that is used only once.
    static SPINS: Backoff = const { Backoff::new() };
    static YIELDS: Backoff = const { Backoff::new() };
    static LINGERS: Backoff = const { Backoff::new() };
}

/// What came of yielding, and what to do next.
pub(crate) enum Yielded<T> {
    Ready(T),
    /// No teammate needs the core, so the waiter may spin.
    Spin,
    /// A teammate needs the core, and will be there to wake the waiter.
    SleepForTeammate,
    /// Yielding does not end this thread's waits, so it should just sleep.
    Sleep,
}

/// One team's policy. It decides only how to wait, so a wrong guess costs speed and nothing else.
#[derive(Clone, Copy)]
pub(crate) struct Policy {
    pub(crate) threads_per_core: usize,
    /// Whether a core's sleepers are best woken through one of them.
    pub(crate) relays: bool,
    /// Not if there are cores enough, since one may be idle, and a sleeper is woken onto it.
    pub(crate) may_yield: bool,
    spin_budget: u64,
    /// A spin this long counts as failed, whether or not it ends the wait.
    failed_spin: u64,
}

impl Policy {
    #[inline]
    pub(crate) fn new(threads: usize, machine: Machine) -> Self {
        let threads_per_core = threads.div_ceil(machine.cores);
        let (spin_budget, failed_spin) = match threads_per_core {
            1 => (SPIN_ALONE, SPIN_ALONE),
            ..DENSE => (SPIN_CROWDED, SPIN_CROWDED),
            // Even a spin in vain keeps a queue of teammates from going to sleep, one after another.
            _ => (SPIN_CROWDED, u64::MAX),
        };
        Self {
            threads_per_core,
            relays: threads_per_core >= DENSE,
            may_yield: threads_per_core > 1 && !MODEL,
            spin_budget,
            failed_spin,
        }
    }

    /// For threads that wait in pairs, of which any number may share a core.
    #[inline]
    pub(super) fn of_peers() -> Self {
        Self {
            threads_per_core: DENSE,
            relays: false,
            may_yield: true,
            spin_budget: SPIN_ALONE,
            failed_spin: SPIN_ALONE,
        }
    }

    /// For a primitive that may not last long enough to be timed.
    #[inline]
    pub(crate) fn with_short_spins(mut self) -> Self {
        self.failed_spin = CHEAP_SPIN;
        self
    }

    /// Whether there is a core for every thread.
    #[inline]
    pub(crate) fn fits(self) -> bool {
        self.threads_per_core == 1
    }

    /// Yields `cpu` for as long as it is `wanted` by a teammate, and yielding is safe.
    #[inline]
    pub(crate) fn yield_while_wanted<T>(
        self,
        cpu: Option<usize>,
        ready: impl Fn() -> Option<T>,
        wanted: impl Fn() -> bool,
    ) -> Yielded<T> {
        if !wanted() {
            return Yielded::Spin;
        }
        if !self.may_yield {
            return Yielded::SleepForTeammate;
        }
        // The round may have ended since the caller arrived, and a yield can cost a time slice.
        if let Some(value) = ready() {
            return Yielded::Ready(value);
        }
        if !YIELDS.with(Backoff::allows) {
            return Yielded::Sleep;
        }
        for _ in 0..MOST_YIELDS {
            if !self.try_yield(Ban::of(cpu)) {
                return Yielded::SleepForTeammate;
            }
            if let Some(turn) = ready()
                .map(Yielded::Ready)
                .or_else(|| (!wanted()).then_some(Yielded::Spin))
            {
                YIELDS.with(|yields| yields.record(true));
                return turn;
            }
        }
        YIELDS.with(|yields| yields.record(false));
        Yielded::Sleep
    }

    /// Spins until `ready`, or gives None when it is time to sleep. Also gives about how long it spun.
    #[inline]
    pub(crate) fn spin<T>(self, ready: impl Fn() -> Option<T>) -> (Option<T>, u64) {
        if MODEL || !SPINS.with(Backoff::allows) {
            return (ready(), 0);
        }
        let (value, spun) = spin_for(self.spin_budget, ready);
        SPINS.with(|spins| spins.record(spun < self.failed_spin));
        (value, spun)
    }

    /// A short spin between two yields, for as long as such spins pay.
    #[inline]
    pub(super) fn linger<T>(ready: impl Fn() -> Option<T>) -> Option<T> {
        LINGERS.with(Backoff::allows).then_some(())?;
        let (value, _) = spin_for(LINGER, ready);
        LINGERS.with(|lingers| lingers.record(value.is_some()));
        value
    }

    #[inline]
    fn try_yield(self, ban: &Ban) -> bool {
        let before = now();
        if ban.holds_at(before) {
            return false;
        }
        yield_now();
        let after = now();
        let turns = TEAMMATES_TURN.saturating_mul(self.threads_per_core as u64);
        if after - before > turns.saturating_add(SLOW_YIELD) {
            ban.impose(before, after);
        }
        true
    }
}

#[inline]
fn spin_for<T>(budget: u64, ready: impl Fn() -> Option<T>) -> (Option<T>, u64) {
    let look = |_| {
        ready().or_else(|| {
            spin_loop();
            None
        })
    };
    let (mut value, mut start, mut spun) = (None, None, 0);
    while spun < budget {
        value = (0..QUICK_LOOKS).find_map(look);
        if value.is_some() {
            break;
        }
        let now = now();
        // Any more than the budget was spent preempted.
        spun = budget.min(now - *start.get_or_insert(now));
    }
    (value, spun)
}
