//! Lending a closure to threads that outlive it.
//!
//! The caller posts pointers into its own stack frame, forks, and does not return or unwind before the
//! join. A worker uses them only between entering the run and leaving it. A loop lends its items in the same way.
#![allow(unsafe_code)]

use super::failure::{AbortOnUnwind, discard};
use super::member::{Job, Member, Shared};
use super::tree::Seat;
use crate::sync::shim::current_cpu;
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::{mem, ptr};

/// # Safety
///
/// The job must point to a live `F` and to room for an `R` for each member, and each member may call
/// this once.
unsafe fn call<R, F: Fn(&Member<'_>) -> R>(job: &Job, member: &Member<'_>) {
    let work = ptr::with_exposed_provenance::<F>(job.work);
    let results = ptr::with_exposed_provenance_mut::<R>(job.results);
    // SAFETY: the caller vouches for the closure.
    let result = unsafe { (*work)(member) };
    // SAFETY: and for this place, which no other member has.
    unsafe { results.add(member.index()).write(result) };
}

/// Member 0, between runs. There is one to a team.
pub(super) struct Caller {
    shared: Arc<Shared>,
    seat: Seat,
}

/// The start of a loop's items or results, of which each goes to one thread.
struct Items<T>(*mut T);

// SAFETY: so each `T` only moves between threads.
unsafe impl<T: Send> Sync for Items<T> {}

impl<T> Items<T> {
    /// # Safety
    ///
    /// `item` must be within them.
    #[inline]
    unsafe fn at(&self, item: usize) -> *mut T {
        // SAFETY: the caller vouches for it.
        unsafe { self.0.add(item) }
    }
}

impl Caller {
    /// Waits until every worker has started.
    pub(super) fn gather(shared: Arc<Shared>) -> Self {
        let mut seat = Seat::new(0);
        join(&shared, &mut seat);
        Self { shared, seat }
    }

    #[inline]
    pub(super) fn run<R, F>(&mut self, work: &F) -> Vec<R>
    where
        R: Send,
        F: Fn(&Member<'_>) -> R + Sync,
    {
        let Self { shared, seat } = self;
        let (tree, members) = (&shared.tree, shared.tree.members);
        let mut results = Vec::<R>::with_capacity(members);
        let job = Job {
            call: call::<R, F>,
            work: ptr::from_ref(work).expose_provenance(),
            results: results.as_mut_ptr().expose_provenance(),
        };
        let lent = AbortOnUnwind;
        tree.fork(seat, job);
        take_part(shared, seat, job);
        let is_poisoned = join(shared, seat);
        mem::forget(lent);

        let overdue = shared.watch.joined(seat.runs);
        let mut failure = is_poisoned.then(|| shared.take_failure());
        if let Some(failure) = failure.take_if(|failure| failure.has_panics()) {
            let written = (0..members).filter(|&index| !failure.has_panicked(index));
            // SAFETY: a member that did not panic has written its result, and the vector drops none.
            let read = |index| unsafe { results.as_ptr().add(index).read() };
            written.map(read).for_each(discard);
            failure.resume();
        }
        // SAFETY: no member panicked, so each has written its result, before the join.
        unsafe { results.set_len(members) };
        if let Some(timed_out) = overdue {
            results.into_iter().for_each(discard);
            panic::resume_unwind(Box::new(timed_out.to_string()));
        }
        results
    }

    #[inline]
    #[track_caller]
    pub(super) fn map<R: Send>(
        &mut self,
        indexes: Range<usize>,
        work: impl Fn(usize) -> R + Sync,
    ) -> Vec<R> {
        let (first, items) = (indexes.start, indexes.len());
        let mut results = Vec::<R>::with_capacity(items);
        let (places, written) = (Items(results.as_mut_ptr()), Items(results.as_mut_ptr()));
        // SAFETY: there is room for each item, which comes up once.
        let body = move |index| unsafe { places.at(index - first).write(work(index)) };
        // SAFETY: a finished item has written its result, and the vector drops none.
        let undo = |index| discard(unsafe { written.at(index - first).read() });
        self.run_loop(indexes, &body, mem::needs_drop::<R>().then_some(undo));
        // SAFETY: every item has finished.
        unsafe { results.set_len(items) };
        results
    }

    #[inline]
    #[track_caller]
    pub(super) fn for_each<T: Send>(
        &mut self,
        items: &mut [T],
        work: impl Fn(usize, &mut T) + Sync,
    ) {
        let (count, items) = (items.len(), Items(items.as_mut_ptr()));
        // SAFETY: each item comes up once, and the slice is borrowed until all have.
        let body = move |item| work(item, unsafe { &mut *items.at(item) });
        self.run_loop(0..count, &body, None::<fn(usize)>);
    }

    #[inline]
    #[track_caller]
    fn run_loop(
        &mut self,
        indexes: Range<usize>,
        body: &(impl Fn(usize) + Sync),
        undo: Option<impl Fn(usize)>,
    ) {
        let Shared { tree, loops, .. } = &*self.shared;
        tree.locate_caller(current_cpu());
        // SAFETY: a team has one caller, which is borrowed mutably.
        unsafe { loops.run(indexes, body, undo, || tree.rouse()) }
    }
}

/// Leaves the run, and waits until all have. Returns whether it was poisoned.
#[inline]
fn join(shared: &Shared, seat: &mut Seat) -> bool {
    if shared.watch.timeout().is_some() {
        // The late are those who do not come to this round.
        shared.tree.round(seat);
    }
    let (mut deadline, cpu) = (shared.watch.deadline(), shared.tree.leave(seat));
    loop {
        match shared.tree.join(seat, cpu, deadline) {
            Some(is_poisoned) => return is_poisoned,
            None => deadline = shared.name_the_late(seat),
        }
    }
}

/// For a seat that has just entered the run of `job`, and will leave it next. It never unwinds.
#[inline]
pub(super) fn take_part(shared: &Shared, seat: &mut Seat, job: Job) {
    let member = Member::new(shared, seat);
    // SAFETY: `run` made the job for these types, and keeps both alive until this seat has left.
    let attempt = AssertUnwindSafe(|| unsafe { (job.call)(&job, &member) });
    let outcome = panic::catch_unwind(attempt);
    member.finish(outcome);
}
