//! A `sched_yield` that stops giving whole time slices to unrelated busy threads.
//!
//! Once a slow yield has gone to a stranger, that core gets a [`Ban`], as it does from our own primitives.
//! Under a ban, the first yields of a wait return at once, since most libraries soon sleep by themselves.
//! Later ones sleep briefly, which lets a sibling run and does not send the caller to the back of the queue.
//!
//! It takes no lock and allocates nothing, as allocators and signal handlers yield too. So it has no
//! thread-locals, which the loader may allocate for. All accesses are Relaxed: they only steer a guess.

use super::caller::{cpu_time, keeping_errno, yield_for_real};
use crate::sync::shim::now;
use crate::sync::wait::ban::Ban;
use std::ffi::{c_int, c_long};
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI32, AtomicU64};

// Times are in nanoseconds.

/// A yield that takes this long has given away a time slice.
const SLOW: u64 = 500_000;

/// An idle machine has hiccups too. A busy thread takes another slice within this many lengths of one.
const AGAIN: u64 = 4;

/// Yields that follow each other more closely belong to one wait.
const SAME_WAIT: u64 = 1000;
/// More than rayon makes before it sleeps, which is 33.
const SKIPPED_YIELDS: u64 = 40;
/// A sleep is this part of the wait so far, so that a long wait costs little. The kernel adds some 50 µs.
const SLEEP_DIVISOR: u64 = 16;
const LONGEST_SLEEP: u64 = 1_000_000;

/// How long a thread's scheduling policy is taken to hold.
const POLICY_HOLDS: u64 = 1_000_000;

/// The threads that have yielded, by their ids. Two that share a place only keep each other from learning.
static THREADS: [Thread; 512] = [const { Thread::new() }; _];

#[repr(align(64))]
struct Thread {
    /// Of its CPU time.
    clock: AtomicI32,
    /// Where it last yielded.
    cpu: AtomicI32,
    /// When its present wait began, when it last yielded, and how often it has in this wait.
    wait_start: AtomicU64,
    last_yield: AtomicU64,
    yields: AtomicU64,
    /// The CPU time of the siblings on its core, at its last slow yield.
    siblings_ran: AtomicU64,
    /// When a yield that went to a stranger last returned.
    last_loss: AtomicU64,
    ordinary_until: AtomicU64,
}

#[unsafe(no_mangle)]
extern "C" fn sched_yield() -> c_int {
    keeping_errno(|| {
        // SAFETY: it takes no arguments.
        let (start, cpu) = (now(), unsafe { libc::sched_getcpu() });
        let (own, ban) = (Thread::own_on(cpu), Ban::of(cpu.try_into().ok()));
        if ban.holds_at(start) && own.is_ordinary(start) {
            return own.stand_in_for_yield(start);
        }
        yield_for_real();
        let end = now();
        let length = end - start;
        if length > SLOW
            && own.has_lost(cpu, length)
            && start.wrapping_sub(own.last_loss.swap(end, Relaxed)) < AGAIN * length
        {
            ban.impose(start, end);
        }
    });
    0
}

impl Thread {
    const fn new() -> Self {
        Self {
            clock: AtomicI32::new(0),
            cpu: AtomicI32::new(-1),
            wait_start: AtomicU64::new(0),
            last_yield: AtomicU64::new(0),
            yields: AtomicU64::new(0),
            siblings_ran: AtomicU64::new(0),
            last_loss: AtomicU64::new(0),
            ordinary_until: AtomicU64::new(0),
        }
    }

    fn own_on(cpu: c_int) -> &'static Self {
        let mut clock = 0;
        // SAFETY: the thread exists, and the pointer is valid. Neither makes a system call.
        unsafe { libc::pthread_getcpuclockid(libc::pthread_self(), &mut clock) };
        // Above its lowest three bits is the thread's id, inverted.
        let own = &THREADS[(!clock >> 3) as usize % THREADS.len()];
        if own.clock.load(Relaxed) != clock {
            own.clock.store(clock, Relaxed);
            own.ordinary_until.store(0, Relaxed);
        }
        own.cpu.store(cpu, Relaxed);
        own
    }

    /// A real-time thread's peers may get the core in no other way than by its yields.
    fn is_ordinary(&self, now: u64) -> bool {
        const ORDINARY: [c_int; 3] = [libc::SCHED_OTHER, libc::SCHED_BATCH, libc::SCHED_IDLE];
        if now < self.ordinary_until.load(Relaxed) {
            return true;
        }
        // SAFETY: it takes no pointers.
        let policy = unsafe { libc::sched_getscheduler(0) } & !libc::SCHED_RESET_ON_FORK;
        let is_ordinary = ORDINARY.contains(&policy);
        self.ordinary_until
            .store(u64::from(is_ordinary) * (now + POLICY_HOLDS), Relaxed);
        is_ordinary
    }

    fn stand_in_for_yield(&self, called: u64) {
        if called.wrapping_sub(self.last_yield.load(Relaxed)) > SAME_WAIT {
            self.wait_start.store(called, Relaxed);
            self.yields.store(0, Relaxed);
        }
        let yields = self.yields.load(Relaxed) + 1;
        self.yields.store(yields, Relaxed);
        if yields <= SKIPPED_YIELDS {
            return self.last_yield.store(called, Relaxed);
        }
        let waited = called.saturating_sub(self.wait_start.load(Relaxed));
        sleep((waited / SLEEP_DIVISOR).clamp(SAME_WAIT, LONGEST_SLEEP));
        self.last_yield.store(now(), Relaxed);
    }

    /// Whether much of a yield of this `length` went to a stranger. It did if the siblings on that core
    /// have not run for half as long, even counting from this thread's slow yield before.
    #[cold]
    fn has_lost(&self, cpu: c_int, length: u64) -> bool {
        let siblings = THREADS
            .iter()
            .filter(|it| it.cpu.load(Relaxed) == cpu && !ptr::eq(*it, self));
        let ran: u64 = siblings.map(|it| cpu_time(it.clock.load(Relaxed))).sum();
        // One that has come or gone makes the sum jump, which proves nothing.
        ran.wrapping_sub(self.siblings_ran.swap(ran, Relaxed)) < length / 2
    }
}

/// For under a second. Unlike `nanosleep`, it is no cancellation point.
fn sleep(nanoseconds: u64) {
    let (word, limit) = (0u32, [0, nanoseconds as c_long]);
    let operation = libc::FUTEX_WAIT | libc::FUTEX_PRIVATE_FLAG;
    // SAFETY: the word and the limit outlive the call, which only reads them.
    unsafe { libc::syscall(libc::SYS_futex, &word, operation, word, &limit) };
}
