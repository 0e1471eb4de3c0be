//! The contract, on real threads, for every backend alike.

use super::*;
use crate::testing::contract::{Plain, ROUNDS, dawdle, keeps_lock_step};
use crate::testing::on_threads;
use std::sync::Arc;

fn barrier_contract<B: Backend>() {
    for threads in [1, 2, 3, 8, 33] {
        let handles = B::team(threads).into_iter();
        keeps_lock_step(handles.map(|mut handle| move || handle.wait()).collect());
    }
    exchange_contract::<Mailboxes<B>>();
}

/// More rounds than the ring's count can hold, so this covers its wrap too.
fn exchange_contract<E: Exchange>() {
    for seats in [2, 4, 7] {
        let posts: Vec<Plain> = (0..seats).map(|_| Plain::default()).collect();
        let sound = on_threads(E::circle(seats), move |seat, mut exchange| {
            let byte = |seat: usize, round: u64| (31 * seat as u64 + round) as u8;
            let round = |&round: &u64| {
                dawdle(seat, round);
                posts[seat].write(round);
                let received = exchange.pass(byte(seat, round));
                let certain = round.saturating_sub(exchange.lag());
                received == byte((seat + seats - 1) % seats, round)
                    && posts.iter().all(|post| post.holds(certain))
            };
            (1..=ROUNDS).filter(round).count() as u64
        });
        assert_eq!(sound, vec![ROUNDS; seats]);
    }
}

#[test]
fn every_barrier_keeps_the_contract() {
    barrier_contract::<Handle<std::sync::Barrier>>();
    barrier_contract::<Handle<PthreadBarrier>>();
    barrier_contract::<Handle<FutexBarrier>>();
    barrier_contract::<Handle<crate::Barrier>>();
}

#[test]
fn every_other_exchange_keeps_the_contract() {
    exchange_contract::<Ring>();
    exchange_contract::<Channels<Mpsc>>();
    exchange_contract::<Channels<Crossbeam>>();
}

#[test]
fn the_futex_barrier_s_count_wraps_unnoticed() {
    for threads in [1, 3, 4] {
        let barrier = Arc::new(FutexBarrier::at_round(threads, u32::MAX - 96));
        let handles = std::iter::repeat_n(barrier, threads);
        keeps_lock_step(handles.map(|barrier| move || barrier.wait()).collect());
    }
}
