//! Living with the tools that check a program as it runs. None of them can see into our code.

use super::linking::weak;
use std::ffi::{c_char, c_int, c_void};

/// Race detectors know what the real barrier orders, and how it can be misused. MemorySanitizer takes all
/// that we write to be uninitialised.
pub(super) fn needs_the_real_barrier() -> bool {
    weak!(fn __tsan_init()).is_some()
        || weak!(fn __msan_init()).is_some()
        || is_in_valgrind_race_detector()
}

fn is_in_valgrind_race_detector() -> bool {
    // Helgrind and DRD wrap the C library's functions by means of these.
    weak!(fn _vgw00000ZZ_libcZdsoZa_pthreadZubarrierZuwait()).is_some()
}

/// Runs `work` with ThreadSanitizer blind to the memory that it allocates, copies and frees. It would see
/// those accesses, but not the atomics that order them.
#[inline]
pub(super) fn unseen<T>(work: impl FnOnce() -> T) -> T {
    let begin = weak!(fn AnnotateIgnoreWritesBegin(*const c_char, c_int));
    // SAFETY: they take a place in the source, which may be empty.
    begin.inspect(|begin| unsafe { begin(c"".as_ptr(), 0) });
    let result = work();
    let end = weak!(fn AnnotateIgnoreWritesEnd(*const c_char, c_int));
    // SAFETY: as above.
    end.inspect(|end| unsafe { end(c"".as_ptr(), 0) });
    result
}

/// Tells ThreadSanitizer that what the caller has done comes before any later [`acquire`] of `object`.
#[inline]
pub(super) fn release<T>(object: &T) {
    if let Some(release) = weak!(fn __tsan_release(*const c_void)) {
        // SAFETY: it uses only the address.
        unsafe { release((&raw const *object).cast()) }
    }
}

#[inline]
pub(super) fn acquire<T>(object: &T) {
    if let Some(acquire) = weak!(fn __tsan_acquire(*const c_void)) {
        // SAFETY: it uses only the address.
        unsafe { acquire((&raw const *object).cast()) }
    }
}

/// AddressSanitizer refuses to start behind a preload, which might hide its `malloc`. Ours does not.
#[cfg(not(part = "library"))]
#[unsafe(no_mangle)]
extern "C" fn __asan_default_options() -> *const c_char {
    super::stand_in::ASAN_OPTION.as_ptr()
}
