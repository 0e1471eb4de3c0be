//! The barrier under loom, for two to four threads on made-up CPUs.

use crate::Barrier;
use crate::sync::MadeUp;
use crate::testing::model::{explore, explore_with, lock_step, on_threads};
use crate::testing::pretend_cpu;
use loom::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::time::Duration;

const PLAIN: MadeUp = MadeUp::cores(2);
const RELAYING: MadeUp = PLAIN.relaying();
const TREE: MadeUp = PLAIN.tree(2);

/// Two threads share the first CPU, so that one sleeps there and the other takes the duty.
const CROWDED: &[usize] = &[0, 0, 1];

fn rounds(machine: MadeUp, cpus: &'static [usize], rounds: usize) {
    let barrier = machine.barrier(cpus.len());
    lock_step(cpus.len(), rounds, move |thread| {
        pretend_cpu(cpus[thread]);
        barrier.wait().is_leader()
    });
}

#[test]
fn a_new_barrier_keeps_lock_step() {
    for (preemptions, threads, rounds) in [(3, 2, 2), (2, 3, 1)] {
        explore(preemptions, move || {
            let barrier = Barrier::new(threads);
            lock_step(threads, rounds, move |_| barrier.wait().is_leader());
        });
    }
}

#[test]
fn the_duty_is_done_or_handed_back() {
    explore(3, || rounds(MadeUp::cores(1), &[0, 0], 2));
    explore(2, || rounds(PLAIN, CROWDED, 1));
    explore(1, || rounds(PLAIN, CROWDED, 2));
}

#[test]
fn the_duty_is_done_or_relayed() {
    explore(2, || rounds(RELAYING, CROWDED, 1));
    explore(1, || rounds(RELAYING, CROWDED, 2));
}

/// The first sleeps on CPU 0 and is left there, while the second moves to it for the next round.
#[test]
fn a_waiter_takes_no_duty_for_the_round_before_its_own() {
    explore_with(0, 2, || {
        let (barrier, waits) = (RELAYING.barrier(3), std::cell::Cell::new([0; 3]));
        lock_step(3, 2, move |thread| {
            let mut counts = waits.get();
            pretend_cpu([[0, 0], [1, 0], [1, 1]][thread][counts[thread]]);
            counts[thread] += 1;
            waits.set(counts);
            barrier.wait().is_leader()
        });
    });
}

#[test]
fn a_tree_keeps_lock_step_on_far_apart_cpus() {
    explore(2, || rounds(TREE, &[0, 21, 201], 1));
    explore_with(0, 1, || rounds(TREE, &[16, 16, 5], 2));
    explore_with(0, 1, || rounds(TREE, &[0, 0, 1, 1], 1));
}

/// All share one post. In the second round they take its number from there.
#[test]
fn a_lookout_passes_on_the_end_of_a_round() {
    const POSTS: MadeUp = MadeUp::cores(4).tree(2).with_posts();
    explore_with(0, 2, || rounds(POSTS, &[0, 1], 2));
    explore_with(0, 1, || rounds(POSTS, &[0, 1, 2], 1));
    explore_with(0, 1, || surplus(POSTS, 3, 2, 3));
    explore_with(0, 2, || racing_timeouts(POSTS, &[0, 1], 1));
}

/// Each thread arrives `times` over before it waits, as surplus callers would.
fn surplus(machine: MadeUp, n: usize, threads: usize, times: usize) {
    let (barrier, tally) = (machine.barrier(n), std::cell::Cell::new((0, 0)));
    let led = on_threads(0..threads, move |_, _| {
        let arrive = |_| {
            // Counted outside the model, where it adds no ordering and no branch.
            tally.update(|(arrived, left)| (arrived + 1, left));
            barrier.arrive()
        };
        let arrivals: Vec<_> = (0..times).map(arrive).collect();
        let results = arrivals.into_iter().map(|arrival| {
            let leads = arrival.wait().is_leader();
            tally.update(|(arrived, left)| (arrived, left + 1));
            let (arrived, left) = tally.get();
            assert!(
                left <= arrived / n * n,
                "released before its round was whole"
            );
            usize::from(leads)
        });
        results.sum::<usize>()
    });
    assert_eq!(led.iter().sum::<usize>(), threads * times / n);
}

#[test]
fn surplus_callers_form_whole_rounds() {
    explore(1, || surplus(PLAIN, 2, 4, 1));
    explore_with(0, 3, || surplus(TREE, 3, 2, 3));
    explore_with(0, 1, || surplus(TREE, 3, 3, 2));
}

/// The second thread's arrivals may run a round ahead, and pass the first's on its way up the tree.
#[test]
fn a_surplus_caller_that_is_counted_for_another_carries_its_writes() {
    explore_with(0, 3, || {
        let (barrier, written) = (TREE.barrier(3), Cell::new(false));
        on_threads(0..2, move |thread, _| {
            if thread == 0 {
                written.set(true);
                return drop(barrier.arrive());
            }
            let mut arrivals: Vec<_> = (0..4).map(|_| barrier.arrive()).collect();
            // Only if the other thread took a place in the first round is our third in the second.
            let other_is_in = format!("{:?}", arrivals[2]).starts_with("Arrival { round: 1");
            arrivals.remove(0).wait();
            assert!(!other_is_in || written.get());
        });
    });
}

/// The first thread waits only once the others have left, so they cannot be relying on it.
#[test]
fn a_round_ends_while_an_arrival_is_away() {
    for machine in [PLAIN, RELAYING, TREE] {
        explore(2, move || {
            let shared = std::rc::Rc::new((machine.barrier(3), Cell::new(false)));
            let wait_on = |cpu| {
                let shared = shared.clone();
                loom::thread::spawn(move || {
                    pretend_cpu(cpu);
                    let leads = shared.0.wait().is_leader();
                    assert!(shared.1.get());
                    usize::from(leads)
                })
            };
            let others = [0, 1].map(wait_on);
            pretend_cpu(0);
            shared.1.set(true);
            let arrival = shared.0.arrive();
            let leaders: usize = others.map(|other| other.join().unwrap()).iter().sum();
            assert_eq!(leaders + usize::from(arrival.wait().is_leader()), 1);
        });
    }
}

#[test]
fn poison_gives_a_whole_round_the_same_answer() {
    explore(2, || {
        let (barrier, cause) = (Barrier::new(2), Cell::new(false));
        let mut answers = on_threads(0..3, move |thread, _| {
            if thread == 0 {
                cause.set(true);
                barrier.poison();
            }
            assert!(!barrier.is_poisoned() || cause.get());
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
fn poison_releases_sleepers_and_the_holder_of_their_duty() {
    for machine in [PLAIN, RELAYING, TREE] {
        explore_with(0, 2, move || {
            let barrier = machine.barrier(3);
            let failed = on_threads(CROWDED, move |thread, &cpu| {
                pretend_cpu(cpu);
                if thread == 2 {
                    barrier.poison();
                }
                barrier.wait_checked().is_err()
            });
            assert_eq!(failed, [true; 3]);
        });
    }
}

/// Nobody sleeps here, since loom's mutex cannot be locked during a panic.
#[test]
fn whoever_sees_a_guard_s_poison_sees_what_came_before_the_panic() {
    explore_with(0, 3, || {
        let (barrier, cause) = (Barrier::new(2), Cell::new(false));
        on_threads(0..2, move |thread, _| {
            if thread == 1 {
                drop(barrier.arrive());
                return assert!(!barrier.is_poisoned() || cause.get());
            }
            _ = panic::catch_unwind(AssertUnwindSafe(|| {
                let _guard = barrier.poison_on_panic();
                cause.set(true);
                panic::resume_unwind(Box::new(()));
            }));
            assert!(barrier.wait_checked().is_err());
        });
    });
}

/// The first `timed` threads have a limit, which loom lets run out at any moment.
fn racing_timeouts(machine: MadeUp, cpus: &'static [usize], timed: usize) {
    let barrier = machine.barrier(cpus.len());
    let answers = on_threads(cpus, move |thread, &cpu| {
        pretend_cpu(cpu);
        let limit = [Duration::from_secs(1), Duration::MAX][usize::from(thread >= timed)];
        barrier.wait_timeout(limit).map(drop)
    });
    assert!(
        answers.iter().all(|answer| *answer == answers[0]),
        "{answers:?}"
    );
}

#[test]
fn a_timeout_that_races_the_last_arrival_gives_all_the_same_answer() {
    explore(4, || racing_timeouts(PLAIN, &[0, 1], 1));
    for machine in [PLAIN, RELAYING, TREE] {
        explore_with(0, 2, move || racing_timeouts(machine, CROWDED, 1));
        explore_with(0, 2, move || racing_timeouts(machine, &[0, 1, 0], 2));
    }
}
