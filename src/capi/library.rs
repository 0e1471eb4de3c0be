//! The functions of `include/croupier.h`, which has their contracts.

use super::caller::{keeping_errno, set_errno, survey_machine};
use super::lease::Owner;
use super::sanitizer::{acquire, release, unseen};
use crate::sync::{Barrier, BarrierWaitResult, Poisoned};
use std::ffi::{c_int, c_uint};
use std::time::Duration;

const POISONED: c_int = -1;
const TIMED_OUT: c_int = -2;

/// # Safety
///
/// `owner` must be from `croupier_barrier_new`, and not be freed before `work` has arrived or poisoned.
#[inline]
unsafe fn with<T>(owner: *const Owner<Barrier>, work: impl FnOnce(&Barrier) -> T) -> T {
    // SAFETY: by the contract. The borrow ends here, since the owner may be freed during `work`.
    let lease = unsafe { &*owner }.lease();
    keeping_errno(|| unseen(move || work(&lease)))
}

#[inline]
fn waited(
    barrier: &Barrier,
    wait: impl FnOnce(&Barrier) -> Result<BarrierWaitResult, Poisoned>,
) -> c_int {
    release(barrier);
    let result = wait(barrier);
    acquire(barrier);
    match result {
        Ok(result) => result.is_leader().into(),
        Err(poisoned) if poisoned.is_timeout() => TIMED_OUT,
        Err(_) => POISONED,
    }
}

#[unsafe(no_mangle)]
extern "C" fn croupier_barrier_new(threads: c_uint) -> Option<Box<Owner<Barrier>>> {
    if threads == 0 {
        set_errno(libc::EINVAL);
        return None;
    }
    let threads = threads as usize;
    unseen(|| {
        survey_machine();
        Some(Box::new(Owner::new(Barrier::new(threads), threads)))
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn croupier_barrier_wait(owner: *const Owner<Barrier>) -> c_int {
    // SAFETY: the header asks it of the caller.
    unsafe { with(owner, |barrier| waited(barrier, Barrier::wait_checked)) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn croupier_barrier_wait_timeout(owner: *const Owner<Barrier>, ns: u64) -> c_int {
    let wait = |barrier: &Barrier| barrier.wait_timeout(Duration::from_nanos(ns));
    // SAFETY: the header asks it of the caller.
    unsafe { with(owner, |barrier| waited(barrier, wait)) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn croupier_barrier_poison(owner: *const Owner<Barrier>) {
    let poison = |barrier: &Barrier| {
        release(barrier);
        barrier.poison();
    };
    // SAFETY: the header asks it of the caller.
    unsafe { with(owner, poison) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn croupier_barrier_is_poisoned(owner: *const Owner<Barrier>) -> c_int {
    let look = |barrier: &Barrier| barrier.is_poisoned().then(|| acquire(barrier));
    // SAFETY: the header asks it of the caller.
    unsafe { with(owner, look) }.is_some().into()
}

#[unsafe(no_mangle)]
extern "C" fn croupier_barrier_free(owner: Option<Box<Owner<Barrier>>>) {
    keeping_errno(|| unseen(|| drop(owner)));
}
