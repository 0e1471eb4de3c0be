//! Whether a waiter spins, yields or sleeps.
//!
//! A waiter whose core no teammate needs keeps it and spins. One that is in the way yields, which is
//! the cheapest switch there is, unless an unrelated thread shares the core: a yield may then give away a
//! whole time slice, and sleeping is the safe way to make room.

use super::MICROSECOND;
use super::backoff::Backoff;
use super::ban::Ban;
use super::spin::{self, Room};
use crate::sync::shim::{MODEL, Machine, now, yield_now};

/// A teammate that has not come after this many yields is elsewhere.
const MOST_YIELDS: u32 = 30;

/// A yield is slow if it takes most of a time slice, over and above a turn for each teammate.
const SLOW_YIELD: u64 = 500 * MICROSECOND;
const TEAMMATES_TURN: u64 = 10 * MICROSECOND;

/// From this many threads to a core, it pays to wake one there and have it wake the rest.
const DENSE: usize = 8;

thread_local! {
    /// The thread's, so that it also serves a barrier that is used only once.
    static YIELDS: Backoff = const { Backoff::new() };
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
    pub(super) threads_per_core: usize,
    /// Whether a core's sleepers are best woken through one of them.
    pub(crate) relays: bool,
    /// Not if there are cores enough, since one may be idle, and a sleeper is woken onto it.
    pub(crate) may_yield: bool,
    room: Room,
}

impl Policy {
    #[inline]
    pub(crate) fn new(threads: usize, machine: Machine) -> Self {
        let threads_per_core = threads.div_ceil(machine.cores);
        Self {
            threads_per_core,
            relays: threads_per_core >= DENSE,
            may_yield: threads_per_core > 1 && !MODEL,
            room: match threads_per_core {
                1 => Room::Alone,
                ..DENSE => Room::Crowded,
                _ => Room::Dense,
            },
        }
    }

    /// For threads that wait in pairs, of which any number may share a core.
    #[inline]
    pub(super) fn of_peers() -> Self {
        Self {
            threads_per_core: DENSE,
            relays: false,
            may_yield: true,
            room: Room::Alone,
        }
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

    /// Spins until `ready`, or else calls `sleep`.
    #[inline]
    pub(crate) fn spin_or_sleep<T>(
        self,
        ready: impl Fn() -> Option<T>,
        sleep: impl FnOnce() -> T,
    ) -> T {
        spin::spin_or_sleep(self.room, ready, sleep)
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
