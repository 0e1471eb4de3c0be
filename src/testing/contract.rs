//! What every barrier must do, checked on real threads.

use super::on_threads;
use std::cell::UnsafeCell;
use std::thread;
use std::time::Duration;

pub(crate) const ROUNDS: u64 = 300;

/// Memory that only the backend orders, so that ThreadSanitizer can judge the backend.
#[derive(Default)]
pub(crate) struct Plain([UnsafeCell<u64>; 16]);

#[allow(unsafe_code, reason = "an atomic would hide a race from the sanitizer")]
mod plain {
    // SAFETY: each slot is written by one thread, and read only across the waits under test.
    unsafe impl Sync for super::Plain {}

    impl super::Plain {
        pub(crate) fn write(&self, round: u64) {
            // SAFETY: the slot's last readers were many rounds ago.
            unsafe { *self.0[round as usize % 16].get() = round }
        }

        pub(crate) fn holds(&self, round: u64) -> bool {
            // SAFETY: a wait lies between this and the slot's last write, and before its next.
            unsafe { *self.0[round as usize % 16].get() == round }
        }
    }
}

/// Now and then a thread is so late that the others go to sleep.
pub(crate) fn dawdle(thread: usize, round: u64) {
    if (round + 7 * thread as u64).is_multiple_of(97) {
        thread::sleep(Duration::from_micros(300));
    }
}

pub(crate) fn keeps_lock_step<W: FnMut() -> bool + Send + 'static>(waits: Vec<W>) {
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
