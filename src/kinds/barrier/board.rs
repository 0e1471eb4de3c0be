//! The checks that `stress` makes in every round.
//!
//! Every access here is Relaxed. A stronger one could supply an ordering that the barrier lacks.

use super::backend::Backend;
use super::faults::{EARLY_RELEASE, LAPPED, LEADERS, STALE_DATA};
use crate::signals::Latch;
use crate::trial::{Conditions, Control, Delayer, Ending, Failure, Fault, watchdog};
use crossbeam::utils::CachePadded;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// What one thread publishes before each wait.
#[derive(Default)]
struct Post {
    /// Stamped with the round, by its parity. Apart from `reached`, so that it can arrive later.
    data: CachePadded<[AtomicU64; 2]>,
    reached: CachePadded<AtomicU64>,
}

struct Board {
    posts: Vec<Post>,
    /// How many led each round, by its parity.
    leaders: [AtomicU64; 2],
    ending: Ending,
}

pub(super) fn episode<B: Backend>(
    conditions: &Conditions,
    interrupt: &Latch,
) -> Result<u64, Failure> {
    let board = Arc::new(Board::new(conditions.threads));
    let (shared, &Conditions { delay, seed, .. }) = (Arc::clone(&board), conditions);
    let work = move |worker, barrier, control: &Control| {
        shared.run(worker, barrier, Delayer::new(delay, seed, worker), control)
    };
    match watchdog::run(conditions, interrupt, (B::team, B::launch), work) {
        Ok(rounds) => board.count_leaders(rounds[0]).map(|()| rounds[0]),
        Err(Failure::Fault { fault, round: None }) => {
            let reached = board.posts.iter().map(|post| post.reached.load(Relaxed));
            let round = reached.min();
            Err(Failure::Fault { fault, round })
        }
        Err(failure) => Err(failure),
    }
}

impl Board {
    fn new(threads: usize) -> Self {
        let posts = (0..threads).map(|_| Post::default()).collect();
        Self {
            posts,
            leaders: Default::default(),
            ending: Ending::default(),
        }
    }

    fn run(
        &self,
        worker: usize,
        mut barrier: impl Backend,
        mut delayer: Delayer,
        control: &Control,
    ) -> Result<u64, Failure> {
        let mut round = 0;
        while self.ending.by(0, round).is_none() {
            round += 1;
            delayer.delay();
            if control.is_over() {
                self.ending.propose_stop(round);
            }
            self.publish(worker, round);
            let led = barrier.wait();
            self.leaders[round as usize % 2].fetch_add(led.into(), Relaxed);
            // A thread that looks late is the one that can be lapped.
            delayer.delay();
            self.inspect(round).map_err(|fault| fault.in_round(round))?;
            match (worker, round) {
                (0, 1) => control.start(),
                (0, _) => self.count_leaders(round - 1)?,
                _ => {}
            }
        }
        Ok(round)
    }

    fn publish(&self, worker: usize, round: u64) {
        self.posts[worker].data[round as usize % 2].store(round, Relaxed);
        self.posts[worker].reached.store(round, Relaxed);
    }

    /// After wait `round`, everybody has arrived at it, and nobody is beyond the next.
    fn inspect(&self, round: u64) -> Result<(), Fault> {
        for post in &self.posts {
            let reached = post.reached.load(Relaxed);
            let data = post.data[round as usize % 2].load(Relaxed);
            if reached < round {
                return Err(EARLY_RELEASE);
            } else if reached > round + 1 || data > round {
                return Err(LAPPED);
            } else if data < round {
                return Err(STALE_DATA);
            }
        }
        Ok(())
    }

    /// A round's count is complete after the next wait, and is not added to again before a third.
    fn count_leaders(&self, round: u64) -> Result<(), Failure> {
        match self.leaders[round as usize % 2].swap(0, Relaxed) {
            1 => Ok(()),
            _ => Err(LEADERS.in_round(round)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// x86 keeps stores in order, so no planted barrier can show stale data on it.
    #[test]
    fn each_fault_is_told_from_the_others() {
        let after_wait_5 = |reached, data| {
            let board = Board::new(2);
            board.publish(0, 5);
            board.publish(1, data);
            board.posts[1].reached.store(reached, Relaxed);
            board.inspect(5)
        };
        assert_eq!(after_wait_5(5, 5), Ok(()));
        assert_eq!(after_wait_5(6, 5), Ok(()));
        assert_eq!(after_wait_5(4, 3), Err(EARLY_RELEASE));
        assert_eq!(after_wait_5(7, 7), Err(LAPPED));
        assert_eq!(after_wait_5(5, 3), Err(STALE_DATA));
    }
}
