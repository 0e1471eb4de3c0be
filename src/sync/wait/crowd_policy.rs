//! What one of a crowd does before it sleeps. All of it is a guess about speed.

use super::backoff::Backoff;
use super::spin::quick_looks;
use super::{MICROSECOND, Peer, Policy, Yielded};
use crate::sync::shim::{MODEL, now, pause};
use std::cell::Cell;
use std::ops::RangeInclusive;

/// In lots of quick looks: long enough for another core to switch to a supplier. With less, two cores keep yielding in step.
const LINGER: usize = 8;

/// A *step* runs from the end of one wait that outlasts its lingering to the end of the next such wait.
///
/// A thread whose steps are longer than this yields once in each wait. A supplier that never waits leaves no mark on its core,
/// and could stand behind successful spins for a whole time slice.
const SHORT_STEP: u64 = 4 * MICROSECOND;
/// With steps this long a yield can save little, and may cost a whole time slice.
const LONG_STEP: u64 = 50 * MICROSECOND;

/// A stream gathers for as many pauses as fill half of the capacity, so that both sides have work. What a pause
/// and a message take differs tenfold between machines, so the number is learnt, within these bounds.
const GATHERING: RangeInclusive<u32> = 8..=192;
const LEAST_CAPACITY_TO_GATHER: u32 = 24;
/// A supply that grows by one in so many pauses is a stream.
const PAUSES_TO_EACH: u32 = 8;

thread_local! {
    /// Workers that sleep in turn each see few waits, and a burst must not find them all backed off for long.
    static LINGERS: Backoff = const { Backoff::brief() };
    static GATHERINGS: Backoff = const { Backoff::new() };
    static GATHERING_PAUSES: Cell<u32> = const { Cell::new(2 * *GATHERING.start()) };
    /// A running mean, in which the last step counts half, and as 0 if lingering ended it. A new thread risks no yield.
    static USUAL_STEP: Cell<u64> = const { Cell::new(LONG_STEP) };
    static LAST_END: Cell<u64> = const { Cell::new(0) };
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
    let usual = USUAL_STEP.replace(USUAL_STEP.get() / 2);
    if !linger(supply) {
        let policy = Policy::of_peers();
        let should_yield = Cell::new(usual > SHORT_STEP);
        match usual {
            LONG_STEP.. => policy.spin_or_sleep(look, sleep),
            _ => match policy.yield_while_wanted(own.locate(), &look, || should_yield.take()) {
                Yielded::Ready(()) => {}
                Yielded::Spin => own.wait(suppliers, look, sleep),
                Yielded::SleepForTeammate | Yielded::Sleep => sleep(),
            },
        }
        // One stall must not make the usual step a long one.
        let end = now();
        let step = end.saturating_sub(LAST_END.replace(end));
        USUAL_STEP.set(usual.midpoint(step.min(3 * LONG_STEP / 2)));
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
    let is_stream = || {
        // The thread may have learnt it on a larger channel.
        let pauses = GATHERING_PAUSES.get().min(supply.capacity() / 4 * 3);
        pause(pauses);
        let amount = supply.amount();
        let is_stream = amount > 1 && amount >= pauses / PAUSES_TO_EACH;
        let next = match amount > supply.capacity() / 2 || !is_stream {
            true => pauses - pauses / 8,
            false => pauses + pauses / 8,
        };
        GATHERING_PAUSES.set(next.clamp(*GATHERING.start(), *GATHERING.end()));
        is_stream
    };
    if supply.capacity() >= LEAST_CAPACITY_TO_GATHER {
        GATHERINGS.with(|it| it.try_if_allowed(is_stream));
    }
}
