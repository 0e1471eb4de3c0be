//! Any number of threads that wait for the same thing, of which each takes one: a message, or room for one.
//!
//! Nobody is woken while a waiter is *awake*, since that one is sure to look again. So a pool with one request
//! at a time keeps one worker awake, and makes no system call. Otherwise as many sleepers are woken as there is
//! a *supply* for.
//!
//! No wake-up is lost. Whoever raises the supply, or stops waiting, afterwards looks for sleepers. A waiter that
//! goes to sleep first stops counting as awake, and afterwards reads the supply. All of this is SeqCst, as the
//! supply's words must be, so one of the two sees the other.

use super::{Deadline, EventCount, Padded, Peer, Supply, crowd_policy};
use crate::sync::shim::atomic::{AtomicU32, AtomicU64};
use crate::sync::shim::{MODEL, after_seq_cst};
use std::cell::Cell;
use std::sync::atomic::Ordering::SeqCst;

/// One that is always awake would starve the sleepers, so once in this many times one is woken all the same.
/// It is a prime, so that a thread which serves several crowds in turn gives each its turn.
const TIMES_TO_A_TURN: u32 = 509;

thread_local! {
    static SPARED_WAKES: Cell<u32> = const { Cell::new(0) };
}

pub(crate) struct Crowd {
    /// Every operation of the suppliers reads this line, and only a sleep writes it.
    asleep: Padded<Asleep>,
    awake: Padded<AtomicU32>,
    peer: Peer,
}

struct Asleep {
    sleepers: AtomicU64,
    wakes: EventCount,
}

#[derive(Clone, Copy)]
struct Sleepers {
    all: u32,
    /// At least so many of them are sure to return from their sleep.
    woken: u32,
}

impl Sleepers {
    #[inline]
    fn unpack(word: u64) -> Self {
        Self {
            all: word as u32,
            woken: (word >> 32) as u32,
        }
    }

    fn pack(self) -> u64 {
        u64::from(self.woken) << 32 | u64::from(self.all)
    }
}

impl Crowd {
    pub(crate) fn new() -> Self {
        Self {
            asleep: Padded(Asleep {
                sleepers: AtomicU64::new(0),
                wakes: EventCount::new(),
            }),
            awake: Padded(AtomicU32::new(0)),
            peer: Peer::new(),
        }
    }

    /// Makes an `attempt` whenever there is a supply, until one gives a value or the deadline has passed.
    pub(crate) fn wait<T>(
        &self,
        suppliers: &Self,
        supply: impl Supply,
        mut attempt: impl FnMut() -> Option<T>,
        deadline: Deadline,
    ) -> Option<T> {
        self.awake.fetch_add(1, SeqCst);
        let look = || (supply.amount() > 0 || deadline.has_passed()).then_some(());
        let value = loop {
            let sleep = || self.sleep(&supply, deadline);
            crowd_policy::wait([&self.peer, &suppliers.peer], &supply, look, sleep);
            match attempt() {
                None if !deadline.has_passed() => {}
                value => break value,
            }
        };
        self.awake.fetch_sub(1, SeqCst);
        // Others may have counted on this thread, for more than it has taken.
        self.notify(self, supply);
        value
    }

    fn sleep(&self, supply: &impl Supply, deadline: Deadline) {
        let Asleep { sleepers, wakes } = &*self.asleep;
        let announce = || {
            sleepers.fetch_add(1, SeqCst);
            self.awake.fetch_sub(1, SeqCst);
            after_seq_cst();
            (supply.amount() > 0).then_some(())
        };
        wakes.sleep_after_looking(|| Some(()), announce, deadline);
        self.awake.fetch_add(1, SeqCst);
        // Whatever ended the sleep, this thread now does what a woken one would.
        let leave = |word| {
            let Sleepers { all, woken } = Sleepers::unpack(word);
            let (all, woken) = (all - 1, woken.saturating_sub(1));
            Some(Sleepers { all, woken }.pack())
        };
        _ = sleepers.fetch_update(SeqCst, SeqCst, leave);
    }

    /// For one of the `callers`, who has raised the supply.
    #[inline]
    pub(crate) fn notify(&self, callers: &Self, supply: impl Supply) {
        after_seq_cst();
        let sleepers = Sleepers::unpack(self.asleep.sleepers.load(SeqCst));
        if sleepers.all > 0 && sleepers.woken < sleepers.all.min(supply.capacity()) {
            self.wake_if_needed(callers, supply);
        }
    }

    #[inline(never)]
    fn wake_if_needed(&self, callers: &Self, supply: impl Supply) {
        let wanted = match self.awake.load(SeqCst) {
            0 => supply.amount(),
            _ => {
                SPARED_WAKES.set((SPARED_WAKES.get() + 1) % TIMES_TO_A_TURN);
                u32::from(SPARED_WAKES.get() == 0 && !MODEL)
            }
        };
        let mut more = 0;
        let wake = |word| {
            let Sleepers { all, woken } = Sleepers::unpack(word);
            more = wanted.min(all).saturating_sub(woken);
            let woken = woken + more;
            (more > 0).then(|| Sleepers { all, woken }.pack())
        };
        _ = self.asleep.sleepers.fetch_update(SeqCst, SeqCst, wake);
        for _ in 0..more {
            callers.peer.locate();
            self.asleep.wakes.wake_one();
        }
    }

    /// For a thread that has made the supply endless.
    pub(crate) fn notify_all(&self) {
        after_seq_cst();
        if self.asleep.sleepers.load(SeqCst) != 0 {
            self.asleep.wakes.wake_all();
        }
    }
}
