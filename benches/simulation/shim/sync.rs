//! A mutex that only spins, since the library's are not contended.

use super::atomic::AtomicU64;
use crate::world;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{self, LockResult};

pub(crate) struct Mutex<T> {
    is_held: AtomicU64,
    value: sync::Mutex<T>,
}

/// In this order, the real lock is free before the simulated one is.
pub(crate) struct MutexGuard<'a, T>(sync::MutexGuard<'a, T>, Held<'a>);

struct Held<'a>(&'a AtomicU64);

impl<T> Mutex<T> {
    pub(crate) fn new(value: T) -> Self {
        Self {
            is_held: AtomicU64::new(0),
            value: value.into(),
        }
    }

    pub(crate) fn lock(&self) -> LockResult<MutexGuard<'_, T>> {
        // SeqCst: the simulation is sequentially consistent.
        while self.is_held.swap(1, SeqCst) == 1 {
            world::pause();
        }
        Ok(MutexGuard(self.value.lock().unwrap(), Held(&self.is_held)))
    }
}

impl<T: Default> Default for Mutex<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl Drop for Held<'_> {
    fn drop(&mut self) {
        // SeqCst: as in `lock`.
        self.0.store(0, SeqCst);
    }
}

impl<T> Deref for MutexGuard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for MutexGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}
