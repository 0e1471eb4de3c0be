//! The built-in locks.
#![allow(unsafe_code)]

use super::backend::LockBackend;
use crossbeam::utils::CachePadded;
use std::cell::UnsafeCell;
use std::hint::spin_loop;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

pub(crate) struct Standard(Mutex<()>);

impl LockBackend for Standard {
    const NAME_IN_CODE: Option<&'static str> = Some("std::sync::Mutex");

    fn new() -> Self {
        Self(Mutex::new(()))
    }

    #[inline]
    fn with<T>(&self, section: impl FnOnce() -> T) -> T {
        let _guard = self.0.lock().expect("no section panics");
        section()
    }
}

/// With its usual unlock, which is fair only now and then.
pub(crate) struct ParkingLot(parking_lot::Mutex<()>);

impl LockBackend for ParkingLot {
    const NAME_IN_CODE: Option<&'static str> = Some("parking_lot::Mutex");

    fn new() -> Self {
        Self(parking_lot::Mutex::new(()))
    }

    #[inline]
    fn with<T>(&self, section: impl FnOnce() -> T) -> T {
        let _guard = self.0.lock();
        section()
    }
}

/// Test and test-and-set. A waiter never gives up its core.
pub(crate) struct Spin(AtomicBool);

impl LockBackend for Spin {
    const NAME_IN_CODE: Option<&'static str> = Some("a spin lock");

    fn new() -> Self {
        Self(AtomicBool::new(false))
    }

    #[inline]
    fn with<T>(&self, section: impl FnOnce() -> T) -> T {
        // Acquire: pairs with the last holder's Release. Relaxed: the look only says when to try again.
        while self.0.swap(true, Acquire) {
            while self.0.load(Relaxed) {
                spin_loop();
            }
        }
        let result = section();
        self.0.store(false, Release);
        result
    }
}

/// Of the default kind. Boxed so that it never moves, and on a cache line of its own.
pub(crate) struct PthreadMutex(Box<CachePadded<UnsafeCell<libc::pthread_mutex_t>>>);

// SAFETY: the C object is made to be locked by many threads at once.
unsafe impl Sync for PthreadMutex {}

impl LockBackend for PthreadMutex {
    const NAME_IN_CODE: Option<&'static str> = Some("pthread_mutex_t");

    /// One that was made so holds no resources, and need not be destroyed.
    fn new() -> Self {
        let raw = UnsafeCell::new(libc::PTHREAD_MUTEX_INITIALIZER);
        Self(Box::new(CachePadded::new(raw)))
    }

    /// If `section` panics, the mutex stays locked.
    #[inline]
    fn with<T>(&self, section: impl FnOnce() -> T) -> T {
        // SAFETY: it is initialised and does not move. A second lock by its holder only hangs, on Linux.
        unsafe { libc::pthread_mutex_lock(self.0.get()) };
        let result = section();
        // SAFETY: this thread holds it.
        unsafe { libc::pthread_mutex_unlock(self.0.get()) };
        result
    }
}
