//! Poisoning and timeouts, on real threads.

use super::barrier::every_kind;
use crate::Barrier;
use crate::testing::{on_threads, pretend_cpu, try_on_threads};
use std::panic;
use std::thread;
use std::time::{Duration, Instant};

#[test]
fn poison_fails_waits_in_progress_and_later_ones() {
    for barrier in every_kind(usize::MAX) {
        let errors = on_threads(0..4, move |thread, _| {
            if thread == 0 {
                while barrier.core_and_shared_sleepers() == [false; 2] {
                    thread::yield_now();
                }
                assert!(!barrier.is_poisoned());
                barrier.poison();
            }
            barrier.wait_checked().unwrap_err().is_timeout()
        });
        assert_eq!(errors, [false; 4]);
    }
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
fn a_round_that_ended_before_the_poison_stays_good() {
    for barrier in every_kind(5) {
        let arrivals: Vec<_> = (0..9).map(|_| barrier.arrive()).collect();
        barrier.poison();
        let arrivals = arrivals.into_iter().chain([barrier.arrive()]);
        let good: Vec<_> = arrivals.map(|own| own.wait_checked().is_ok()).collect();
        assert_eq!(good, [[true; 5], [false; 5]].concat());
    }
}

#[test]
fn a_guard_poisons_only_for_a_panic_that_began_while_it_lived() {
    struct CleanUp<'a>(&'a Barrier);
    impl Drop for CleanUp<'_> {
        fn drop(&mut self) {
            let _guard = self.0.poison_on_panic();
        }
    }
    let barrier = Barrier::new(2);
    drop(barrier.poison_on_panic());
    fn fail_holding<T: panic::UnwindSafe>(held: T) {
        _ = panic::catch_unwind(|| {
            let _held = held;
            panic!("a planted panic");
        });
    }
    fail_holding(CleanUp(&barrier));
    assert!(!barrier.is_poisoned());
    fail_holding(barrier.poison_on_panic());
    assert!(barrier.is_poisoned());
}

#[test]
fn a_timeout_is_never_early_and_fails_the_untimed_waiters_too() {
    const TIMEOUT: Duration = Duration::from_millis(20);
    for barrier in every_kind(6) {
        let start = Instant::now();
        let errors = on_threads(0..5, move |thread, _| {
            pretend_cpu(thread % 2);
            let result = match thread {
                0 => barrier.wait_timeout(TIMEOUT),
                1 => barrier.wait_timeout(Duration::MAX),
                2 => barrier.wait_timeout(Duration::from_secs(1 << 33)),
                _ => barrier.wait_checked(),
            };
            assert!(start.elapsed() >= TIMEOUT);
            result.unwrap_err().to_string()
        });
        assert_eq!(errors, ["the barrier is poisoned: a wait timed out"; 5]);
    }
}

/// The timeouts shrink from round to round, until one races an arrival and wins.
#[test]
fn all_threads_fail_in_the_same_round_when_timeouts_race_arrivals() {
    for barrier in (0..40).flat_map(|_| every_kind(5)) {
        let failed_in = on_threads(0..5, move |thread, _| {
            pretend_cpu(thread % 2);
            barrier.wait_checked().ok()?;
            let timeout = |round| Duration::from_nanos(4_000_000u64.unbounded_shr(round));
            (0..).find(|&round| barrier.wait_timeout(timeout(round)).is_err())
        });
        assert_eq!(failed_in, [Some(failed_in[0].unwrap()); 5]);
    }
}
