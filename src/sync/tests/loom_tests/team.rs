//! The team under loom, as one node and as a tree, on made-up CPUs.

use crate::Team;
use crate::sync::shim::machine;
use crate::testing::model::{explore, explore_with};
use crate::testing::pretend_cpu;
use loom::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::time::Duration;

/// Members, and how many share a node.
type Shape = (usize, usize);

const PAIR: Shape = (2, 2);
const FLAT: Shape = (3, 3);
const TREE: Shape = (3, 2);

/// Its start and its end are explored only by the model that is about them, to spare the others.
fn with_team((size, fan_in): Shape, model: impl FnOnce(&mut Team)) {
    loom::stop_exploring();
    let mut team = Team::made_up(size, machine(), fan_in);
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

/// With three members a preemption takes minutes, so those only try each order of blocking.
fn each_shape(model: fn(&mut Team)) {
    for (shape, preemptions) in [(PAIR, 2), (FLAT, 0), (TREE, 0)] {
        explore_with(0, preemptions, move || with_team(shape, model));
    }
}

#[test]
fn a_team_starts_and_is_dropped() {
    for ((size, fan_in), preemptions) in [(PAIR, 3), (TREE, 1)] {
        explore_with(0, preemptions, move || {
            drop(Team::made_up(size, machine(), fan_in))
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
    explore_with(0, 0, move || with_team(TREE, |team| runs(team, 2)));
}

/// The workers share a CPU, so that one sleeps there and the other takes the duty of waking it.
#[test]
fn idle_workers_on_one_core_are_all_woken() {
    let model = |team: &mut Team| {
        team.run(|member| pretend_cpu(member.index().min(1)));
        assert_eq!(team.run(|member| member.index()), [0, 1, 2]);
    };
    explore_with(0, 0, move || with_team(FLAT, model));
}

#[test]
fn a_wait_goes_on_without_whoever_has_left() {
    each_shape(|team| {
        let cells = cells(team.size());
        team.run(|member| {
            cells[member.index()].0.set(1);
            if member.index() != 2 {
                member.wait();
                assert!(cells.iter().all(|cell| cell.0.get() == 1));
            }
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
}

#[test]
fn a_panic_releases_the_rest_and_the_team_runs_again() {
    each_shape(|team| {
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
    each_shape(|team| {
        team.set_timeout(Some(Duration::from_secs(1)));
        let answers = team.run(|member| member.wait_checked());
        assert!(
            answers.iter().all(|answer| *answer == answers[0]),
            "{answers:?}"
        );
    });
}
