//! The little that the C libraries use of `libc`, `atomic-wait` and `once_cell`.
//!
//! A build script cannot link a package's dependencies, so `root.rs` gives this file their names.
#![allow(non_camel_case_types, non_upper_case_globals, reason = "C's names")]

use std::ptr;
use std::sync::atomic::AtomicU32;

pub(crate) use std::ffi::{c_char, c_int, c_long, c_ulong, c_void};

pub(crate) const EINVAL: c_int = 22;
pub(crate) const CLOCK_MONOTONIC: c_int = 1;
pub(crate) const CLOCK_PROCESS_CPUTIME_ID: c_int = 2;
pub(crate) const CLOCK_THREAD_CPUTIME_ID: c_int = 3;
pub(crate) const FUTEX_WAIT: c_int = 0;
const FUTEX_WAKE: c_int = 1;
pub(crate) const FUTEX_CMP_REQUEUE: c_int = 4;
pub(crate) const FUTEX_PRIVATE_FLAG: c_int = 128;
pub(crate) const SCHED_OTHER: c_int = 0;
pub(crate) const SCHED_BATCH: c_int = 3;
pub(crate) const SCHED_IDLE: c_int = 5;
pub(crate) const SCHED_RESET_ON_FORK: c_int = 0x4000_0000;
pub(crate) const PROT_READ: c_int = 1;
pub(crate) const PROT_WRITE: c_int = 2;
pub(crate) const MAP_SHARED: c_int = 1;
pub(crate) const MAP_FAILED: *mut c_void = usize::MAX as _;
pub(crate) const RTLD_NEXT: *mut c_void = usize::MAX as _;
pub(crate) const PATH_MAX: c_int = 4096;
pub(crate) const PTHREAD_CANCEL_DISABLE: c_int = 1;
pub(crate) const PTHREAD_PROCESS_PRIVATE: c_int = 0;
pub(crate) const PTHREAD_BARRIER_SERIAL_THREAD: c_int = -1;

pub(crate) const SYS_futex: c_long = SYSTEM_CALLS.0;
pub(crate) const SYS_gettid: c_long = SYSTEM_CALLS.1;
pub(crate) const SYS_sched_yield: c_long = SYSTEM_CALLS.2;
const SYSTEM_CALLS: (c_long, c_long, c_long) = match std::env::consts::ARCH.as_bytes() {
    b"x86_64" if size_of::<usize>() == 8 => (202, 186, 24),
    b"aarch64" | b"riscv64" | b"loongarch64" => (98, 178, 124),
    b"x86" | b"arm" => (240, 224, 158),
    b"powerpc64" => (221, 207, 158),
    b"s390x" => (238, 236, 158),
    _ => panic!("the numbers of this architecture's system calls are not listed"),
};

#[repr(C)]
#[derive(Default)]
pub(crate) struct timespec {
    pub(crate) tv_sec: c_long,
    pub(crate) tv_nsec: c_long,
}

#[repr(C)]
pub(crate) struct Dl_info {
    pub(crate) dli_fname: *const c_char,
    rest: [*const c_void; 3],
}

unsafe extern "C" {
    pub(crate) fn __errno_location() -> *mut c_int;
    pub(crate) fn _exit(status: c_int) -> !;
    pub(crate) fn clock_gettime(clock: c_int, time: *mut timespec) -> c_int;
    pub(crate) fn dladdr(address: *const c_void, info: *mut Dl_info) -> c_int;
    pub(crate) fn dlsym(handle: *mut c_void, name: *const c_char) -> *mut c_void;
    pub(crate) fn getpid() -> c_int;
    pub(crate) fn mmap(
        address: *mut c_void,
        bytes: usize,
        protection: c_int,
        flags: c_int,
        file: c_int,
        offset: c_long,
    ) -> *mut c_void;
    pub(crate) fn pthread_barrierattr_getpshared(attr: *const c_void, to: *mut c_int) -> c_int;
    pub(crate) fn pthread_getcpuclockid(thread: c_ulong, clock: *mut c_int) -> c_int;
    pub(crate) fn pthread_self() -> c_ulong;
    pub(crate) fn pthread_setcancelstate(state: c_int, old: *mut c_int) -> c_int;
    pub(crate) fn realpath(path: *const c_char, to: *mut c_char) -> *mut c_char;
    pub(crate) fn sched_getaffinity(pid: c_int, bytes: usize, mask: *mut c_void) -> c_int;
    pub(crate) fn sched_getcpu() -> c_int;
    pub(crate) fn sched_getscheduler(pid: c_int) -> c_int;
    pub(crate) fn sched_yield() -> c_int;
    pub(crate) fn syscall(number: c_long, ...) -> c_long;
}

pub(crate) fn wait(word: &AtomicU32, expected: u32) {
    let (operation, no_limit) = (FUTEX_WAIT | FUTEX_PRIVATE_FLAG, ptr::null::<timespec>());
    // SAFETY: the word outlives the call, which only reads it.
    unsafe { syscall(SYS_futex, word, operation, expected, no_limit) };
}

pub(crate) fn wake_all(word: &AtomicU32) {
    // SAFETY: the call uses only the word's address.
    unsafe { syscall(SYS_futex, word, FUTEX_WAKE | FUTEX_PRIVATE_FLAG, c_int::MAX) };
}

pub(crate) fn wake_one(word: &AtomicU32) {
    // SAFETY: the same.
    unsafe { syscall(SYS_futex, word, FUTEX_WAKE | FUTEX_PRIVATE_FLAG, 1) };
}

pub(crate) mod race {
    use std::marker::PhantomData;
    use std::ptr;
    use std::sync::atomic::AtomicPtr;
    use std::sync::atomic::Ordering::{AcqRel, Acquire};

    /// A box that threads race to fill, with no lock. It is one pointer wide.
    #[repr(transparent)]
    pub(crate) struct OnceBox<T>(AtomicPtr<T>, PhantomData<Box<T>>);

    impl<T> OnceBox<T> {
        pub(crate) const fn new() -> Self {
            Self(AtomicPtr::new(ptr::null_mut()), PhantomData)
        }

        #[inline]
        pub(crate) fn get(&self) -> Option<&T> {
            // Acquire: pairs with `fill`. SAFETY: it is null, or a box that lives as long as `self`.
            unsafe { self.0.load(Acquire).as_ref() }
        }

        #[inline]
        pub(crate) fn get_or_init(&self, make: impl FnOnce() -> Box<T>) -> &T {
            self.get().unwrap_or_else(|| self.fill(make()))
        }

        #[cold]
        fn fill(&self, value: Box<T>) -> &T {
            let ours = Box::into_raw(value);
            // Release: publishes our value. Acquire: a loser reads the winner's.
            let outcome = (self.0).compare_exchange(ptr::null_mut(), ours, AcqRel, Acquire);
            // SAFETY: a loser's box was never shared, and the winner's lives as long as `self`.
            unsafe {
                &*outcome.err().map_or(ours, |winner| {
                    drop(Box::from_raw(ours));
                    winner
                })
            }
        }
    }

    impl<T> Drop for OnceBox<T> {
        fn drop(&mut self) {
            if !self.0.get_mut().is_null() {
                // SAFETY: `fill` made it from a box, and `&mut` proves that nothing borrows it.
                drop(unsafe { Box::from_raw(*self.0.get_mut()) });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_constants_and_layouts_are_libc_s() {
        macro_rules! same {
            ($($constant:ident)*; $($layout:ident)*) => {
                $(assert_eq!(super::$constant, libc::$constant, stringify!($constant));)*
                $(assert_eq!(size_of::<super::$layout>(), size_of::<libc::$layout>());)*
            };
        }
        same!(
            EINVAL CLOCK_MONOTONIC FUTEX_WAIT FUTEX_WAKE FUTEX_PRIVATE_FLAG PROT_READ PROT_WRITE
            MAP_SHARED MAP_FAILED RTLD_NEXT PATH_MAX PTHREAD_PROCESS_PRIVATE
            PTHREAD_BARRIER_SERIAL_THREAD SYS_futex SYS_gettid FUTEX_CMP_REQUEUE
            CLOCK_PROCESS_CPUTIME_ID CLOCK_THREAD_CPUTIME_ID SYS_sched_yield
            SCHED_OTHER SCHED_BATCH SCHED_IDLE SCHED_RESET_ON_FORK;
            timespec Dl_info
        );
    }
}
