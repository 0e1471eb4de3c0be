//! Textbook barriers and a lock. Most only spin, and unlike our barrier they are told each thread's index and round.
//!
//! The simulation is sequentially consistent, so every ordering here is SeqCst.

use crate::machine::costs;
use crate::sync::shim::{Futex, atomic::AtomicU64};
use crate::{sync, world};
use std::sync::atomic::Ordering::SeqCst;

pub(crate) trait Barrier: Sync {
    fn new(threads: usize) -> Self;
    /// Rounds count from 1.
    fn wait(&self, thread: usize, round: u64);
}

impl Barrier for sync::barrier::Barrier {
    fn new(threads: usize) -> Self {
        Self::new(threads)
    }

    fn wait(&self, _: usize, _: u64) {
        self.wait();
    }
}

/// A counter on a cache line of its own.
#[repr(align(128))]
struct Word(AtomicU64);

impl Word {
    fn new() -> Self {
        Self(AtomicU64::new(0))
    }

    fn several(count: usize) -> Vec<Self> {
        (0..count).map(|_| Self::new()).collect()
    }

    /// Whether this arrival is the last of `expected`.
    fn arrive(&self, expected: usize) -> bool {
        (self.0.fetch_add(1, SeqCst) + 1).is_multiple_of(expected as u64)
    }

    fn announce(&self, round: u64) {
        self.0.store(round, SeqCst);
    }

    fn await_value(&self, value: u64) {
        while self.0.load(SeqCst) < value {
            world::pause();
        }
    }
}

/// Waiters watch the count itself, as ours do on a few cores.
pub(crate) struct OneWord(usize, Word);

impl Barrier for OneWord {
    fn new(threads: usize) -> Self {
        Self(threads, Word::new())
    }

    fn wait(&self, _: usize, round: u64) {
        let Self(threads, count) = self;
        if !count.arrive(*threads) {
            count.await_value(round * *threads as u64);
        }
    }
}

/// The count and the release on separate lines, as in libgomp.
pub(crate) struct Central {
    threads: usize,
    count: Word,
    release: Word,
}

impl Barrier for Central {
    fn new(threads: usize) -> Self {
        let (count, release) = (Word::new(), Word::new());
        Self {
            threads,
            count,
            release,
        }
    }

    fn wait(&self, _: usize, round: u64) {
        if self.count.arrive(self.threads) {
            self.release.announce(round);
        } else {
            self.release.await_value(round);
        }
    }
}

/// A combining tree of fan-in 4. The last at each node goes up, and releases that node on its way down.
pub(crate) struct Tree {
    threads: usize,
    /// Each level's counts and releases.
    levels: Vec<(Vec<Word>, Vec<Word>)>,
}

impl Tree {
    const FAN_IN: usize = 4;

    fn climb(&self, level: usize, index: usize, width: usize, round: u64) {
        if width == 1 {
            return;
        }
        let ((counts, releases), node) = (&self.levels[level], index / Self::FAN_IN);
        if counts[node].arrive(Self::FAN_IN.min(width - node * Self::FAN_IN)) {
            self.climb(level + 1, node, counts.len(), round);
            releases[node].announce(round);
        } else {
            releases[node].await_value(round);
        }
    }
}

impl Barrier for Tree {
    fn new(threads: usize) -> Self {
        let above = |&width: &usize| (width > 1).then(|| width.div_ceil(Self::FAN_IN));
        let widths = std::iter::successors(Some(threads), above).skip(1);
        let levels = widths
            .map(|width| (Word::several(width), Word::several(width)))
            .collect();
        Self { threads, levels }
    }

    fn wait(&self, thread: usize, round: u64) {
        self.climb(0, thread, self.threads, round);
    }
}

/// In step `k` each thread signals the one `2^k` places on, and waits for its own signal.
pub(crate) struct Dissemination(Vec<Vec<Word>>);

impl Barrier for Dissemination {
    fn new(threads: usize) -> Self {
        let steps = threads.next_power_of_two().ilog2();
        Self((0..steps).map(|_| Word::several(threads)).collect())
    }

    fn wait(&self, thread: usize, round: u64) {
        for (step, signals) in self.0.iter().enumerate() {
            signals[(thread + (1 << step)) % signals.len()].announce(round);
            signals[thread].await_value(round);
        }
    }
}

/// The design of the `hurdles` crate: count and release on one line, and looks ever further apart.
#[repr(align(128))]
pub(crate) struct Hurdles {
    threads: u64,
    count: AtomicU64,
    release: AtomicU64,
}

impl Barrier for Hurdles {
    fn new(threads: usize) -> Self {
        let (count, release) = (AtomicU64::new(0), AtomicU64::new(0));
        Self {
            threads: threads as u64,
            count,
            release,
        }
    }

    fn wait(&self, _: usize, round: u64) {
        if self.count.fetch_add(1, SeqCst) + 1 == self.threads {
            self.count.store(0, SeqCst);
            return self.release.store(round, SeqCst);
        }
        let mut gaps = [2 * costs().pause, 4 * costs().pause, 8 * costs().pause].into_iter();
        while self.release.load(SeqCst) < round {
            world::elapse(gaps.next().unwrap_or(costs().system_call));
        }
    }
}

/// Spins for a fixed time, and then sleeps.
#[repr(align(128))]
pub(crate) struct Fixed {
    threads: u64,
    spin: u64,
    count: AtomicU64,
    /// The last round in which anybody went to sleep.
    slept_in: AtomicU64,
    ended: Futex,
}

impl Fixed {
    pub(crate) fn spinning(threads: usize, spin: u64) -> Self {
        Self {
            threads: threads as u64,
            spin,
            count: AtomicU64::new(0),
            slept_in: AtomicU64::new(0),
            ended: Futex::new(0),
        }
    }
}

impl Barrier for Fixed {
    /// One that never spins.
    fn new(threads: usize) -> Self {
        Self::spinning(threads, 0)
    }

    fn wait(&self, _: usize, round: u64) {
        if self.count.fetch_add(1, SeqCst) + 1 == round * self.threads {
            self.ended.word.store(round as u32, SeqCst);
            if self.slept_in.load(SeqCst) >= round {
                self.ended.wake_all();
            }
        }
        let end = world::now().saturating_add(self.spin);
        while u64::from(self.ended.word.load(SeqCst)) < round {
            if world::now() < end {
                world::pause();
            } else {
                self.slept_in.fetch_max(round, SeqCst);
                self.ended.wait(round as u32 - 1, None);
            }
        }
    }
}

/// A mutex that sleeps at once, as glibc's does. Its word is 1 while it is held, and 2 if anybody may sleep.
#[repr(align(128))]
pub(crate) struct SleepingLock(Futex);

impl SleepingLock {
    pub(crate) fn new() -> Self {
        Self(Futex::new(0))
    }

    pub(crate) fn hold_for(&self, time: u64) {
        if self.0.word.compare_exchange(0, 1, SeqCst, SeqCst).is_err() {
            while self.0.word.swap(2, SeqCst) != 0 {
                self.0.wait(2, None);
            }
        }
        world::elapse(time);
        if self.0.word.swap(0, SeqCst) == 2 {
            self.0.wake_all();
        }
    }
}
