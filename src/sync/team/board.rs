//! Where work is posted for other threads to read, with no lock.
#![allow(unsafe_code)]

use crate::sync::shim::UnsafeCell;

pub(super) struct Board<T>(UnsafeCell<Option<T>>);

// SAFETY: readers only copy the value, and both methods leave the ordering of accesses to their callers.
unsafe impl<T: Send> Sync for Board<T> {}

impl<T: Copy + PartialEq> Board<T> {
    pub(super) fn new() -> Self {
        Self(UnsafeCell::new(None))
    }

    /// Idle workers spin on its cache line, so it is written only on a change.
    ///
    /// # Safety
    ///
    /// Every other access must happen before or after this one.
    #[inline]
    pub(super) unsafe fn post(&self, work: T) {
        // SAFETY: the caller has it alone.
        if self.0.with(|board| unsafe { *board }) != Some(work) {
            // SAFETY: the same.
            self.0.with_mut(|board| unsafe { *board = Some(work) });
        }
    }

    /// # Safety
    ///
    /// Every `post` must happen before or after this.
    #[inline]
    pub(super) unsafe fn read(&self) -> T {
        // SAFETY: nothing writes to it meanwhile.
        let work = self.0.with(|board| unsafe { *board });
        work.expect("it has been posted")
    }
}
