//! The barrier under loom, for two to four threads.

use super::Barrier;
use crate::testing::model::{explore, lock_step, on_threads};
use loom::cell::Cell;

fn rounds(threads: usize, rounds: usize) {
    let barrier = Barrier::about_to_wrap(threads, 1);
    lock_step(threads, rounds, move || barrier.wait().is_leader());
}

#[test]
fn it_keeps_lock_step_across_a_wrap() {
    explore(3, || rounds(2, 2));
    explore(2, || rounds(3, 1));
    explore(1, || rounds(3, 2));
}

#[test]
fn four_callers_of_a_barrier_for_two_form_two_rounds() {
    explore(1, || {
        let (barrier, tally) = (Barrier::about_to_wrap(2, 1), std::cell::Cell::new((0, 0)));
        let led = on_threads(0..4, move |_, _| {
            // Counted outside the model, where it adds no ordering and no branch.
            tally.update(|(arrived, left)| (arrived + 1, left));
            let leads = barrier.wait().is_leader();
            tally.update(|(arrived, left)| (arrived, left + 1));
            let (arrived, left) = tally.get();
            assert!(
                left <= arrived / 2 * 2,
                "released before its round was whole"
            );
            leads
        });
        assert_eq!(led.iter().filter(|&&leads| leads).count(), 2);
    });
}

#[test]
fn poison_gives_a_whole_round_the_same_answer() {
    explore(3, || {
        let (barrier, cause) = (Barrier::new(2), Cell::new(false));
        let mut answers = on_threads(0..3, move |thread, _| {
            if thread == 0 {
                cause.set(true);
                barrier.poison();
            }
            let answer = barrier.wait_checked().map(|result| result.is_leader()).ok();
            assert!(answer.is_some() || cause.get());
            answer
        });
        answers[1..].sort();
        assert!(
            answers == [None; 3] || answers == [None, Some(false), Some(true)],
            "{answers:?}"
        );
    });
}

#[test]
fn poison_wakes_a_lone_waiter() {
    explore(5, || {
        let barrier = Barrier::new(2);
        let failed = on_threads(0..2, move |thread, _| {
            if thread == 0 {
                barrier.poison();
            }
            barrier.wait_checked().is_err()
        });
        assert_eq!(failed, [true, true]);
    });
}
