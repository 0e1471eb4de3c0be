//! The built-in reader-writer locks, each with its default policy.
#![allow(unsafe_code)]

use super::backend::RwLockBackend;
use crossbeam::utils::CachePadded;
use std::cell::UnsafeCell;

pub(super) struct Standard(std::sync::RwLock<()>);

impl RwLockBackend for Standard {
    const NAME_IN_CODE: Option<&'static str> = Some("std::sync::RwLock");

    fn new() -> Self {
        Self(std::sync::RwLock::new(()))
    }

    #[inline]
    fn read<T>(&self, section: impl FnOnce() -> T) -> T {
        let _guard = self.0.read().expect("no section panics");
        section()
    }

    #[inline]
    fn write<T>(&self, section: impl FnOnce() -> T) -> T {
        let _guard = self.0.write().expect("no section panics");
        section()
    }
}

pub(super) struct ParkingLot(parking_lot::RwLock<()>);

impl RwLockBackend for ParkingLot {
    const NAME_IN_CODE: Option<&'static str> = Some("parking_lot::RwLock");

    fn new() -> Self {
        Self(parking_lot::RwLock::new(()))
    }

    #[inline]
    fn read<T>(&self, section: impl FnOnce() -> T) -> T {
        let _guard = self.0.read();
        section()
    }

    #[inline]
    fn write<T>(&self, section: impl FnOnce() -> T) -> T {
        let _guard = self.0.write();
        section()
    }
}

/// Boxed so that it never moves, and on a cache line of its own. glibc's prefers readers.
pub(super) struct Pthread(Box<CachePadded<UnsafeCell<libc::pthread_rwlock_t>>>);

// SAFETY: the C object is made to be locked by many threads at once.
unsafe impl Sync for Pthread {}

impl Pthread {
    /// If `section` panics, the lock stays held.
    #[inline]
    fn unlocking<T>(&self, error: libc::c_int, section: impl FnOnce() -> T) -> T {
        assert_eq!(error, 0, "no thread locks it twice");
        let result = section();
        // SAFETY: this thread holds it.
        unsafe { libc::pthread_rwlock_unlock(self.0.get()) };
        result
    }
}

impl RwLockBackend for Pthread {
    const NAME_IN_CODE: Option<&'static str> = Some("pthread_rwlock_t");

    /// One that was made so holds no resources, and need not be destroyed.
    fn new() -> Self {
        let raw = UnsafeCell::new(libc::PTHREAD_RWLOCK_INITIALIZER);
        Self(Box::new(CachePadded::new(raw)))
    }

    #[inline]
    fn read<T>(&self, section: impl FnOnce() -> T) -> T {
        // SAFETY: it is initialised and does not move.
        let error = unsafe { libc::pthread_rwlock_rdlock(self.0.get()) };
        self.unlocking(error, section)
    }

    #[inline]
    fn write<T>(&self, section: impl FnOnce() -> T) -> T {
        // SAFETY: as in `read`.
        let error = unsafe { libc::pthread_rwlock_wrlock(self.0.get()) };
        self.unlocking(error, section)
    }
}
