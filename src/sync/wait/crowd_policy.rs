//! What one of a crowd does before it sleeps. All of it is a guess about speed.

use super::backoff::Backoff;
use super::spin::quick_looks;
use super::{MICROSECOND, Peer, Policy};
use crate::sync::shim::{MODEL, now, pause};
use std::cell::Cell;
use std::ops::RangeInclusive;

/// In lots of quick looks: long enough for a supplier on another core to answer.
const LINGER: usize = 4;

/// A yield cannot shorten a wait this long, and may cost a whole time slice.
const LONG_WAIT: u64 = 50 * MICROSECOND;

/// The pauses in which a stream gathers. Within these bounds they go with the capacity.
const GATHERING: RangeInclusive<u32> = 16..=192;
/// A supply that grows by one in so many pauses is a stream.
const PAUSES_TO_EACH: u32 = 8;

thread_local! {
    static LINGERS: Backoff = const { Backoff::new() };
    static GATHERINGS: Backoff = const { Backoff::new() };
    /// From 0 to 3. Each long wait adds one, and each short one takes one away.
    static LONG_WAITS: Cell<u8> = const { Cell::new(0) };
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
    if !linger(supply) {
        let start = now();
        match LONG_WAITS.get() {
            ..2 => own.wait(suppliers, look, sleep),
            _ => Policy::of_peers().spin_or_sleep(look, sleep),
        }
        LONG_WAITS.set(match now() - start > LONG_WAIT {
            true => (LONG_WAITS.get() + 1).min(3),
            false => LONG_WAITS.get().saturating_sub(1),
        });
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
