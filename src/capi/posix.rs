//! `pthread_barrier_init`, `_wait` and `_destroy`, over whichever [`Replacement`] is compiled in.
//!
//! The program's `pthread_barrier_t` is always a sound barrier of the C library's, since a thread can
//! reach the C library without passing through here. Ours stands beside it, in the `table`, and serves
//! only until somebody uses the real one. Waiters who then find themselves `bypassed` move over to that.

use super::caller::keeping_errno;
use super::lease::Owner;
use super::replacement::Replacement;
use super::table::{self, Entry};
use super::{real, sanitizer};
use std::ffi::{c_int, c_uint, c_void};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

/// Moving over takes a while, so a program that has caused it once has no more barriers replaced.
/// Relaxed: threads that disagree only have to move over once more.
static WAS_BYPASSED: AtomicBool = AtomicBool::new(false);

#[unsafe(no_mangle)]
unsafe extern "C" fn pthread_barrier_init(
    at: *mut c_void,
    attr: *const c_void,
    n: c_uint,
) -> c_int {
    // SAFETY: the call is passed on as it came.
    let error = unsafe { (real::barrier().init)(at, attr, n) };
    if error != 0 || sanitizer::needs_the_real_barrier() {
        return error;
    }
    let mut sharing = libc::PTHREAD_PROCESS_PRIVATE;
    if !attr.is_null() {
        // SAFETY: POSIX has the caller give initialised attributes.
        unsafe { libc::pthread_barrierattr_getpshared(attr, &mut sharing) };
    }
    // SAFETY: it is initialised, and POSIX lets nobody else use it yet.
    keeping_errno(|| unsafe {
        // A barrier that was here before need not have been destroyed.
        table::remove(at);
        if Replacement::takes(sharing == libc::PTHREAD_PROCESS_PRIVATE) {
            table::insert(at, n);
        }
    });
    0
}

#[unsafe(no_mangle)]
unsafe extern "C" fn pthread_barrier_wait(at: *mut c_void) -> c_int {
    // SAFETY: POSIX has the caller give an initialised barrier. A thread that has not been released
    // is still blocked on it, so nobody may have destroyed it.
    unsafe {
        match keeping_errno(|| wait_on_ours(at)) {
            Some(true) => libc::PTHREAD_BARRIER_SERIAL_THREAD,
            Some(false) => 0,
            None => (real::barrier().wait)(at),
        }
    }
}

/// Whether the caller leads its round. None if it has yet to arrive, at the real barrier.
///
/// # Safety
///
/// `at` must be an initialised `pthread_barrier_t`.
#[inline]
unsafe fn wait_on_ours(at: *mut c_void) -> Option<bool> {
    // SAFETY: nobody may destroy the barrier before this thread has arrived. The borrow ends first.
    let entry = unsafe { table::find(at) }?;
    let lease = (entry.owner.get()).or_else(|| replace(entry, at))?.lease();
    // SAFETY: by the contract.
    let leads = unsafe { lease.wait() };
    if leads.is_none() {
        WAS_BYPASSED.store(true, Relaxed);
    }
    leads
}

#[cold]
#[inline(never)]
fn replace(entry: &Entry, at: *mut c_void) -> Option<&Owner<Replacement>> {
    let threads = entry.threads as usize;
    let make = || Box::new(Owner::new(Replacement::new(threads, at), threads));
    (!WAS_BYPASSED.load(Relaxed)).then(|| entry.owner.get_or_init(make))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn pthread_barrier_destroy(at: *mut c_void) -> c_int {
    // SAFETY: POSIX has the caller give a barrier that nobody is blocked on. Whoever is still inside
    // ours has a lease, and is done with the table.
    unsafe {
        keeping_errno(|| table::remove(at));
        (real::barrier().destroy)(at)
    }
}
