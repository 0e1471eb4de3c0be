//! The `queue` workload: numbered values go through, and each consumer checks their order as it pops them.

use super::roles::{Role, Roles};
use super::{CAPACITY, Ledger, QueueBackend, capacity, room};
use crate::trial::operator::{Operator, Unwatched, Watch};
use crate::trial::{Conditions, Failure};
use crossbeam::utils::CachePadded;
use std::mem;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release};

/// In rounds.
const BURST: usize = 8;

/// Producers rest while a queue holds this many beyond its capacity, or one with no bound would fill the memory.
const BACKLOG: u64 = 1 << 16;
/// They look once in so many pushes.
const LOOK_EVERY: u64 = 1 << 12;

/// Written by one thread, and seldom read by another. Release and Acquire: what is counted has been done.
#[derive(Default)]
struct Counts {
    pushed: AtomicU64,
    popped: AtomicU64,
}

pub(in crate::kinds) struct Traffic<Q> {
    queue: Q,
    thread: usize,
    role: Role,
    ledger: Ledger,
    /// The other side's count at its last refusal.
    known: u64,
    counts: Arc<[CachePadded<Counts>]>,
    roles: Roles,
    room: u64,
    most_held: u64,
}

impl<Q: QueueBackend> Operator for Traffic<Q> {
    fn team(conditions: &Conditions) -> Result<Vec<Self>, Failure> {
        let (roles, capacity) = (Roles::under(conditions), conditions.get(&CAPACITY) as usize);
        let room = room::<Q>(conditions)? as u64;
        let counts = Arc::from_iter((0..conditions.threads).map(|_| CachePadded::default()));
        let traffic = |(thread, queue)| Self {
            queue,
            thread,
            role: roles.of(thread),
            ledger: Ledger::new(thread),
            known: 0,
            counts: Arc::clone(&counts),
            roles,
            room,
            most_held: Self::chores(conditions),
        };
        Ok(Q::handles(conditions.threads, capacity)
            .into_iter()
            .enumerate()
            .map(traffic)
            .collect())
    }

    #[inline(always)]
    fn operate<W: Watch>(&mut self, watch: &W) -> bool {
        match self.role {
            Role::Both if self.ledger.put == self.ledger.taken => self.push(watch),
            Role::Both => self.pop(watch),
            Role::Producer => {
                let must_rest = !W::LIMITS_MEMORY
                    && self.ledger.put.is_multiple_of(LOOK_EVERY)
                    && self.is_backed_up();
                let is_done = !must_rest && self.push(watch);
                self.counts[self.thread]
                    .pushed
                    .store(self.ledger.put, Release);
                is_done
            }
            Role::Consumer => {
                let is_done = self.pop(watch);
                self.counts[self.thread]
                    .popped
                    .store(self.ledger.taken, Release);
                is_done
            }
        }
    }

    #[inline(always)]
    fn burst(&mut self) -> u64 {
        if self.role != Role::Both || self.ledger.put > self.ledger.taken {
            return self.operate(&Unwatched).into();
        }
        let before = self.ledger.put + self.ledger.taken;
        _ = (0..BURST).all(|_| self.push(&Unwatched) && self.pop(&Unwatched));
        self.ledger.put + self.ledger.taken - before
    }

    fn check(mut team: Vec<Self>, _: &[u64]) -> Result<(), Failure> {
        let total = |count: fn(&Self) -> u64| team.iter().map(count).sum::<u64>() as i64;
        let mut left = total(|it| it.ledger.put) - total(|it| it.ledger.taken);
        // Each consumer may hold some back for itself.
        for consumer in team.iter_mut().filter(|it| it.role != Role::Producer) {
            while left >= 0 && consumer.pop(&Unwatched) {
                left -= 1;
            }
        }
        Ok(Ledger::balance(team.iter().map(|it| &it.ledger))?)
    }

    fn chores(conditions: &Conditions) -> u64 {
        capacity(conditions).unwrap_or(0) as u64 + BACKLOG
    }

    /// Counts only rise, so the other side's from before the call and this side's from after it bound what
    /// the queue held. Each other thread of this side may also have one operation that it has yet to count.
    fn was_refused_falsely(&mut self) -> bool {
        let (pushed, popped) = self.totals();
        let (producers, consumers) = (self.roles.producers as u64, self.roles.consumers as u64);
        match self.role {
            // Each thread pops only after it has pushed, and so has at most one value in the queue.
            Role::Both => self.ledger.put > self.ledger.taken || producers <= self.room,
            Role::Producer => {
                pushed + producers - 1 < mem::replace(&mut self.known, popped) + self.room
            }
            Role::Consumer => mem::replace(&mut self.known, pushed) > popped + consumers - 1,
        }
    }

    fn rounds(&self, _: u64) -> u64 {
        self.ledger.taken
    }

    fn part(&self) -> u8 {
        self.role as u8
    }
}

impl<Q: QueueBackend> Traffic<Q> {
    #[inline(always)]
    fn push(&mut self, watch: &impl Watch) -> bool {
        let method = Q::push as fn(&mut Q, u64) -> bool;
        (self.ledger).offer(|value| watch.around(method, |push| push(&mut self.queue, value)))
    }

    #[inline(always)]
    fn pop(&mut self, watch: &impl Watch) -> bool {
        let value = watch.around(Q::pop as fn(_) -> Option<u64>, |pop| pop(&mut self.queue));
        value.map(|value| self.ledger.take(value)).is_some()
    }

    #[cold]
    fn is_backed_up(&self) -> bool {
        let (pushed, popped) = self.totals();
        pushed >= popped + self.most_held
    }

    /// Of all the producers and consumers, if they are apart.
    fn totals(&self) -> (u64, u64) {
        let total = |count: fn(&Counts) -> &AtomicU64| {
            self.counts.iter().map(|it| count(it).load(Acquire)).sum()
        };
        (total(|it| &it.pushed), total(|it| &it.popped))
    }
}
