//! The `queue` workload: numbered values go through, and each consumer checks their order as it pops them.

use super::roles::{Role, Roles};
use super::{CAPACITY, QueueBackend, room};
use crate::race::MAX_THREADS;
use crate::random::term;
use crate::trial::operator::{Operator, Unwatched, Watch};
use crate::trial::{Conditions, Failure, Fault};
use crossbeam::utils::CachePadded;
use std::mem;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release};

const DISORDER: Fault =
    Fault("out of order: a value came out again, or after a later one of its producer's");
const LOST: Fault = Fault("lost value: fewer came out than went in");
const DOUBLED: Fault = Fault("doubled value: more came out than went in");
const CHANGED: Fault = Fault("changed value: those that came out are not those that went in");

/// A value is its producer's index, plus this many times its number.
const STRIDE: u64 = MAX_THREADS as u64;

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

pub(super) struct Traffic<Q> {
    queue: Q,
    thread: usize,
    role: Role,
    pushed: u64,
    popped: u64,
    /// Over its pushes, less that over its pops.
    checksum: u64,
    /// What it last popped from each producer.
    latest: Box<CachePadded<[u64; MAX_THREADS]>>,
    is_disordered: bool,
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
            pushed: 0,
            popped: 0,
            checksum: 0,
            latest: Box::new([0; MAX_THREADS].into()),
            is_disordered: false,
            known: 0,
            counts: Arc::clone(&counts),
            roles,
            room,
            most_held: capacity as u64 + BACKLOG,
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
            Role::Both if self.pushed == self.popped => self.push(watch),
            Role::Both => self.pop(watch),
            Role::Producer => {
                let must_rest = !W::LIMITS_MEMORY
                    && self.pushed.is_multiple_of(LOOK_EVERY)
                    && self.is_backed_up();
                let is_done = !must_rest && self.push(watch);
                self.counts[self.thread].pushed.store(self.pushed, Release);
                is_done
            }
            Role::Consumer => {
                let is_done = self.pop(watch);
                self.counts[self.thread].popped.store(self.popped, Release);
                is_done
            }
        }
    }

    #[inline(always)]
    fn burst(&mut self) -> u64 {
        if self.role != Role::Both || self.pushed > self.popped {
            return self.operate(&Unwatched).into();
        }
        let before = self.pushed + self.popped;
        _ = (0..BURST).all(|_| self.push(&Unwatched) && self.pop(&Unwatched));
        self.pushed + self.popped - before
    }

    fn check(mut team: Vec<Self>, _: &[u64]) -> Result<(), Failure> {
        let total = |count: fn(&Self) -> u64| team.iter().map(count).sum::<u64>() as i64;
        let mut left = total(|it| it.pushed) - total(|it| it.popped);
        // Each consumer may hold some back for itself.
        for consumer in team.iter_mut().filter(|it| it.role != Role::Producer) {
            while left >= 0 && consumer.pop(&Unwatched) {
                left -= 1;
            }
        }
        let checksum = team
            .iter()
            .fold(0u64, |sum, it| sum.wrapping_add(it.checksum));
        Err(Failure::from(match left {
            1.. => LOST,
            ..0 => DOUBLED,
            0 if team.iter().any(|it| it.is_disordered) => DISORDER,
            0 if checksum != 0 => CHANGED,
            0 => return Ok(()),
        }))
    }

    fn chores(conditions: &Conditions) -> u64 {
        conditions.get(&CAPACITY) as u64 + BACKLOG
    }

    /// Counts only rise, so the other side's from before the call and this side's from after it bound what
    /// the queue held. Each other thread of this side may also have one operation that it has yet to count.
    fn was_refused_falsely(&mut self) -> bool {
        let (pushed, popped) = self.totals();
        let (producers, consumers) = (self.roles.producers as u64, self.roles.consumers as u64);
        match self.role {
            // Each thread pops only after it has pushed, and so has at most one value in the queue.
            Role::Both => self.pushed > self.popped || producers <= self.room,
            Role::Producer => {
                pushed + producers - 1 < mem::replace(&mut self.known, popped) + self.room
            }
            Role::Consumer => mem::replace(&mut self.known, pushed) > popped + consumers - 1,
        }
    }

    fn rounds(&self, _: u64) -> u64 {
        self.popped
    }

    fn part(&self) -> u8 {
        self.role as u8
    }
}

impl<Q: QueueBackend> Traffic<Q> {
    #[inline(always)]
    fn push(&mut self, watch: &impl Watch) -> bool {
        let value = (self.pushed + 1) * STRIDE + self.thread as u64;
        let is_done = watch.around(Q::push as fn(_, _) -> _, |push| {
            push(&mut self.queue, value)
        });
        if is_done {
            (self.pushed, self.checksum) =
                (self.pushed + 1, self.checksum.wrapping_add(term(value)));
        }
        is_done
    }

    #[inline(always)]
    fn pop(&mut self, watch: &impl Watch) -> bool {
        let Some(value) = watch.around(Q::pop as fn(_) -> _, |pop| pop(&mut self.queue)) else {
            return false;
        };
        self.is_disordered |=
            mem::replace(&mut self.latest[(value % STRIDE) as usize], value) >= value;
        (self.popped, self.checksum) = (self.popped + 1, self.checksum.wrapping_sub(term(value)));
        true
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
