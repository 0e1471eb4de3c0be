//! Lending a closure to threads that outlive it.
//!
//! The caller posts pointers into its own stack frame, forks, and does not return or unwind before the
//! join. A worker uses them only between entering the run and leaving it.
#![allow(unsafe_code)]

use super::failure::discard;
use super::member::{Board, Job, Member, Shared};
use super::tree::Seat;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::{mem, process, ptr};

// SAFETY: `run` posts only closures that are Sync, whose results are Send. The fork orders a write
// before the reads, and the join those before the next write.
unsafe impl Sync for Board {}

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

/// Nothing in a wait panics. If something did, the workers' borrows must not be left dangling.
struct AbortOnUnwind;

impl Drop for AbortOnUnwind {
    fn drop(&mut self) {
        process::abort();
    }
}

impl Caller {
    /// Waits until every worker has started.
    pub(super) fn gather(shared: Arc<Shared>) -> Self {
        let mut seat = Seat::new(0);
        shared.tree.join(&mut seat);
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
        // Idle workers spin on the board's cache line, so it is written only on a change.
        // SAFETY: only the caller writes to it.
        if (tree.top.job.0).with(|board| unsafe { *board }) != Some(job) {
            // SAFETY: all workers have left the last run, and none reads it before the fork.
            (tree.top.job.0).with_mut(|board| unsafe { *board = Some(job) });
        }
        let lent = AbortOnUnwind;
        tree.fork(seat);
        take_part(shared, seat);
        let is_poisoned = tree.join(seat);
        mem::forget(lent);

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
        results
    }
}

/// A worker's life.
pub(super) fn serve(shared: &Shared, index: usize) {
    let mut seat = Seat::new(index);
    while shared.tree.await_next_run(&mut seat) {
        take_part(shared, &mut seat);
    }
}

/// For a seat that has just entered a run, and will leave it next. It never unwinds.
#[inline]
fn take_part(shared: &Shared, seat: &mut Seat) {
    // SAFETY: the board was written before the fork, and is not again until this seat has left.
    let job = (shared.tree.top.job.0).with(|board| unsafe { *board });
    let (job, member) = (job.expect("it is posted"), Member::new(shared, seat));
    // SAFETY: `run` made the job for these types, and keeps both alive until this seat has left.
    let attempt = AssertUnwindSafe(|| unsafe { (job.call)(&job, &member) });
    let outcome = panic::catch_unwind(attempt);
    member.finish(outcome);
}
