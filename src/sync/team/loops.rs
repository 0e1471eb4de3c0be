//! Parallel loops, which unlike runs do not need every member.
//!
//! The caller posts a task, deals out the items and tells the idle workers. The loop is over when every
//! item is counted as finished, so it never waits for a worker that has taken none. A worker reads the
//! task only while it holds items that it has yet to count, which keeps the caller and its borrows waiting.
#![allow(unsafe_code)]

use super::board::Board;
use super::failure::{AbortOnUnwind, Panic, discard, lock};
use super::shares::{Shares, share_of};
use crate::sync::shim::atomic::AtomicU64;
use crate::sync::shim::sync::Mutex;
use crate::sync::wait::{EventCount, Goal, Padded, Sleepers};
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::{mem, ptr};

/// Below either count: somebody may be asleep until it changes.
const SLEEPS: u64 = 1;
/// Below the count of unfinished items: one has panicked.
const FAILED: u64 = 2;
const ONE: u64 = 4;

/// A closure that the caller has lent to the workers.
#[derive(Clone, Copy, PartialEq)]
#[allow(
    unpredictable_function_pointer_comparisons,
    reason = "functions at one address do the same"
)]
struct Task {
    /// `call`, for the type at the address.
    call: unsafe fn(usize, &mut Range<usize>),
    /// With exposed provenance, so that an equal task from an earlier loop is as good.
    body: usize,
    /// The first index, and the one after the last.
    indexes: (usize, usize),
}

impl Task {
    #[inline]
    fn share(&self, owner: usize, shares: usize) -> Range<usize> {
        share_of(self.indexes.0..self.indexes.1, owner, shares)
    }
}

/// # Safety
///
/// `body` must point to a live `F`.
unsafe fn call<F: Fn(usize)>(body: usize, batch: &mut Range<usize>) {
    /// As a parameter, `body` is known not to change. After a panic, `batch` holds what is unfinished.
    #[inline]
    fn each(body: &impl Fn(usize), batch: &mut Range<usize>) {
        for item in batch.clone() {
            body(item);
            batch.start = item + 1;
        }
    }
    // SAFETY: the caller vouches for it.
    each(unsafe { &*ptr::with_exposed_provenance::<F>(body) }, batch);
}

pub(super) struct Loops {
    start: Padded<Start>,
    end: Padded<End>,
    shares: Shares,
    failure: Mutex<Failure>,
}

struct Start {
    /// The loops that have begun.
    count: AtomicU64,
    task: Board<Task>,
}

struct End {
    /// Every change in a loop is a read-modify-write, so whoever acquires a count of 0 sees all the items' work.
    unfinished: AtomicU64,
    caller: EventCount,
}

#[derive(Default)]
struct Failure {
    panics: Vec<Panic>,
    /// The items that never began, or that panicked.
    skipped: Vec<Range<usize>>,
}

impl Loops {
    pub(super) fn new(members: usize, cores: usize) -> Self {
        Self {
            start: Padded(Start {
                count: AtomicU64::new(0),
                task: Board::new(),
            }),
            end: Padded(End {
                unfinished: AtomicU64::new(0),
                caller: EventCount::new(),
            }),
            shares: Shares::new(members, cores),
            failure: Mutex::default(),
        }
    }

    /// The number of the last loop to begin.
    #[inline]
    pub(super) fn latest(&self) -> u64 {
        // Acquire: pairs with `run`, so that its items can be found.
        self.start.count.load(Acquire) / ONE
    }

    /// Has the next loop wake the idle workers, and returns as `latest` does.
    pub(super) fn announce_sleep(&self) -> u64 {
        // Release: pairs with `run`, whose wake the sleeper so cannot miss. Acquire: as in `latest`.
        self.start.count.fetch_or(SLEEPS, AcqRel) / ONE
    }

    /// Calls `body` with each of `indexes`. After a panic, it calls `undo` with each that has
    /// finished, and then raises the panic again.
    ///
    /// # Safety
    ///
    /// No other call of this may be under way.
    #[inline]
    #[track_caller]
    pub(super) unsafe fn run<F: Fn(usize) + Sync>(
        &self,
        indexes: Range<usize>,
        body: &F,
        undo: Option<impl Fn(usize)>,
        wake_workers: impl FnOnce(),
    ) {
        let items = indexes.len();
        let unfinished = (items as u64).checked_mul(ONE);
        let unfinished = unfinished.expect("a loop must have fewer than 2^62 items");
        let task = Task {
            call: call::<F>,
            body: ptr::from_ref(body).expose_provenance(),
            indexes: (indexes.start, indexes.end),
        };
        // SAFETY: no worker holds an item before the deal, and each counted its last after reading the task.
        unsafe { self.start.task.post(task) };
        // Relaxed: the deal publishes it.
        self.end.unfinished.store(unfinished, Relaxed);
        let lent = AbortOnUnwind;
        self.shares.deal(items);
        // AcqRel: see `latest` and `announce_sleep`.
        if items > 1 && self.start.count.fetch_add(ONE, AcqRel) & SLEEPS != 0 {
            // Acquire: a worker that has raised the flag again loses it here, but is woken too.
            self.start.count.fetch_and(!SLEEPS, Acquire);
            wake_workers();
        }
        self.help(0);
        let has_failed = self.end.look().unwrap_or_else(|| self.end.spin_or_sleep());
        mem::forget(lent);
        if has_failed {
            let failure = mem::take(&mut *lock(&self.failure));
            failure.resume(indexes, undo);
        }
    }

    /// Does whatever items are left, in any loop. It never unwinds.
    pub(super) fn help(&self, member: usize) {
        let (shares, mut held) = (self.shares.count(), 0);
        for owner in (member % shares..shares).chain(0..member % shares) {
            let mut known = None;
            while let Some(batch) = self.shares.take(owner) {
                let (task, share) = known.get_or_insert_with(|| {
                    // SAFETY: it was posted before the deal, and is not again until this batch is counted.
                    let task = unsafe { self.start.task.read() };
                    (task, task.share(owner, shares))
                });
                let mut batch = batch.within(share);
                held += batch.len();
                // SAFETY: `run` made the task for this type, and keeps it alive until then too.
                let attempt = AssertUnwindSafe(|| unsafe { (task.call)(task.body, &mut batch) });
                if let Err(panic) = panic::catch_unwind(attempt) {
                    held += self.give_up(task, batch, panic);
                }
            }
        }
        if held > 0 {
            // Release: see `unfinished`. Acquire: pairs with `announce`.
            let before = self.end.unfinished.fetch_sub(held as u64 * ONE, AcqRel);
            if before / ONE == held as u64 && before & SLEEPS != 0 {
                self.end.caller.wake_all();
            }
        }
    }

    /// Takes all the items that are left, so that they are skipped, and returns how many.
    #[cold]
    fn give_up(&self, task: &Task, unfinished: Range<usize>, panic: Panic) -> usize {
        let shares = self.shares.count();
        let rest = |it| Some((self.shares.take_all(it)?).within(&task.share(it, shares)));
        let rest = Vec::from_iter((0..shares).filter_map(rest));
        let mut failure = lock(&self.failure);
        failure.panics.push(panic);
        failure
            .skipped
            .extend([unfinished].iter().chain(&rest).cloned());
        // Relaxed: counting the items publishes it.
        self.end.unfinished.fetch_or(FAILED, Relaxed);
        rest.iter().map(Range::len).sum()
    }
}

impl Failure {
    #[cold]
    fn resume(mut self, indexes: Range<usize>, undo: Option<impl Fn(usize)>) -> ! {
        if let Some(undo) = undo {
            self.skipped.sort_by_key(|it| it.start);
            let starts = [indexes.start]
                .into_iter()
                .chain(self.skipped.iter().map(|it| it.end));
            let ends = self.skipped.iter().map(|it| it.start).chain([indexes.end]);
            (starts.zip(ends).flat_map(|(start, end)| start..end)).for_each(undo);
        }
        let first = self.panics.remove(0);
        self.panics.into_iter().for_each(discard);
        panic::resume_unwind(first)
    }
}

/// The end of a loop, and whether it has failed.
impl Goal for End {
    type Outcome = bool;

    #[inline]
    fn look(&self) -> Option<bool> {
        // Acquire: see `unfinished`.
        if_over(self.unfinished.load(Acquire))
    }

    fn announce(&self, _: Sleepers) -> Option<bool> {
        // Release: the caller cannot miss the wake of whoever sees the flag. Acquire: as in `look`.
        if_over(self.unfinished.fetch_or(SLEEPS, AcqRel))
    }

    fn shared_word(&self) -> &EventCount {
        &self.caller
    }
}

#[inline]
fn if_over(unfinished: u64) -> Option<bool> {
    (unfinished < ONE).then_some(unfinished & FAILED != 0)
}
