//! Noticing that a teammate has gone to the C library's barrier, while we sleep at ours.
//!
//! `RTLD_DEEPBIND`, `dlmopen` and `dlsym` all lead there, and such a thread wakes nobody. So every sleep
//! has a time limit, after which the sleeper looks at the real barrier. A waiter that stays awake pays nothing.

use crate::Barrier;
use std::cell::Cell;
use std::ffi::c_void;
use std::sync::atomic::AtomicU32;
use std::time::Duration;
use std::{io, ptr};

/// Beyond the kernel's next tick, so that the timer is cheap, and an idle thread costs next to nothing.
pub(super) const BETWEEN_LOOKS: Duration = Duration::from_millis(100);

thread_local! {
    /// Null between waits.
    static WAITING_AT: Cell<*const Watched> = const { Cell::new(ptr::null()) };
}

/// The adaptive barrier, which a sleeper poisons if the real one is in use. That sends the whole round there.
pub(super) struct Watched {
    barrier: Barrier,
    real: *mut c_void,
}

impl Watched {
    pub(super) fn new(threads: usize, real: *mut c_void) -> Self {
        let barrier = Barrier::new(threads);
        Self { barrier, real }
    }

    #[inline]
    pub(super) fn wait(&self) -> Option<bool> {
        let arrival = self.barrier.arrive();
        // A signal's handler may have interrupted another wait.
        let outer = WAITING_AT.replace(self);
        let result = arrival.wait_checked();
        WAITING_AT.set(outer);
        result.ok().map(|result| result.is_leader())
    }
}

/// Whether anybody has arrived at the real barrier, which glibc counts in its first word.
///
/// The kernel does the reading, since the caller's round may just have ended, and the memory be gone.
/// The answer then means nothing.
pub(super) fn is_bypassed(real: *mut c_void) -> bool {
    let operation = libc::FUTEX_CMP_REQUEUE | libc::FUTEX_PRIVATE_FLAG;
    // SAFETY: with nobody to wake or move, the call only compares the word with 0, at any address.
    let result = unsafe { libc::syscall(libc::SYS_futex, real, operation, 0, 0_usize, real, 0) };
    result == -1 && io::Error::last_os_error().kind() == io::ErrorKind::WouldBlock
}

/// The preload's `atomic_wait::wait`, through which `sync/` and the `futex` barrier sleep.
pub(crate) fn wait(word: &AtomicU32, expected: u32) {
    let operation = libc::FUTEX_WAIT | libc::FUTEX_PRIVATE_FLAG;
    let limit = libc::timespec {
        tv_sec: 0,
        tv_nsec: BETWEEN_LOOKS.subsec_nanos() as _,
    };
    // SAFETY: the word and the limit outlive the call, which only reads them.
    let result = unsafe { libc::syscall(libc::SYS_futex, word, operation, expected, &limit) };
    // A signal counts too, since a stream of them would keep the time from ever running out.
    if result == -1
        && io::Error::last_os_error().kind() != io::ErrorKind::WouldBlock
        // SAFETY: unless it is null, this thread's `Watched::wait` is still borrowing it.
        && let Some(watched) = unsafe { WAITING_AT.get().as_ref() }
        && is_bypassed(watched.real)
    {
        watched.barrier.poison();
    }
}
