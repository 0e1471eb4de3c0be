//! Running a model under loom, which explores its interleavings up to a number of preemptions.
//!
//! Loom fails a model that deadlocks, which is how a lost wake-up shows, and one in which two
//! accesses to a cell are not ordered, which is how an early release or a weak ordering shows.

use crate::sync::shim;
use loom::cell::Cell;
use loom::thread;
use std::rc::Rc;

/// Explores `model` with up to `preemptions`, with spurious wake-ups and without. Each further
/// preemption takes some ten times as long; `LOOM_MAX_PREEMPTIONS` overrides the bound.
pub(crate) fn explore(preemptions: usize, model: impl Fn() + Copy + Send + Sync + 'static) {
    for spurious_wakes in [0b000, 0b001, 0b100] {
        explore_with(spurious_wakes, preemptions, model);
    }
}

/// Bit `k` of `spurious_wakes` makes the model's `k`th sleep return at once.
pub(crate) fn explore_with(
    spurious_wakes: u32,
    preemptions: usize,
    model: impl Fn() + Send + Sync + 'static,
) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound.get_or_insert(preemptions);
    builder.check(move || {
        shim::reset(spurious_wakes);
        model();
    });
}

/// Runs `work` on a thread to each item, and returns the results in order.
pub(crate) fn on_threads<I: 'static, T: 'static>(
    items: impl IntoIterator<Item = I>,
    work: impl Fn(usize, I) -> T + 'static,
) -> Vec<T> {
    let work = Rc::new(work);
    let mut items = items.into_iter().enumerate();
    let (_, own) = items.next().unwrap();
    let spawn = |(index, item)| {
        let work = Rc::clone(&work);
        thread::spawn(move || work(index, item))
    };
    let others: Vec<_> = items.map(spawn).collect();
    [work(0, own)]
        .into_iter()
        .chain(others.into_iter().map(|other| other.join().unwrap()))
        .collect()
}

/// A cell for each thread in each round.
pub(crate) fn cells(threads: usize, rounds: usize) -> Vec<Vec<Cell<bool>>> {
    (0..rounds)
        .map(|_| (0..threads).map(|_| Cell::new(false)).collect())
        .collect()
}

/// Checks that each round of `wait` orders all writes before it, and has one leader.
pub(crate) fn lock_step(threads: usize, rounds: usize, wait: impl Fn(usize) -> bool + 'static) {
    let written = cells(threads, rounds);
    let led = on_threads(0..threads, move |thread, _| {
        let round = |cells: &Vec<Cell<bool>>| {
            cells[thread].set(true);
            let leads = wait(thread);
            assert!(cells.iter().all(Cell::get));
            leads
        };
        written.iter().map(round).collect::<Vec<_>>()
    });
    assert!((0..rounds).all(|round| led.iter().filter(|own| own[round]).count() == 1));
}
