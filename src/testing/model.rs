//! Running a model under loom, which explores its interleavings up to a number of preemptions.
//!
//! Loom fails a model that deadlocks, which is how a lost wake-up shows, and one in which two
//! accesses to a cell are not ordered, which is how an early release or a weak ordering shows.

use loom::cell::Cell;
use loom::thread;
use std::rc::Rc;

thread_local! {
    /// Loom runs a model's threads all on one real thread, so they share these.
    static SPURIOUS_WAKES: std::cell::Cell<u32> = const { std::cell::Cell::new(0) };
static CPUS: std::cell::Cell<u32> = const { std::cell::Cell::new(0) };
}

/// Whether this futex wait returns at once. Bit `k` of the pattern decides for the `k`th.
pub(crate) fn wakes_spuriously() -> bool {
    SPURIOUS_WAKES.replace(SPURIOUS_WAKES.get() >> 1) & 1 == 1
}

/// Bit `k` of the pattern is the answer to the `k`th question. The first is the policy's, which
/// decides by it whether to relay wake-ups.
pub(crate) fn current_cpu() -> usize {
    CPUS.replace(CPUS.get() >> 1) as usize & 1
}

/// Explores `model` with up to `preemptions`: on one core and on two, with spurious wake-ups and
/// without. Each further preemption takes some ten times as long; `LOOM_MAX_PREEMPTIONS` overrides the bound.
pub(crate) fn explore(preemptions: usize, model: fn()) {
    for (spurious_wakes, cpus) in [(0b000, 0), (0b001, 0b1101_0100), (0b100, 0b0100_0001)] {
        let mut builder = loom::model::Builder::new();
        builder.preemption_bound.get_or_insert(preemptions);
        builder.check(move || {
            SPURIOUS_WAKES.set(spurious_wakes);
            CPUS.set(cpus);
            model();
        });
    }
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
pub(crate) fn lock_step(threads: usize, rounds: usize, wait: impl Fn() -> bool + 'static) {
    let written = cells(threads, rounds);
    let led = on_threads(0..threads, move |thread, _| {
        let round = |cells: &Vec<Cell<bool>>| {
            cells[thread].set(true);
            let leads = wait();
            assert!(cells.iter().all(Cell::get));
            leads
        };
        written.iter().map(round).collect::<Vec<_>>()
    });
    assert!((0..rounds).all(|round| led.iter().filter(|own| own[round]).count() == 1));
}
