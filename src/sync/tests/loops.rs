//! A team's loops on real threads.

use super::team::{assert_works, fail, teams};
use crate::testing::contract::dawdle;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Barrier};

#[test]
fn each_item_comes_up_once_at_any_length_and_between_runs() {
    teams(&[1, 2, 3, 9], |team| {
        for items in (0..70).chain([1000, 100_003]) {
            dawdle(3, items as u64);
            let mut cells = team.map(5..5 + items, |index| 2 * index);
            team.for_each(&mut cells, |index, cell| *cell -= index);
            assert!(cells.into_iter().eq(10..10 + items));
            if items % 3 == 0 {
                assert_works(team);
            }
        }
        let count = AtomicUsize::new(0);
        team.for_each(&mut [(); 500], |_, ()| _ = count.fetch_add(1, Relaxed));
        assert_eq!(count.into_inner(), 500);
        assert_eq!(
            team.map(usize::MAX - 1..usize::MAX, |it| it),
            [usize::MAX - 1]
        );
    });
}

/// Each item blocks until all members have one, so this hangs unless sleepers and spare members all come.
#[test]
fn every_member_comes_to_a_loop_that_lasts() {
    teams(&[2, 9], |team| {
        let meeting = Barrier::new(team.size());
        for round in 0..20 {
            (0..round).for_each(|_| drop(team.map(0..4, |index| index)));
            dawdle(5, round);
            let led = team.map(0..team.size(), |_| meeting.wait().is_leader());
            assert_eq!(led.iter().filter(|&&it| it).count(), 1);
        }
    });
}

#[test]
fn slow_items_at_the_start_of_one_share_go_to_different_members() {
    teams(&[2], |team| {
        let meeting = Barrier::new(2);
        let led = team.map(0..1000, |index| index < 2 && meeting.wait().is_leader());
        assert_ne!(led[0], led[1]);
    });
}

#[test]
fn a_panic_drops_each_finished_result_once_and_the_team_goes_on() {
    struct Counted(Arc<AtomicUsize>);
    impl Drop for Counted {
        fn drop(&mut self) {
            // Not even a destructor's panic may cost another result its drop.
            if self.0.fetch_add(1, Relaxed) == 3 {
                fail("bomb");
            }
        }
    }
    teams(&[1, 2, 5], |team| {
        for culprits in [
            &[0][..],
            &[499],
            &[170, 171, 420],
            &[30, 130, 230, 330, 430],
        ] {
            let (made, dropped) = (AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
            let work = |index: usize| {
                dawdle(index, 7);
                if culprits.contains(&(index - 7)) {
                    fail("out of cards");
                }
                made.fetch_add(1, Relaxed);
                Counted(Arc::clone(&dropped))
            };
            let failed = panic::catch_unwind(AssertUnwindSafe(|| team.map(7..507, work)));
            assert_eq!(failed.err().unwrap().downcast_ref(), Some(&"out of cards"));
            assert_eq!(made.into_inner(), dropped.load(Relaxed));
            assert_eq!(Arc::strong_count(&dropped), 1);
            assert_eq!(team.map(0..3, |index| index), [0, 1, 2]);
        }
    });
}

#[test]
fn a_panic_skips_the_items_that_nobody_has_taken() {
    teams(&[1], |team| {
        let mut cells = [false; 100];
        let work = |index, cell: &mut bool| *cell = index != 40 || fail("out of cards");
        assert!(panic::catch_unwind(AssertUnwindSafe(|| team.for_each(&mut cells, work))).is_err());
        assert_eq!(cells, std::array::from_fn(|index| index < 40));
    });
}
