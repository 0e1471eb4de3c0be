//! Destroying a barrier as soon as one's own wait returns, and leaving one early, under loom.

use super::futex::FutexBarrier;
use super::lease::Owner;
use crate::Barrier;
use crate::sync::MadeUp;
use crate::testing::model::{explore, explore_with, lock_step, on_threads};
use crate::testing::pretend_cpu;
use loom::cell::UnsafeCell;

/// Loom fails a model in which a use of either cell is not ordered before its end, or an `Arc` leaks.
struct Watched(Barrier, UnsafeCell<()>);

impl Drop for Watched {
    fn drop(&mut self) {
        self.1.with_mut(|_| ());
    }
}

fn destroy_after_one_round(machine: MadeUp, cpus: &'static [usize], destroyer: usize) {
    let watched = Watched(machine.barrier(cpus.len()), UnsafeCell::new(()));
    let c_memory = UnsafeCell::new(Some(Owner::new(watched, cpus.len())));
    on_threads(cpus, move |thread, &cpu| {
        pretend_cpu(cpu);
        // SAFETY: loom checks that no other thread is writing it.
        let lease = c_memory.with(|owner| unsafe { &*owner }.as_ref().unwrap().lease());
        let Watched(barrier, heap) = &*lease;
        barrier.wait();
        heap.with(|_| ());
        drop(lease);
        if thread == destroyer {
            // SAFETY: loom checks that no other thread is using it.
            c_memory.with_mut(|owner| unsafe { *owner = None });
        }
    });
}

#[test]
fn any_waiter_may_destroy_and_unmap_the_barrier_at_once() {
    const PLAIN: MadeUp = MadeUp::cores(2);
    for destroyer in [0, 1] {
        explore_with(0, 3, move || {
            destroy_after_one_round(PLAIN, &[0, 1], destroyer);
        });
    }
    // Two share a count, and one of them has the duty of waking the other after the round.
    explore_with(0, 1, || destroy_after_one_round(PLAIN, &[0, 0, 1], 2));
    explore_with(0, 1, || {
        destroy_after_one_round(PLAIN.tree(2), &[0, 0, 1], 0)
    });
}

#[test]
fn an_arrival_is_taken_back_only_from_a_round_that_has_not_ended() {
    explore(3, || {
        let barrier = FutexBarrier::new(2);
        let wait = move |_| (barrier.wait_unless(|| true)).unwrap_or_else(|| barrier.wait());
        lock_step(2, 2, wait);
    });
}
