//! What a channel with many ends allocates. It has a process to itself, since it counts in the allocator.
#![allow(unsafe_code, reason = "an allocator is an unsafe trait")]

use croupier::mpmc;
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

struct Counting;

thread_local! {
    static HELD: Cell<isize> = const { Cell::new(0) };
    static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
}

// SAFETY: it passes every call on.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HELD.set(HELD.get() + layout.size() as isize);
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, place: *mut u8, layout: Layout) {
        HELD.set(HELD.get() - layout.size() as isize);
        // SAFETY: the same.
        unsafe { System.dealloc(place, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn an_unbounded_channel_gives_a_burst_s_memory_back() {
    let (before, (sender, receiver)) = (HELD.get(), mpmc::unbounded());
    let burst = || {
        (0..1_000_000_u64).for_each(|it| sender.try_send(it).unwrap());
        let peak = HELD.get() - before;
        assert!(receiver.try_iter().eq(0..1_000_000));
        (peak, HELD.get() - before)
    };
    let (peak, left) = burst();
    assert!(peak < 22_000_000 && left < peak / 50, "{left} of {peak}");
    assert_eq!(burst().1, left);
    drop((sender, receiver));
    assert_eq!(HELD.get(), before);
}

#[test]
fn a_bounded_channel_that_has_been_full_allocates_no_more() {
    let (sender, receiver) = mpmc::bounded(1000);
    let laps = |count| {
        for _ in 0..count {
            while sender.try_send(7_u64).is_ok() {}
            assert_eq!(receiver.try_iter().count(), 1000);
        }
        ALLOCATIONS.get()
    };
    assert_eq!(laps(2), laps(300));
}
