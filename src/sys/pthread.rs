//! A raw `pthread_barrier_t` and `pthread_mutex_t`.

use super::check_returned;
use crossbeam::utils::CachePadded;
use std::cell::UnsafeCell;
use std::{io, mem, ptr};

/// Boxed, because the C object must not move once it is initialised.
pub(crate) struct PthreadBarrier(Box<UnsafeCell<libc::pthread_barrier_t>>);

// SAFETY: the C object is made to be waited on by many threads at once.
unsafe impl Sync for PthreadBarrier {}

impl PthreadBarrier {
    pub(crate) fn new(threads: usize) -> io::Result<Self> {
        let count = threads.try_into().map_err(io::Error::other)?;
        // SAFETY: the type is an array of bytes.
        let raw = Box::new(UnsafeCell::new(unsafe { mem::zeroed() }));
        // SAFETY: the pointer is valid and stays so, and null asks for the default attributes.
        check_returned(unsafe { libc::pthread_barrier_init(raw.get(), ptr::null(), count) })?;
        Ok(Self(raw))
    }

    /// Returns true to one thread in each round.
    pub(crate) fn wait(&self) -> bool {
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

/// Of the default kind. Boxed as the barrier is, and on a cache line of its own.
pub(crate) struct PthreadMutex(Box<CachePadded<UnsafeCell<libc::pthread_mutex_t>>>);

// SAFETY: the C object is made to be locked by many threads at once.
unsafe impl Sync for PthreadMutex {}

impl PthreadMutex {
    /// One that was made so holds no resources, and need not be destroyed.
    pub(crate) fn new() -> Self {
        let raw = UnsafeCell::new(libc::PTHREAD_MUTEX_INITIALIZER);
        Self(Box::new(CachePadded::new(raw)))
    }

    /// If `section` panics, the mutex stays locked.
    #[inline]
    pub(crate) fn with<T>(&self, section: impl FnOnce() -> T) -> T {
        // SAFETY: it is initialised and does not move. A second lock by its holder only hangs, on Linux.
        unsafe { libc::pthread_mutex_lock(self.0.get()) };
        let result = section();
        // SAFETY: this thread holds it.
        unsafe { libc::pthread_mutex_unlock(self.0.get()) };
        result
    }
}
