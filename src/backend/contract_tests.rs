//! The contract, on real threads, for every backend alike.

use super::{Backend, Exchange, FutexBarrier, Mailboxes, Shared, Visitor, built_in};
use crate::testing::contract::{Plain, ROUNDS, dawdle, keeps_lock_step};
use crate::testing::on_threads;
use std::panic;
use std::sync::Arc;

fn barrier_contract<B: Backend>() {
    for threads in [1, 2, 3, 8, 33] {
        keeps_lock_step(
            B::team(threads)
                .into_iter()
                .map(|mut handle| move || handle.wait())
                .collect(),
        );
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

/// Holds contenders to the contract, and lists those that break it.
struct Contract(Vec<String>);

impl Contract {
    fn check(&mut self, name: &str, contract: fn()) {
        if panic::catch_unwind(contract).is_err() {
            self.0.push(name.to_owned());
        }
    }
}

impl Visitor for Contract {
    fn barrier<B: Backend>(&mut self, name: &str) {
        self.check(name, barrier_contract::<B>);
    }

    fn exchange<E: Exchange>(&mut self, name: &str) {
        self.check(name, exchange_contract::<E>);
    }
}

#[test]
fn every_contender_keeps_the_contract() {
    let mut broken = Contract(Vec::new());
    built_in(&mut broken);
    assert_eq!(broken.0, [""; 0]);
}

#[test]
fn the_futex_barrier_s_count_wraps_unnoticed() {
    for threads in [1, 3, 4] {
        let barrier = Arc::new(FutexBarrier::at_round(threads, u32::MAX - 96));
        let handles = std::iter::repeat_n(barrier, threads);
        keeps_lock_step(handles.map(|barrier| move || barrier.wait()).collect());
    }
}
