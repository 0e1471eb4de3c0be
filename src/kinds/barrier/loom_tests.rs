//! The `futex` barrier and the exchanges under loom, for two or three threads.

use crate::Barrier;
use crate::capi::futex::FutexBarrier;
use crate::kinds::barrier::{contenders::Handle, mailboxes::Mailboxes, ring::Ring};
use crate::ship::Exchange;
use crate::testing::model::{cells, explore, lock_step, on_threads};
use loom::cell::Cell;

fn futex_rounds(threads: usize, rounds: usize) {
    let barrier = FutexBarrier::at_round(threads, u32::MAX);
    lock_step(threads, rounds, move |_| barrier.wait());
}

#[test]
fn futex_keeps_lock_step_across_a_wrap() {
    explore(4, || futex_rounds(2, 3));
    explore(2, || futex_rounds(3, 2));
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
