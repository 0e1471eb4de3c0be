//! `pthread_barrier_init`, `_wait` and `_destroy`, over whichever [`Replacement`] is compiled in.
//!
//! A barrier that is shared between processes, or that was made before we were asked, stays the C
//! library's own.

use super::caller::keeping_errno;
use super::lease::Owner;
use super::replacement::Replacement;
use once_cell::race::OnceBox;
use std::ffi::{c_int, c_uint, c_void};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

/// The function of this name and type that the program would have called without us.
macro_rules! next {
    ($name:literal as fn($($argument:ty),*)) => {{
        use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};
        type Function = unsafe extern "C" fn($($argument),*) -> std::ffi::c_int;
        // Relaxed: every thread finds the same address, of code that is loaded already.
        static FOUND: AtomicPtr<std::ffi::c_void> = AtomicPtr::new(std::ptr::null_mut());
        if FOUND.load(Relaxed).is_null() {
            let find = || libc::dlsym(libc::RTLD_NEXT, $name.as_ptr());
            FOUND.store($crate::capi::caller::keeping_errno(find), Relaxed);
        }
        let found = std::mem::transmute::<*mut std::ffi::c_void, Option<Function>>(FOUND.load(Relaxed));
        found.expect("the C library has it")
    }};
}
pub(super) use next;

/// The C library's functions. Each has the contract that POSIX gives it.
pub(super) mod real {
    use super::*;

    pub(in crate::capi) unsafe fn init(at: *mut c_void, attr: *const c_void, n: c_uint) -> c_int {
        // SAFETY: the type is POSIX's, and the caller keeps the contract.
        unsafe {
            next!(c"pthread_barrier_init" as fn(*mut c_void, *const c_void, c_uint))(at, attr, n)
        }
    }

    pub(in crate::capi) unsafe fn wait(at: *mut c_void) -> c_int {
        // SAFETY: as in `init`.
        unsafe { next!(c"pthread_barrier_wait" as fn(*mut c_void))(at) }
    }

    pub(in crate::capi) unsafe fn destroy(at: *mut c_void) -> c_int {
        // SAFETY: as in `init`.
        unsafe { next!(c"pthread_barrier_destroy" as fn(*mut c_void))(at) }
    }
}

/// What we keep in a `pthread_barrier_t`, which has at least 20 bytes.
#[repr(C)]
struct Slot {
    /// Filled by the first wait, so a barrier that is never used, or is copied first, owns nothing.
    owner: OnceBox<Owner<Replacement>>,
    _padding: [u8; 8 - size_of::<usize>()],
    threads: c_uint,
    /// Here glibc keeps 0 or 128, and musl a count of threads, so neither ever has [`OURS`].
    mark: AtomicU32,
}

const OURS: u32 = 0xC20F_1E2B;

/// From this count up glibc says EINVAL too.
const TOO_MANY: c_uint = c_uint::MAX / 2;

impl Slot {
    fn new(threads: c_uint) -> Self {
        Self {
            owner: OnceBox::new(),
            _padding: [0; _],
            threads,
            mark: AtomicU32::new(OURS),
        }
    }

    /// # Safety
    ///
    /// `slot` must be an initialised `pthread_barrier_t`.
    #[inline]
    unsafe fn is_ours(slot: *const Self) -> bool {
        // Relaxed: the program has ordered the initialising before this. SAFETY: by the contract.
        unsafe { (*slot).mark.load(Relaxed) == OURS }
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn pthread_barrier_init(
    slot: *mut Slot,
    attr: *const c_void,
    n: c_uint,
) -> c_int {
    let mut sharing = libc::PTHREAD_PROCESS_PRIVATE;
    if !attr.is_null() {
        // SAFETY: POSIX has the caller give initialised attributes.
        unsafe { libc::pthread_barrierattr_getpshared(attr, &mut sharing) };
    }
    if !Replacement::takes(sharing == libc::PTHREAD_PROCESS_PRIVATE) {
        // SAFETY: the call is passed on as it came.
        return unsafe { real::init(slot.cast(), attr, n) };
    }
    if !(1..TOO_MANY).contains(&n) {
        return libc::EINVAL;
    }
    // SAFETY: a `pthread_barrier_t` is as large and as aligned, and nobody else is using it.
    unsafe { slot.write(Slot::new(n)) };
    0
}

#[unsafe(no_mangle)]
unsafe extern "C" fn pthread_barrier_wait(slot: *mut Slot) -> c_int {
    // SAFETY: POSIX has the caller give an initialised barrier. If it is not ours, the call is passed on.
    let (owner, threads) = unsafe {
        if !Slot::is_ours(slot) {
            return real::wait(slot.cast());
        }
        (&raw const (*slot).owner, (*slot).threads as usize)
    };
    let make = || Box::new(Owner::new(Replacement::new(threads, slot.addr()), threads));
    let leads = keeping_errno(|| {
        // SAFETY: nobody may destroy the barrier before this thread has arrived. The borrow ends first.
        let lease = unsafe { &*owner }.get_or_init(make).lease();
        lease.wait()
    });
    match leads {
        true => libc::PTHREAD_BARRIER_SERIAL_THREAD,
        false => 0,
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn pthread_barrier_destroy(slot: *mut Slot) -> c_int {
    // SAFETY: as in `pthread_barrier_wait`. Whoever is still inside it has a lease, and is done with
    // the slot. That is left as new, so a program that destroys it twice frees nothing twice.
    let old = unsafe {
        if !Slot::is_ours(slot) {
            return real::destroy(slot.cast());
        }
        slot.replace(Slot::new((*slot).threads))
    };
    keeping_errno(|| drop(old));
    0
}
