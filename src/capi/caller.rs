//! Leaving the calling C thread as it was found.

use crate::sync::shim::machine;
use std::ffi::c_int;

/// Runs `work`, whose system calls may fail harmlessly, and puts `errno` back.
#[inline]
pub(super) fn keeping_errno<T>(work: impl FnOnce() -> T) -> T {
    // SAFETY: it takes no arguments.
    let errno = unsafe { libc::__errno_location() };
    // SAFETY: it points at this thread's `errno`, here and below.
    let before = unsafe { *errno };
    let result = work();
    // SAFETY: as above.
    unsafe { *errno = before };
    result
}

pub(super) fn set_errno(error: c_int) {
    // SAFETY: it points at this thread's `errno`.
    unsafe { *libc::__errno_location() = error };
}

/// For `work` that opens files, where a pending cancellation would act. No barrier function may let it.
pub(super) fn unnoticed<T>(work: impl FnOnce() -> T) -> T {
    let mut state = 0;
    // SAFETY: the pointer is valid.
    unsafe { libc::pthread_setcancelstate(libc::PTHREAD_CANCEL_DISABLE, &mut state) };
    let result = keeping_errno(work);
    // SAFETY: the pointer is valid.
    unsafe { libc::pthread_setcancelstate(state, &mut state) };
    result
}

/// Reads what the barrier needs to know of the machine now, so that no wait has to.
pub(super) fn survey_machine() {
    unnoticed(machine);
}

/// In nanoseconds, from the clock of a thread or a process. It is 0 if there is no such clock.
pub(super) fn cpu_time(clock: c_int) -> u64 {
    let mut time = libc::timespec::default();
    // SAFETY: the pointer is valid.
    unsafe { libc::clock_gettime(clock, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

/// For those that stand in for `sched_yield`. Looking the C library's up could allocate, and allocators yield.
pub(super) fn yield_for_real() {
    // SAFETY: it takes no arguments.
    unsafe { libc::syscall(libc::SYS_sched_yield) };
}
