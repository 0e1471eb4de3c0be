//! The `pthread` backend: the C library's barrier.
#![allow(unsafe_code)]

use super::contenders::Shared;
use std::cell::UnsafeCell;
use std::{mem, ptr};

/// Boxed, because the C object must not move once it is initialised.
pub(crate) struct PthreadBarrier(Box<UnsafeCell<libc::pthread_barrier_t>>);

// SAFETY: the C object is made to be waited on by many threads at once.
unsafe impl Sync for PthreadBarrier {}

impl Shared for PthreadBarrier {
    const NAME_IN_CODE: &str = "pthread_barrier_t";

    fn new(threads: usize) -> Self {
        // SAFETY: the type is an array of bytes.
        let raw = Box::new(UnsafeCell::new(unsafe { mem::zeroed() }));
        // SAFETY: the pointer is valid and stays so, and null asks for the default attributes.
        let error = unsafe { libc::pthread_barrier_init(raw.get(), ptr::null(), threads as _) };
        assert_eq!(error, 0, "a team has from one to a few thousand threads");
        Self(raw)
    }

    fn wait(&self) -> bool {
        // SAFETY: it is initialised, and the borrow keeps it from being destroyed.
        unsafe { libc::pthread_barrier_wait(self.0.get()) == libc::PTHREAD_BARRIER_SERIAL_THREAD }
    }
}

impl Drop for PthreadBarrier {
    fn drop(&mut self) {
        // SAFETY: it is initialised, and `&mut` proves that no thread is still in a wait.
        unsafe { libc::pthread_barrier_destroy(self.0.get()) };
    }
}
