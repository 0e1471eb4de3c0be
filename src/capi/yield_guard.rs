//! A `sched_yield` that stops giving whole time slices to unrelated busy threads.
//!
//! Once a slow yield has gone to a stranger, that core gets a [`Ban`], as it does from our own primitives.
//! Under a ban, the first yields of a wait return at once, since most libraries soon sleep by themselves.
//! Later ones sleep briefly, which lets a sibling run and does not send the caller to the back of the queue.
//!
//! It takes no lock and allocates nothing, as allocators and signal handlers yield too. All accesses are
//! Relaxed: they only steer a guess.

use super::caller::{cpu_time, keeping_errno, yield_for_real};
use crate::sync::shim::{Futex, current_cpu, now};
use crate::sync::wait::ban::Ban;
use std::cell::Cell;
use std::ffi::c_int;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI32, AtomicUsize};
use std::time::Duration;

// Times are in nanoseconds.

/// A yield that takes this long has given away a time slice.
const SLOW: u64 = 500_000;

/// An idle machine has hiccups too. A busy thread takes another slice within this many lengths of one.
const AGAIN: u64 = 4;

/// Yields that follow each other more closely belong to one wait.
const SAME_WAIT: u64 = 1000;
/// More than rayon makes before it sleeps, which is 33.
const SKIPPED_YIELDS: u32 = 40;
/// A sleep is this part of the wait so far, so that a long wait costs little. The kernel adds some 50 µs.
const SLEEP_DIVISOR: u64 = 16;
const LONGEST_SLEEP: u64 = 1_000_000;

/// How long a thread's scheduling policy is taken to hold.
const POLICY_HOLDS: u64 = 1_000_000;

/// The threads that have yielded. Once it is full, each new one takes the oldest one's place.
static SIBLINGS: [Sibling; 1024] = [const { Sibling::new() }; _];
static ARRIVALS: AtomicUsize = AtomicUsize::new(0);

struct Sibling {
    id: AtomicI32,
    /// Where it last yielded.
    cpu: AtomicUsize,
}

#[derive(Clone, Copy)]
struct Wait {
    start: u64,
    last_yield: u64,
    yields: u32,
}

thread_local! {
    static PLACE: Cell<Option<&'static Sibling>> = const { Cell::new(None) };
    static WAIT: Cell<Wait> = const { Cell::new(Wait { start: 0, last_yield: 0, yields: 0 }) };
    /// The CPU time of the siblings on this thread's core, at its last slow yield.
    static SIBLINGS_RAN: Cell<u64> = const { Cell::new(0) };
    static LAST_LOSS: Cell<u64> = const { Cell::new(0) };
    static ORDINARY_UNTIL: Cell<u64> = const { Cell::new(0) };
}

#[unsafe(no_mangle)]
extern "C" fn sched_yield() -> c_int {
    keeping_errno(|| {
        let (start, cpu) = (now(), current_cpu().unwrap_or(0));
        let (own, ban) = (Sibling::own_on(cpu), Ban::of(Some(cpu)));
        if ban.holds_at(start) && is_ordinary(start) {
            return stand_in_for_yield(start);
        }
        yield_for_real();
        let end = now();
        let length = end - start;
        if length > SLOW
            && own.has_lost(cpu, length)
            && start.wrapping_sub(LAST_LOSS.replace(end)) < AGAIN * length
        {
            ban.impose(start, end);
        }
    });
    0
}

fn stand_in_for_yield(called: u64) {
    let mut wait = WAIT.get();
    if called.wrapping_sub(wait.last_yield) > SAME_WAIT {
        (wait.start, wait.yields) = (called, 0);
    }
    (wait.last_yield, wait.yields) = (called, wait.yields.saturating_add(1));
    if wait.yields > SKIPPED_YIELDS {
        // Unlike `nanosleep`, this is no cancellation point.
        let sleep = ((called - wait.start) / SLEEP_DIVISOR).min(LONGEST_SLEEP);
        Futex::new(0).wait(0, Some(Duration::from_nanos(sleep + SAME_WAIT)));
        wait.last_yield = now();
    }
    WAIT.set(wait);
}

/// A real-time thread's peers may get the core in no other way than by its yields.
fn is_ordinary(now: u64) -> bool {
    // SAFETY: it takes no pointers.
    let policy = || unsafe { libc::sched_getscheduler(0) } & !libc::SCHED_RESET_ON_FORK;
    if now >= ORDINARY_UNTIL.get()
        && [libc::SCHED_OTHER, libc::SCHED_BATCH, libc::SCHED_IDLE].contains(&policy())
    {
        ORDINARY_UNTIL.set(now + POLICY_HOLDS);
    }
    now < ORDINARY_UNTIL.get()
}

impl Sibling {
    const fn new() -> Self {
        Self {
            id: AtomicI32::new(0),
            cpu: AtomicUsize::new(0),
        }
    }

    fn own_on(cpu: usize) -> &'static Self {
        let own = PLACE.get().unwrap_or_else(|| {
            let own = &SIBLINGS[ARRIVALS.fetch_add(1, Relaxed) % SIBLINGS.len()];
            // SAFETY: it takes no arguments.
            own.id
                .store(unsafe { libc::syscall(libc::SYS_gettid) } as c_int, Relaxed);
            PLACE.set(Some(own));
            own
        });
        // Its neighbours share the cache line.
        if own.cpu.load(Relaxed) != cpu {
            own.cpu.store(cpu, Relaxed);
        }
        own
    }

    /// Whether much of a yield of this `length` went to a stranger. It did if the siblings on that core
    /// have not run for half as long, even counting from this thread's slow yield before.
    #[cold]
    fn has_lost(&self, cpu: usize, length: u64) -> bool {
        let all = SIBLINGS.iter().take(ARRIVALS.load(Relaxed));
        let neighbours = all.filter(|it| it.cpu.load(Relaxed) == cpu && !std::ptr::eq(*it, self));
        // The clock's id is as `pthread_getcpuclockid` makes it.
        let ran: u64 = neighbours
            .map(|it| cpu_time(!it.id.load(Relaxed) << 3 | 6))
            .sum();
        // One that has come or gone makes the sum jump, which proves nothing.
        ran.wrapping_sub(SIBLINGS_RAN.replace(ran)) < length / 2
    }
}
