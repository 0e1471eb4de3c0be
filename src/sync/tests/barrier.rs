//! The barrier on real threads.

use crate::Barrier;
use crate::sync::MadeUp;
use crate::testing::contract::keeps_lock_step;
use crate::testing::{on_threads, pretend_cpu};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{AcqRel, Relaxed};
use std::thread;
use std::time::Duration;

/// A barrier for this machine, and one for each way of waiting that only other machines reach.
pub(super) fn every_kind(n: usize) -> Vec<Barrier> {
    let made_up = [
        MadeUp::cores(2),
        MadeUp::cores(2).relaying(),
        MadeUp::cores(2).tree(2),
        MadeUp::cores(300).tree(4).with_posts(),
    ];
    let made_up = made_up.into_iter().map(|machine| machine.barrier(n));
    made_up.chain([Barrier::new(n)]).collect()
}

fn lock_step(threads: usize, wait: fn(&Barrier, usize) -> bool) {
    for barrier in every_kind(threads) {
        let handles = std::iter::repeat_n(Arc::new(barrier), threads).enumerate();
        let wait = |(thread, barrier): (_, Arc<_>)| move || wait(&barrier, thread);
        keeps_lock_step(handles.map(wait).collect());
    }
}

#[test]
fn it_keeps_lock_step() {
    for threads in [1, 2, 3, 4, 8, 33] {
        lock_step(threads, |barrier, _| barrier.wait().is_leader());
    }
}

#[test]
fn it_keeps_lock_step_on_shared_sparse_and_uncounted_cpus() {
    for threads in [5, 18] {
        lock_step(threads, |barrier, thread| {
            pretend_cpu([0, 17, 256, 299, 70_000][thread % 5]);
            barrier.wait().is_leader()
        });
    }
}

#[test]
fn whole_split_and_timed_waits_mix() {
    lock_step(7, |barrier, thread| {
        let result = match thread % 4 {
            0 => barrier.wait(),
            1 => barrier.wait_timeout(Duration::MAX).unwrap(),
            2 => barrier.wait_timeout(Duration::from_hours(1)).unwrap(),
            _ => {
                let arrival = barrier.arrive();
                thread::yield_now();
                arrival.wait()
            }
        };
        result.is_leader()
    });
}

/// Each thread starts only once the one before it is asleep, so the relay is sure to be taken.
#[test]
fn a_wake_is_relayed_through_the_last_sleeper_on_a_core() {
    let barrier = MadeUp::cores(2).relaying().barrier(3);
    let led = on_threads([0, 0, 1], move |thread, cpu| {
        pretend_cpu(cpu);
        let asleep_before = [[false, false], [true, false], [true, true]][thread];
        while barrier.core_and_shared_sleepers() != asleep_before {
            thread::yield_now();
        }
        barrier.wait().is_leader()
    });
    assert_eq!(led, [false, false, true]);
}

#[test]
fn arriving_never_blocks_and_a_dropped_arrival_still_counts() {
    on_threads(every_kind(9), |_, barrier| {
        let early: Vec<_> = (0..9 * 20).map(|_| barrier.arrive()).collect();
        let led = early.into_iter().map(|arrival| arrival.wait().is_leader());
        let led: Vec<_> = led.collect();
        let leaders = |round: &[bool]| round.iter().filter(|&&leads| leads).count();
        assert!(led.chunks(9).all(|round| leaders(round) == 1));
        (0..8).for_each(|_| drop(barrier.arrive()));
        assert!(barrier.wait_timeout(Duration::ZERO).is_ok());
    });
}

#[test]
fn a_round_ends_for_the_others_while_an_arrival_is_away() {
    for barrier in every_kind(3) {
        let left = AtomicU64::new(0);
        on_threads(0..3, move |thread, _| {
            pretend_cpu(0);
            for round in 1..=50 {
                let arrival = barrier.arrive();
                // Relaxed: only the count matters.
                while thread == 0 && left.load(Relaxed) < 2 * round {
                    thread::yield_now();
                }
                arrival.wait();
                left.fetch_add(u64::from(thread != 0), Relaxed);
            }
        });
    }
}

#[test]
fn debug_shows_how_many_have_arrived() {
    for barrier in every_kind(5) {
        (0..13).for_each(|_| drop(barrier.arrive()));
        let shown = |poisoned| {
            format!("Barrier {{ threads: 5, arrived: 3, round: 2, poisoned: {poisoned}, .. }}")
        };
        assert_eq!(format!("{barrier:?}"), shown(false));
        barrier.poison();
        drop(barrier.arrive());
        assert_eq!(format!("{barrier:?}"), shown(true));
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
    const N: u64 = 5;
    const WAITS: u64 = N * 1000;
    for barrier in every_kind(N as usize) {
        // A wait is claimed before it is made, and the claims add up to whole rounds.
        let (claimed, released) = (AtomicU64::new(0), AtomicU64::new(0));
        let leads = on_threads(0..12, move |_, _| {
            let (mut leads, mut early) = (0, false);
            while claimed.fetch_add(1, Relaxed) < WAITS {
                leads += u64::from(barrier.wait().is_leader());
                // AcqRel: the claims that an earlier leaver had seen must be seen here too.
                let left = released.fetch_add(1, AcqRel) + 1;
                early |= left > claimed.load(Relaxed) / N * N;
            }
            assert!(!early, "more left than there were in whole rounds");
            leads
        });
        assert_eq!(leads.iter().sum::<u64>(), WAITS / N);
    }
}
