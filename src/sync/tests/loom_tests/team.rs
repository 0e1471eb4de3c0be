//! The team under loom, as one node and as a tree, on made-up CPUs.

use crate::sync::shim::machine;
use crate::testing::model::{explore, explore_with};
use crate::testing::pretend_cpu;
use crate::{Member, Team};
use loom::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::time::Duration;

/// Members, and how many share a leaf. Two are enough for a tree, and leave loom time for preemptions.
type Shape = (usize, Option<usize>);

const PAIR: Shape = (2, None);
/// Each climbs from a leaf of its own.
const SPLIT: Shape = (2, Some(1));
/// One waits at the leaf, while the other goes up to the root.
const DEEP: Shape = (2, Some(2));
const FLAT: Shape = (3, None);
const TREE: Shape = (3, Some(2));

/// Its start and its end are explored only by the model that is about them, to spare the others.
fn with_team((size, per_leaf): Shape, model: impl FnOnce(&mut Team)) {
    loom::stop_exploring();
    let mut team = Team::made_up(size, per_leaf, machine());
    loom::explore();
    model(&mut team);
    loom::skip_branch();
}

/// Loom checks that its accesses are ordered.
struct Plain(Cell<u8>);

#[allow(
    unsafe_code,
    reason = "the race that this allows is what loom looks for"
)]
// SAFETY: a model's threads take turns on one real thread.
unsafe impl Sync for Plain {}

fn cells(count: usize) -> Vec<Plain> {
    (0..count).map(|_| Plain(Cell::new(0))).collect()
}

fn each_pair(model: fn(&mut Team)) {
    for (shape, preemptions) in [(PAIR, 2), (SPLIT, 2), (DEEP, 2)] {
        explore_with(0, preemptions, move || with_team(shape, model));
    }
}

#[test]
fn a_team_starts_and_is_dropped() {
    for ((size, per_leaf), preemptions) in [(PAIR, 3), (TREE, 1)] {
        explore_with(0, preemptions, move || {
            drop(Team::made_up(size, per_leaf, machine()))
        });
    }
}

#[test]
fn a_fork_and_a_join_order_all_writes() {
    let runs = |team: &mut Team, runs: u8| {
        let cells = cells(team.size());
        for value in (0..runs).map(|run| 2 * run + 1) {
            cells.iter().for_each(|cell| cell.0.set(value));
            let seen = team.run(|member| cells[member.index()].0.replace(value + 1));
            assert_eq!(seen, vec![value; cells.len()]);
            assert!(cells.iter().all(|cell| cell.0.get() == value + 1));
        }
    };
    explore(1, move || with_team(PAIR, |team| runs(team, 2)));
    for shape in [SPLIT, DEEP] {
        explore_with(0, 1, move || with_team(shape, |team| runs(team, 2)));
    }
}

/// The workers share a CPU, so that one sleeps there and the other takes the duty of waking it.
#[test]
fn idle_workers_on_one_core_are_all_woken() {
    explore_with(0, 1, || {
        loom::stop_exploring();
        let mut team = Team::made_up(3, None, machine());
        team.run(|member| pretend_cpu(member.index().min(1)));
        loom::explore();
        assert_eq!(team.run(|member| member.index()), [0, 1, 2]);
        loom::skip_branch();
    });
}

#[test]
fn a_wait_orders_all_writes_and_goes_on_without_whoever_has_left() {
    each_pair(|team| {
        let cells = cells(team.size());
        team.run(|member| {
            cells[member.index()].0.set(1);
            member.wait();
            assert!(cells.iter().all(|cell| cell.0.get() == 1));
        });
    });
    each_pair(|team| {
        let cells = cells(1);
        team.run(|member| match member.index() {
            0 => cells[0].0.set(1),
            _ => assert_eq!((member.wait(), cells[0].0.get()).1, 1),
        });
    });
}

#[test]
fn a_reduction_is_folded_by_the_last_to_arrive_or_after_a_leaver() {
    let model = |team: &mut Team| {
        let sums = team.run(|member| {
            (member.index() > 0).then(|| member.reduce(member.index(), |a, b| 10 * a + b))
        });
        assert_eq!(sums, [None, Some(12), Some(12)]);
    };
    explore_with(0, 1, move || with_team(FLAT, model));
    each_pair(|team| {
        let sums = team.run(|member| (member.index() > 0).then(|| member.reduce(7, |a, b| a + b)));
        assert_eq!(sums, [None, Some(7)]);
    });
}

/// The panic may release the other before the result has come down to it.
#[test]
fn a_reduction_reaches_all_even_if_one_panics_straight_after_it() {
    each_pair(|team| {
        let sums = cells(2);
        let work = |member: &Member| {
            let sum = member.reduce(member.index() as u8 + 1, |a, b| 10 * a + b);
            sums[member.index()].0.set(sum);
            if member.index() == 1 {
                panic::resume_unwind(Box::new(()));
            }
        };
        assert!(panic::catch_unwind(AssertUnwindSafe(|| team.run(work))).is_err());
        assert!(sums.iter().all(|sum| sum.0.get() == 12));
    });
}

#[test]
fn a_loop_does_each_item_once_and_orders_all_writes() {
    let loops = |team: &mut Team, loops: u8| {
        let mut cells = cells(2);
        for value in (0..loops).map(|it| 2 * it + 1) {
            cells.iter().for_each(|cell| cell.0.set(value));
            // The second loop is shorter, so that the task changes.
            let add = |_, cell: &mut Plain| cell.0.set(cell.0.get() + 1);
            team.for_each(&mut cells[..1 + usize::from(value < 3)], add);
            assert_eq!(cells[0].0.get(), value + 1);
        }
    };
    explore(3, move || with_team(PAIR, |team| loops(team, 1)));
    explore_with(0, 2, move || with_team(PAIR, |team| loops(team, 2)));
    explore_with(0, 1, move || with_team(FLAT, |team| loops(team, 1)));
}

/// Each item waits for the other, so loom finds a deadlock if a worker sleeps through the loop.
#[test]
fn a_loop_wakes_the_workers_and_a_run_can_follow_it() {
    each_pair(|team| {
        let (arrived, changed) = (loom::sync::Mutex::new(0), loom::sync::Condvar::new());
        team.map(0..2, |_| {
            let mut arrived = arrived.lock().unwrap();
            *arrived += 1;
            changed.notify_all();
            while *arrived < 2 {
                arrived = changed.wait(arrived).unwrap();
            }
        });
        assert_eq!(team.run(|member| member.index()), [0, 1]);
    });
}

#[test]
fn a_panic_in_a_loop_drops_each_finished_result_once() {
    for culprit in [0, 2] {
        let model = move |team: &mut Team| {
            let alive = [(); 8].map({
                let one = Arc::new(());
                move |()| Arc::clone(&one)
            });
            let work = |index| match index == culprit {
                true => panic::resume_unwind(Box::new(())),
                false => Arc::clone(&alive[0]),
            };
            assert!(panic::catch_unwind(AssertUnwindSafe(|| team.map(0..4, work))).is_err());
            assert_eq!(Arc::strong_count(&alive[0]), alive.len());
        };
        explore_with(0, 2, move || with_team(PAIR, model));
    }
}

#[test]
fn a_panic_releases_the_rest_and_the_team_runs_again() {
    each_pair(|team| {
        let failed = panic::catch_unwind(AssertUnwindSafe(|| {
            team.run(|member| match member.index() {
                1 => panic::resume_unwind(Box::new(7_u8)),
                _ => member.wait(),
            })
        }));
        assert_eq!(failed.unwrap_err().downcast_ref(), Some(&7_u8));
        loom::skip_branch();
        assert!(
            team.run(|member| member.wait_checked())
                .iter()
                .all(Result::is_ok)
        );
    });
}

#[test]
fn a_timeout_that_races_the_last_arrival_gives_all_the_same_answer() {
    let model = |team: &mut Team| {
        team.set_timeout(Some(Duration::from_secs(1)));
        let answers = cells(2);
        let work = |member: &Member| {
            let answer = member.wait_checked();
            answers[member.index()].0.set(answer.is_ok().into());
        };
        // Only after a round that has ended can the join be overdue.
        let is_overdue = panic::catch_unwind(AssertUnwindSafe(|| team.run(work))).is_err();
        let [first, second] = [0, 1].map(|it| answers[it].0.get());
        assert!(first == second && (first == 1 || !is_overdue));
    };
    for shape in [PAIR, SPLIT, DEEP] {
        explore_with(0, 1, move || with_team(shape, model));
    }
}
