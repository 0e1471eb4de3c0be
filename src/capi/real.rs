//! The functions that the program would have called without us. Each has the contract that POSIX gives it.

use std::ffi::{c_int, c_uint, c_void};

/// The function of this name and type.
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

pub(super) struct Functions {
    pub(super) init: unsafe extern "C" fn(*mut c_void, *const c_void, c_uint) -> c_int,
    pub(super) wait: unsafe extern "C" fn(*mut c_void) -> c_int,
    pub(super) destroy: unsafe extern "C" fn(*mut c_void) -> c_int,
}

/// All are found at once. A look-up takes the loader's lock, which a thread that waits at a barrier in
/// a plugin's constructor holds.
pub(super) fn barrier() -> Functions {
    // SAFETY: the types are POSIX's.
    unsafe {
        Functions {
            init: next!(c"pthread_barrier_init" as fn(*mut c_void, *const c_void, c_uint)),
            wait: next!(c"pthread_barrier_wait" as fn(*mut c_void)),
            destroy: next!(c"pthread_barrier_destroy" as fn(*mut c_void)),
        }
    }
}
