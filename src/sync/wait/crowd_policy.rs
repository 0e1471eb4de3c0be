//! What one of a crowd does before it sleeps. All of it is a guess about speed.

use super::backoff::Backoff;
use super::spin::quick_looks;
use super::{MICROSECOND, Peer, Policy, Yielded};
use crate::sync::shim::{MODEL, now, pause};
use std::cell::Cell;
use std::ops::RangeInclusive;

/// In lots of quick looks: long enough for a supplier on another core to answer.
const LINGER: usize = 4;

/// A thread whose waits are longer yields once in each. A supplier that never waits leaves no mark on its core,
/// and could stand behind successful spins for a whole time slice.
const SHORT_WAIT: u64 = 4 * MICROSECOND;
/// A yield cannot shorten a wait this long, and may cost a whole time slice.
const LONG_WAIT: u64 = 50 * MICROSECOND;

/// The pauses in which a stream gathers. Within these bounds they go with the capacity.
const GATHERING: RangeInclusive<u32> = 16..=192;
/// A supply that grows by one in so many pauses is a stream.
const PAUSES_TO_EACH: u32 = 8;

thread_local! {
    /// Workers that sleep in turn each see few waits, and a burst must not find them all backed off for long.
    static LINGERS: Backoff = const { Backoff::brief() };
    static GATHERINGS: Backoff = const { Backoff::new() };
    /// A running mean, in which the last wait counts half. A new thread risks no yield.
    static USUAL_WAIT: Cell<u64> = const { Cell::new(LONG_WAIT) };
}

/// What a crowd waits for.
pub(crate) trait Supply {
    /// How many waiters could go on now, or more.
    fn amount(&self) -> u32;

    /// A look that costs the suppliers less, and may be wrong.
    #[inline]
    fn glance(&self) -> bool {
        self.amount() > 0
    }

    /// The most waiters that can go on at once.
    fn capacity(&self) -> u32;
}

/// Returns once the supply seems to be there, or else after `sleep`.
pub(super) fn wait(
    [own, suppliers]: [&Peer; 2],
    supply: &impl Supply,
    look: impl Fn() -> Option<()>,
    sleep: impl FnOnce(),
) {
    if MODEL {
        return sleep();
    }
    let usual = USUAL_WAIT.replace(USUAL_WAIT.get() / 2);
    if !linger(supply) {
        let (start, policy) = (now(), Policy::of_peers());
        let should_yield = Cell::new(usual > SHORT_WAIT);
        match usual {
            LONG_WAIT.. => policy.spin_or_sleep(look, sleep),
            _ => match policy.yield_while_wanted(own.locate(), &look, || should_yield.take()) {
                Yielded::Ready(()) => {}
                Yielded::Spin => own.wait(suppliers, look, sleep),
                Yielded::SleepForTeammate | Yielded::Sleep => sleep(),
            },
        }
        // One stall must not make the usual wait a long one.
        USUAL_WAIT.set(usual.midpoint((now() - start).min(3 * LONG_WAIT / 2)));
    }
    gather(supply);
}

/// A short spin, even on a shared core: those who share it mostly wait for the same thing, and gain nothing by a turn.
fn linger(supply: &impl Supply) -> bool {
    let spin = || (0..LINGER).any(|_| quick_looks(|| supply.glance().then_some(())).is_some());
    LINGERS.with(|it| it.try_if_allowed(spin))
}

/// Lets a stream get ahead. On its heels, a thread would take the cache line away for every message.
fn gather(supply: &impl Supply) {
    let pauses = (supply.capacity() / 4 * 3).min(*GATHERING.end());
    let is_stream = || {
        pause(pauses);
        supply.amount() >= pauses / PAUSES_TO_EACH
    };
    if GATHERING.contains(&pauses) {
        GATHERINGS.with(|it| it.try_if_allowed(is_stream));
    }
}
