//! Every interleaving of the barriers, the exchanges and the lobby, for two or three threads.
//!
//! Loom fails a model that deadlocks, which is how a lost wake-up shows, and one in which two
//! accesses to a cell are not ordered, which is how an early release or a weak ordering shows.

use super::mailbox::Mailboxes;
use super::ring::Ring;
use super::{Barrier, Exchange, FutexBarrier, Handle, Lobby, Shared};
use loom::cell::Cell;
use loom::thread;
use std::rc::Rc;
use std::time::Duration;

thread_local! {
    /// Loom runs a model's threads all on one real thread, so they share these.
    static SPURIOUS_WAKES: std::cell::Cell<u32> = const { std::cell::Cell::new(0) };
static CPUS: std::cell::Cell<u32> = const { std::cell::Cell::new(0) };
}

/// Whether this futex wait returns at once. Bit `k` of the pattern decides for the `k`th.
pub(super) fn wakes_spuriously() -> bool {
    SPURIOUS_WAKES.replace(SPURIOUS_WAKES.get() >> 1) & 1 == 1
}

/// Bit `k` of the pattern is the answer to the `k`th question. The first is the policy's, which
/// decides by it whether to relay wake-ups.
pub(super) fn current_cpu() -> usize {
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

fn cells(threads: usize, rounds: usize) -> Vec<Vec<Cell<bool>>> {
    (0..rounds)
        .map(|_| (0..threads).map(|_| Cell::new(false)).collect())
        .collect()
}

fn lock_step(barrier: impl Shared, threads: usize, rounds: usize) {
    let written = cells(threads, rounds);
    let led = on_threads(0..threads, move |thread, _| {
        let round = |cells: &Vec<Cell<bool>>| {
            cells[thread].set(true);
            let leads = barrier.wait();
            assert!(cells.iter().all(Cell::get));
            leads
        };
        written.iter().map(round).collect::<Vec<_>>()
    });
    assert!((0..rounds).all(|round| led.iter().filter(|own| own[round]).count() == 1));
}

#[test]
fn futex_keeps_lock_step_across_a_wrap() {
    explore(4, || lock_step(FutexBarrier::at_round(2, u32::MAX), 2, 3));
    explore(2, || lock_step(FutexBarrier::at_round(3, u32::MAX), 3, 2));
}

#[test]
fn adaptive_keeps_lock_step_across_a_wrap() {
    explore(3, || lock_step(Barrier::about_to_wrap(2, 1), 2, 2));
    explore(2, || lock_step(Barrier::about_to_wrap(3, 1), 3, 1));
    explore(1, || lock_step(Barrier::about_to_wrap(3, 1), 3, 2));
}

#[test]
fn four_callers_of_a_barrier_for_two_form_two_rounds() {
    explore(1, || {
        let (barrier, tally) = (Barrier::about_to_wrap(2, 1), std::cell::Cell::new((0, 0)));
        let led = on_threads(0..4, move |_, _| {
            // Counted outside the model, where it adds no ordering and no branch.
            tally.update(|(arrived, left)| (arrived + 1, left));
            let leads = barrier.wait().is_leader();
            tally.update(|(arrived, left)| (arrived, left + 1));
            let (arrived, left) = tally.get();
            assert!(
                left <= arrived / 2 * 2,
                "released before its round was whole"
            );
            leads
        });
        assert_eq!(led.iter().filter(|&&leads| leads).count(), 2);
    });
}

#[test]
fn poison_gives_a_whole_round_the_same_answer() {
    explore(3, || {
        let (barrier, cause) = (Barrier::new(2), Cell::new(false));
        let mut answers = on_threads(0..3, move |thread, _| {
            if thread == 0 {
                cause.set(true);
                barrier.poison();
            }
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
fn poison_wakes_a_lone_waiter() {
    explore(5, || {
        let barrier = Barrier::new(2);
        let failed = on_threads(0..2, move |thread, _| {
            if thread == 0 {
                barrier.poison();
            }
            barrier.wait_checked().is_err()
        });
        assert_eq!(failed, [true, true]);
    });
}

fn circle<E: Exchange>(seats: usize, passes: usize) {
    let written = cells(seats, passes);
    on_threads(E::circle(seats), move |seat, mut exchange| {
        for pass in 0..passes {
            written[pass][seat].set(true);
            let received = exchange.pass((10 * pass + seat) as u8);
            assert_eq!(
                usize::from(received),
                10 * pass + (seat + seats - 1) % seats
            );
            if let Some(certain) = pass.checked_sub(exchange.lag() as usize) {
                assert!(written[certain].iter().all(Cell::get));
            }
        }
    });
}

#[test]
fn mailboxes_deliver_each_byte_in_its_own_pass() {
    explore(3, || circle::<Mailboxes<Handle<FutexBarrier>>>(2, 3));
    explore(2, || circle::<Mailboxes<Handle<Barrier>>>(2, 3));
}

#[test]
fn the_ring_delivers_in_order_and_keeps_its_lag() {
    explore(2, || circle::<Ring>(2, 3));
    explore(1, || circle::<Ring>(3, 3));
}

#[test]
fn the_lobby_ends_one_way_for_everybody() {
    explore(3, || {
        let lobby = Lobby::default();
        let started = on_threads(0..3, move |thread, _| {
            match thread {
                0 => lobby.start(),
                1 => lobby.stop(),
                _ => {}
            }
            lobby.wait_for_start()
        });
        assert!(started == [true; 3] || started == [false; 3]);
    });
}

/// Loom's timeouts never expire, so only the stop can end this rest.
#[test]
fn a_stop_ends_a_rest() {
    explore(5, || {
        let lobby = Lobby::default();
        let stopping = on_threads(0..2, move |thread, _| {
            match thread {
                0 => lobby.stop(),
                _ => lobby.rest(Duration::from_hours(1)),
            }
            lobby.is_stopping()
        });
        assert_eq!(stopping, [true, true]);
    });
}
