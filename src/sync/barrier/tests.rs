//! The barrier on real threads.

use super::{Barrier, Poisoned};
use crate::testing::contract::keeps_lock_step;
use crate::testing::{on_threads, try_on_threads};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::Duration;

#[test]
fn it_keeps_lock_step_across_a_wrap() {
    for threads in [1, 2, 3, 4, 8, 33] {
        let handles = std::iter::repeat_n(Arc::new(Barrier::about_to_wrap(threads, 97)), threads);
        keeps_lock_step(
            handles
                .map(|barrier| move || barrier.wait().is_leader())
                .collect(),
        );
    }
}

#[test]
fn a_barrier_for_nobody_or_for_one_never_blocks() {
    let led = on_threads([0, 1], |_, n| {
        let barrier = Barrier::new(n);
        (0..3).all(|_| barrier.wait().is_leader())
    });
    assert_eq!(led, [true, true]);
}

#[test]
fn more_callers_than_n_form_rounds_of_n() {
    const N: u64 = 3;
    const WAITS: u64 = N * 2000;
    let barrier = Barrier::about_to_wrap(N as usize, 1000);
    // A wait is claimed before it is made, and the claims add up to whole rounds.
    let (claimed, released) = (AtomicU64::new(0), AtomicU64::new(0));
    let leads = on_threads(0..8, move |_, _| {
        let (mut leads, mut early) = (0, false);
        while claimed.fetch_add(1, Relaxed) < WAITS {
            leads += u64::from(barrier.wait().is_leader());
            // AcqRel: the claims that an earlier leaver had seen must be seen here too.
            let left = released.fetch_add(1, std::sync::atomic::Ordering::AcqRel) + 1;
            early |= left > claimed.load(Relaxed) / N * N;
        }
        assert!(!early, "more left than there were in whole rounds");
        leads
    });
    assert_eq!(leads.iter().sum::<u64>(), WAITS / N);
}

#[test]
fn poison_fails_waits_in_progress_and_later_ones() {
    let barrier = Barrier::new(usize::MAX);
    let errors = on_threads(0..4, move |thread, _| {
        if thread == 0 {
            thread::sleep(Duration::from_millis(20));
            barrier.poison();
        }
        barrier.wait_checked().err()
    });
    assert_eq!(errors, [Some(Poisoned); 4]);
}

#[test]
fn wait_panics_after_poison() {
    let barrier = Barrier::new(1);
    barrier.poison();
    let payload = try_on_threads([barrier], |_, barrier| barrier.wait())
        .remove(0)
        .unwrap_err();
    assert_eq!(
        payload.downcast_ref::<String>().unwrap(),
        "the barrier is poisoned"
    );
}

#[test]
fn the_barrier_has_the_auto_traits_of_std_s() {
    fn debug<T>(value: T) -> String
    where
        T: Send
            + Sync
            + Unpin
            + std::panic::UnwindSafe
            + std::panic::RefUnwindSafe
            + std::fmt::Debug,
    {
        format!("{value:?}")
    }
    assert_eq!(debug(Barrier::new(2)), "Barrier { threads: 2, .. }");
}
