//! The contract, on real threads, for every backend alike.

use super::mailbox::Mailboxes;
use super::ring::Ring;
use super::{Backend, Barrier, Exchange, FutexBarrier, Handle, Poisoned, Shared};
use crate::sys::pthread::PthreadBarrier;
use crate::testing::{on_threads, try_on_threads};
use std::cell::UnsafeCell;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::Duration;

const ROUNDS: u64 = 300;

/// Memory that only the backend orders, so that ThreadSanitizer can judge the backend.
#[derive(Default)]
struct Plain([UnsafeCell<u64>; 16]);

#[allow(unsafe_code, reason = "an atomic would hide a race from the sanitizer")]
mod plain {
    // SAFETY: each slot is written by one thread, and read only across the waits under test.
    unsafe impl Sync for super::Plain {}

    impl super::Plain {
        pub(super) fn write(&self, round: u64) {
            // SAFETY: the slot's last readers were many rounds ago.
            unsafe { *self.0[round as usize % 16].get() = round }
        }

        pub(super) fn holds(&self, round: u64) -> bool {
            // SAFETY: a wait lies between this and the slot's last write, and before its next.
            unsafe { *self.0[round as usize % 16].get() == round }
        }
    }
}

/// Now and then a thread is so late that the others go to sleep.
fn dawdle(thread: usize, round: u64) {
    if (round + 7 * thread as u64).is_multiple_of(97) {
        thread::sleep(Duration::from_micros(300));
    }
}

fn keeps_lock_step<W: FnMut() -> bool + Send + 'static>(waits: Vec<W>) {
    let posts: Vec<Plain> = waits.iter().map(|_| Plain::default()).collect();
    let outcomes = on_threads(waits, move |thread, mut wait| {
        let round = |round| {
            dawdle(thread, round);
            posts[thread].write(round);
            (wait(), posts.iter().all(|post| post.holds(round)))
        };
        (1..=ROUNDS).map(round).collect::<Vec<_>>()
    });
    for round in 0..ROUNDS as usize {
        assert!(
            outcomes.iter().all(|own| own[round].1),
            "a write was unseen in round {round}"
        );
        assert_eq!(
            outcomes.iter().filter(|own| own[round].0).count(),
            1,
            "leaders of round {round}"
        );
    }
}

fn barrier_contract<B: Backend>() {
    for threads in [1, 2, 3, 8, 33] {
        keeps_lock_step(
            B::team(threads)
                .into_iter()
                .map(|mut handle| move || handle.wait())
                .collect(),
        );
    }
    exchange_contract::<Mailboxes<B>>();
}

/// More rounds than the ring's count can hold, so this covers its wrap too.
fn exchange_contract<E: Exchange>() {
    for seats in [2, 4, 7] {
        let posts: Vec<Plain> = (0..seats).map(|_| Plain::default()).collect();
        let sound = on_threads(E::circle(seats), move |seat, mut exchange| {
            let byte = |seat: usize, round: u64| (31 * seat as u64 + round) as u8;
            let round = |&round: &u64| {
                dawdle(seat, round);
                posts[seat].write(round);
                let received = exchange.pass(byte(seat, round));
                let certain = round.saturating_sub(exchange.lag());
                received == byte((seat + seats - 1) % seats, round)
                    && posts.iter().all(|post| post.holds(certain))
            };
            (1..=ROUNDS).filter(round).count() as u64
        });
        assert_eq!(sound, vec![ROUNDS; seats]);
    }
}

#[test]
fn std_keeps_the_contract() {
    barrier_contract::<Handle<std::sync::Barrier>>();
}

#[test]
fn pthread_keeps_the_contract() {
    barrier_contract::<Handle<PthreadBarrier>>();
}

#[test]
fn futex_keeps_the_contract() {
    barrier_contract::<Handle<FutexBarrier>>();
}

#[test]
fn adaptive_keeps_the_contract() {
    barrier_contract::<Handle<Barrier>>();
}

#[test]
fn ring_keeps_the_contract() {
    exchange_contract::<Ring>();
}

#[test]
fn counters_wrap_unnoticed() {
    fn shared<B: Shared>(barrier: B, threads: usize) -> Vec<impl FnMut() -> bool + Send> {
        std::iter::repeat_n(Arc::new(barrier), threads)
            .map(|barrier| move || barrier.wait())
            .collect()
    }
    for threads in [1, 3, 4] {
        keeps_lock_step(shared(Barrier::about_to_wrap(threads, 97), threads));
        keeps_lock_step(shared(
            FutexBarrier::at_round(threads, u32::MAX - 96),
            threads,
        ));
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
