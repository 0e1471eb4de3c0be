//! The team on real threads, as one node and as the trees of larger machines.

use crate::sync::shim::Machine;
use crate::testing::contract::{Plain, ROUNDS, dawdle};
use crate::testing::on_threads;
use crate::{Member, Team};
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Barrier, Mutex};
use std::thread;
use std::time::Duration;

/// Runs `test` under a watchdog, on each shape of each size.
pub(super) fn teams(sizes: &'static [usize], test: fn(&mut Team)) {
    let machine = Machine {
        cpus: 64,
        cores: 64,
        is_rationed: false,
    };
    on_threads([()], move |_, ()| {
        for &size in sizes {
            test(&mut Team::new(size));
            test(&mut Team::made_up(size, Some(2), machine));
            test(&mut Team::made_up(size, Some(4), machine));
        }
    });
}

fn panic_of<R: Send>(team: &mut Team, work: impl Fn(&Member) -> R + Sync) -> String {
    let failed = panic::catch_unwind(AssertUnwindSafe(|| drop(team.run(work))));
    let payload = failed.unwrap_err();
    let text = payload.downcast_ref::<&str>().map(|&text| text.to_owned());
    text.unwrap_or_else(|| *payload.downcast().unwrap())
}

/// Prints nothing, unlike `panic!`.
pub(super) fn fail(message: &'static str) -> ! {
    panic::resume_unwind(Box::new(message))
}

pub(super) fn assert_works(team: &mut Team) {
    let size = team.size();
    assert_eq!(
        team.run(|member| member.reduce(1, |a, b| a + b)),
        vec![size; size]
    );
}

#[test]
fn each_index_runs_once_on_its_own_thread_and_its_writes_are_seen() {
    teams(&[1, 2, 3, 9], |team| {
        let threads = team.run(|_| thread::current().id());
        assert_eq!(threads[0], thread::current().id());
        let posts = Vec::from_iter((0..team.size()).map(|_| Plain::default()));
        for round in 1..=ROUNDS {
            dawdle(11, round);
            let ran = team.run(|member| {
                dawdle(member.index(), round);
                posts[member.index()].write(round);
                thread::current().id()
            });
            assert!(ran == threads && posts.iter().all(|post| post.holds(round)));
        }
    });
}

#[test]
fn members_keep_lock_step_and_go_on_without_those_who_leave() {
    teams(&[1, 2, 5, 9], |team| {
        for order in 0..team.size() {
            let size = team.size();
            let stay = |index: usize| 7 * ((index + order) % size) as u64;
            let posts = Vec::from_iter((0..size).map(|_| Plain::default()));
            team.run(|member| {
                for round in 1..=stay(member.index()) {
                    dawdle(member.index(), round);
                    posts[member.index()].write(round);
                    member.wait();
                    let mut present = (0..size).filter(|&index| stay(index) >= round);
                    assert!(present.all(|index| posts[index].holds(round)));
                }
            });
        }
    });
}

#[test]
fn a_reduction_folds_those_present_from_the_lowest_index() {
    teams(&[1, 2, 5, 9], |team| {
        let size = team.size();
        let stay = |index: usize| 3 + 5 * index % 7;
        let fold = |left: String, right: String| format!("({left} {right})");
        team.run(|member| {
            for round in 0..stay(member.index()) {
                dawdle(member.index(), 13 * round as u64);
                let present = || (0..size).filter(|&index| stay(index) > round);
                let spelt = present().map(|index| index.to_string()).reduce(fold);
                assert_eq!(Some(member.reduce(member.index().to_string(), fold)), spelt);
                let term = |index: usize| 10_f64.powi(16 - 3 * index as i32) / 3.0;
                let sum = member.reduce(term(member.index()), |a, b| a + b);
                assert_eq!(sum, present().map(term).sum::<f64>());
            }
        });
    });
}

#[test]
fn a_member_that_only_waits_adds_nothing() {
    teams(&[4], |team| {
        let sums = team.run(|member| match member.index() {
            2 => (member.wait(), 0).1,
            index => member.reduce(index, |a, b| a + b),
        });
        assert_eq!(sums, [4, 4, 0, 4]);
    });
}

#[test]
fn each_member_gets_its_own_item_and_a_surplus_is_refused_before_any_work() {
    teams(&[4], |team| {
        let mut grid = [0; 5];
        let lengths = team.run_with(grid.chunks_mut(2), |member, cells| {
            cells.fill(member.reduce(cells.len(), |a, b| a + b) + member.index());
            cells.len()
        });
        assert_eq!((grid, &lengths[..]), ([5, 5, 6, 6, 7], &[2, 2, 1][..]));
        let surplus = AssertUnwindSafe(|| team.run_with(&mut grid, |_, cell| *cell = 0));
        assert!(panic::catch_unwind(surplus).is_err() && !grid.contains(&0));
    });
}

#[test]
fn a_panic_reaches_the_caller_once_all_have_left_and_no_result_leaks() {
    teams(&[1, 2, 5, 9], |team| {
        for (culprit, calm_rounds) in (0..team.size()).flat_map(|it| [(it, 0), (it, 3)]) {
            let (alive, passed) = (Arc::new(()), AtomicUsize::new(0));
            let leaver = (culprit + 1) % (team.size() + 1);
            let message = panic_of(team, |member| {
                for round in (0..).take_while(|_| member.index() != leaver) {
                    if (member.index(), round) == (culprit, calm_rounds) {
                        fail("out of cards");
                    }
                    member.reduce(Arc::clone(&alive), |first, _| first);
                    passed.fetch_add(1, Relaxed);
                }
                Arc::clone(&alive)
            });
            let waiters = team.size() - usize::from(leaver < team.size());
            assert_eq!(passed.into_inner(), waiters * calm_rounds);
            assert_eq!((&*message, Arc::strong_count(&alive)), ("out of cards", 1));
            assert_works(team);
        }
    });
}

#[test]
fn destructors_that_panic_do_not_hide_the_first_panic() {
    #[derive(Clone)]
    struct Bomb;
    impl Drop for Bomb {
        fn drop(&mut self) {
            fail("bomb");
        }
    }
    teams(&[5], |team| {
        let message = panic_of(team, |member| match member.index() {
            0 | 1 => Bomb,
            2 => fail("out of cards"),
            _ => member.reduce(Bomb, |first, _| first),
        });
        assert_eq!(message, "out of cards");
        assert_works(team);
    });
}

struct AtExit<F: FnMut()>(F);

impl<F: FnMut()> Drop for AtExit<F> {
    fn drop(&mut self) {
        self.0()
    }
}

#[test]
fn a_wait_in_a_destructor_returns_if_the_run_has_failed() {
    teams(&[2, 5], |team| {
        let message = panic_of(team, |member| {
            if member.index() == 1 {
                fail("first");
            }
            let _meet = AtExit(|| {
                member.wait();
                assert_eq!(
                    (member.wait_checked(), member.reduce(7, |a, b| a + b)),
                    (Ok(()), 7)
                );
            });
            member.wait();
        });
        assert_eq!(message, "first");
        assert_works(team);
    });
}

#[test]
fn a_run_that_starts_in_a_destructor_still_unwinds_at_a_failed_wait() {
    teams(&[2], |team| {
        let passed = AtomicUsize::new(0);
        let work = |member: &Member| {
            if member.index() == 1 {
                fail("inner");
            }
            member.wait();
            passed.fetch_add(1, Relaxed);
        };
        let outer = AssertUnwindSafe(|| {
            let _run = AtExit(|| assert_eq!(panic_of(team, work), "inner"));
            fail("outer")
        });
        assert!(panic::catch_unwind(outer).is_err() && passed.into_inner() == 0);
    });
}

#[test]
fn a_faulty_reduction_fails_the_run_and_hangs_nobody() {
    teams(&[3, 6], |team| {
        for leaver in [0, 9] {
            let message = panic_of(team, |member| {
                (member.index() != leaver).then(|| member.reduce(1, |_, _| fail("no sum")))
            });
            assert_eq!(message, "no sum");
        }
        let caught = panic_of(team, |member| {
            panic::catch_unwind(AssertUnwindSafe(|| member.reduce(1, |_, _| fail("no sum"))))
                .map_err(|payload| payload.is::<&str>() || panic::resume_unwind(payload))
        });
        assert!(caught.contains("caught a panic"), "{caught}");
        let mixed = panic_of(team, |member| match member.index() {
            1 => member.reduce(1_u8, |a, _| a).into(),
            _ => member.reduce(1_u64, |a, _| a),
        });
        assert!(
            mixed.contains("not all members reduce a value of"),
            "{mixed}"
        );
        let nested = panic_of(team, |member| member.reduce((), |(), ()| member.wait()));
        assert!(nested.contains("from within `reduce`"), "{nested}");
        assert_works(team);
    });
}

#[test]
fn a_timeout_names_those_who_are_missing() {
    teams(&[6], |team| {
        team.set_timeout(Some(Duration::from_millis(2)));
        for _ in 0..2 {
            let stuck = Barrier::new(6);
            let answers = team.run(|member| {
                let answer = (member.index() == 0).then(|| member.wait_checked());
                stuck.wait();
                answer.unwrap_or_else(|| member.wait_checked())
            });
            assert!(
                answers
                    .iter()
                    .all(|it| it.as_ref().unwrap_err().missing() == [1, 2, 3, 4, 5])
            );
        }
        // Member 4 is held up until member 1 has unwound. Any other may still be on its way out.
        let (gate, is_closed) = (Mutex::new(()), Barrier::new(2));
        let message = panic_of(team, |member| match member.index() {
            1 => {
                let _closed = gate.lock();
                is_closed.wait();
                member.wait();
            }
            4 => {
                is_closed.wait();
                drop(gate.lock());
            }
            _ => {}
        });
        assert!(
            message.contains('4') && message.ends_with("did not arrive within 2ms"),
            "{message}"
        );
        team.set_timeout(None);
        assert_works(team);
    });
}

#[test]
fn a_member_that_is_late_after_the_last_wait_fails_the_run_and_no_result_leaks() {
    teams(&[3, 6], |team| {
        // The caller may also have left before that wait.
        for (late, leaver) in [(0, 9), (2, 9), (2, 0)] {
            team.set_timeout(Some(Duration::from_millis(2)));
            let alive = Arc::new(());
            let failed = (0..).find_map(|_| {
                // A run in which the wait itself times out shows nothing, and has no late member.
                let work = |member: &Member| {
                    if member.index() != leaver
                        && member.wait_checked().is_ok()
                        && member.index() == late
                    {
                        member.await_being_named();
                    }
                    Arc::clone(&alive)
                };
                panic::catch_unwind(AssertUnwindSafe(|| team.run(work))).err()
            });
            let message: String = *failed.unwrap().downcast().unwrap();
            let named = message.strip_suffix("did not arrive within 2ms");
            assert!(
                named.is_some_and(|it| it.contains(&late.to_string())),
                "{message}"
            );
            assert_eq!(Arc::strong_count(&alive), 1);
        }
        team.set_timeout(None);
        assert_works(team);
    });
}

#[test]
fn a_spare_member_does_not_time_the_others() {
    teams(&[3], |team| {
        team.set_timeout(Some(Duration::from_micros(100)));
        // The caller stays until the spares have left, so that it has nobody to name.
        let spares_have_left = |member: &Member, ()| {
            while member.others_present() {
                thread::sleep(Duration::from_millis(2));
            }
            thread::sleep(Duration::from_millis(2));
        };
        assert_eq!(team.run_with([()], spares_have_left), [()]);
    });
}

#[test]
fn a_builder_names_the_workers_and_sizes_their_stacks() {
    let builder = Team::builder()
        .threads(3)
        .name("solver")
        .stack_size(64 << 20);
    let names = builder.build().unwrap().run(|member| {
        if member.index() > 0 {
            fill_the_stack();
        }
        thread::current().name().map(str::to_owned)
    });
    assert_eq!(
        names[1..],
        ["solver 1", "solver 2"].map(|it| Some(it.to_owned()))
    );
    let cores = crate::sync::shim::machine().cores;
    assert_eq!(Team::builder().build().unwrap().size(), cores);
    assert!(Team::builder().name("a\0b").build().is_err());
}

/// With more than any default.
#[inline(never)]
fn fill_the_stack() {
    std::hint::black_box(&mut [1_u8; 12 << 20]);
}

#[test]
fn teams_nest_and_move_between_threads() {
    teams(&[3], |team| {
        let inner = || Team::new(2).run(|member| member.reduce(1, |a, b| a + b))[1];
        let outer = || team.run(|member| member.reduce(inner(), |a, b| a + b));
        assert_eq!(
            thread::scope(|scope| scope.spawn(outer).join().unwrap()),
            [6; 3]
        );
    });
}

#[test]
fn dropping_a_team_joins_its_threads() {
    thread_local!(static HELD: Mutex<Option<Arc<()>>> = const { Mutex::new(None) });
    on_threads([1, 7], |_, size| {
        let alive = Arc::new(());
        let hold = |_: &Member| HELD.with(|held| *held.lock().unwrap() = Some(Arc::clone(&alive)));
        Team::new(size).run(hold);
        assert_eq!(Arc::strong_count(&alive), 2);
    });
}

#[test]
fn an_impossible_size_is_an_error() {
    for size in [0, usize::MAX] {
        assert!(
            Team::try_new(size)
                .unwrap_err()
                .to_string()
                .contains("1 to")
        );
    }
}
