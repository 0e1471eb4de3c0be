//! What a thread can do within a run.

use super::failure::{Failure, TimedOut, lock, unwind_quietly};
use super::loops::Loops;
use super::reduce::{Offers, Reduction};
use super::round::Hooks;
use super::shares::share_of;
use super::state::Flag;
use super::tree::{Seat, Tree};
use super::watch::{Join, Watch};
use crate::sync::shim::sync::Mutex;
use crate::sync::wait::Deadline;
use std::cell::{Cell, RefCell, RefMut};
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::{fmt, mem, thread};

/// A closure that the caller has lent to the members. Only `job.rs` makes or calls one.
#[derive(Clone, Copy, PartialEq)]
#[allow(
    unpredictable_function_pointer_comparisons,
    reason = "functions at one address do the same"
)]
pub(super) struct Job {
    /// `job::call`, for the types at the two addresses.
    pub(super) call: unsafe fn(&Job, &Member<'_>),
    /// Addresses with exposed provenance, so that an equal job from an earlier run is as good.
    pub(super) work: usize,
    /// A place for each member's result.
    pub(super) results: usize,
}

/// What all of a team's threads hold.
pub(super) struct Shared {
    pub(super) tree: Tree<Job>,
    pub(super) watch: Watch,
    pub(super) loops: Loops,
    offers: Offers,
    failure: Mutex<Failure>,
}

impl Shared {
    pub(super) fn new(tree: Tree<Job>) -> Self {
        Self {
            watch: Watch::new(tree.members),
            loops: Loops::new(tree.members, tree.cores),
            offers: Offers::new(tree.families().collect()),
            failure: Mutex::default(),
            tree,
        }
    }

    /// For a seat that has left its run, and has waited a whole timeout since it last looked. The message prints
    /// at once, since the run may never end. Returns when to look again.
    #[cold]
    pub(super) fn name_the_late(&self, seat: &mut Seat) -> Deadline {
        let has_failed = self.tree.root.state.load().has(Flag::Poisoned);
        let check = |round| self.watch.check_join(seat.runs, round);
        match seat.round.filter(|_| !has_failed).map(check) {
            Some(Join::GoesOn(round)) => {
                seat.round = Some(round);
                return self.watch.deadline();
            }
            Some(Join::Overdue(timed_out)) => _ = panic::catch_unwind(|| panic!("{timed_out}")),
            Some(Join::Settled) | None => {}
        }
        Deadline::NEVER
    }

    /// After the join of a poisoned run. It makes the team ready for the next.
    #[cold]
    pub(super) fn take_failure(&self) -> Failure {
        self.tree.clear_poison();
        self.offers.clear();
        mem::take(&mut lock(&self.failure))
    }
}

/// One thread's part in a [`Team::run`](super::Team::run).
///
/// It cannot outlive the run:
///
/// ```compile_fail
/// let mut team = croupier::Team::new(2);
/// let members = team.run(|member| member);
/// ```
///
/// Nor can other threads share it:
///
/// ```compile_fail,E0277
/// croupier::Team::new(2).run(|member| {
///     std::thread::scope(|scope| drop(scope.spawn(|| member.wait())));
/// });
/// ```
pub struct Member<'a> {
    shared: &'a Shared,
    index: usize,
    /// Borrowed for the length of a wait.
    seat: RefCell<&'a mut Seat>,
    /// Whether a wait has failed, after which it must not arrive again.
    has_failed: Cell<bool>,
    /// Whether its thread was unwinding before the run, as a caller of `run` in a destructor may be.
    was_panicking: bool,
}

impl<'a> Member<'a> {
    #[inline]
    pub(super) fn new(shared: &'a Shared, seat: &'a mut Seat) -> Self {
        Self {
            shared,
            index: seat.index,
            seat: RefCell::new(seat),
            has_failed: Cell::new(false),
            was_panicking: thread::panicking(),
        }
    }

    /// From 0, which is the thread that called `run`. A thread keeps its index from run to run.
    #[inline]
    #[must_use]
    pub fn index(&self) -> usize {
        self.index
    }

    /// The team's [size](super::Team::size), however many have left.
    #[inline]
    #[must_use]
    pub fn team_size(&self) -> usize {
        self.shared.tree.members
    }

    /// This member's share of `whole`. The shares are contiguous and in the members' order, and their lengths
    /// differ by at most one. Every member has one, also if it has left.
    ///
    /// ```
    /// let shares = croupier::Team::new(3).run(|member| member.range(10..18));
    /// assert_eq!(shares, [10..13, 13..16, 16..18]);
    /// ```
    #[inline]
    #[must_use]
    pub fn range(&self, whole: Range<usize>) -> Range<usize> {
        share_of(whole, self.index, self.team_size())
    }

    /// Blocks until every other member has called it too, or has returned. What each did before is
    /// then visible.
    ///
    /// # Panics
    ///
    /// If the team's [timeout](super::Team::set_timeout) runs out. If another member panics, this one
    /// unwinds too, with no message of its own. If it is unwinding already, a second panic would abort the
    /// process. So in a destructor a wait that fails just returns, and orders nothing.
    #[inline]
    #[track_caller]
    pub fn wait(&self) {
        if !self.meet(&mut self.seat(), None) && !self.is_unwinding() {
            self.fail();
        }
    }

    /// Like [`wait`](Self::wait), but a timeout is an error. Another member's panic still unwinds, unless
    /// a timeout came first.
    ///
    /// # Errors
    ///
    /// If any wait of this run has timed out. All members of a round get the same answer.
    #[track_caller]
    pub fn wait_checked(&self) -> Result<(), TimedOut> {
        if self.meet(&mut self.seat(), None) {
            return Ok(());
        }
        let timed_out = lock(&self.shared.failure).timed_out.clone();
        match timed_out {
            Some(timed_out) => Err(timed_out),
            None if self.is_unwinding() => Ok(()),
            None => unwind_quietly(),
        }
    }

    /// Waits, and gives every member the same result: their values, folded from the lowest index up.
    ///
    /// That is `combine(combine(v0, v1), v2)` and so on, on any machine, so a floating-point sum
    /// repeats exactly in a team of the same size. A member that has returned, or that calls `wait` in this round, adds nothing.
    /// One member folds for all, so all should give the same `combine`.
    ///
    /// ```
    /// let spelt = croupier::Team::new(3).run(|member| {
    ///     member.reduce(member.index().to_string(), |left, right| left + &right)
    /// });
    /// assert_eq!(spelt, ["012"; 3]);
    /// ```
    ///
    /// # Panics
    ///
    /// As [`wait`](Self::wait) does, and if the members' values differ in type. Where `wait` just returns, this
    /// gives `value` back.
    #[track_caller]
    pub fn reduce<T>(&self, value: T, combine: impl Fn(T, T) -> T) -> T
    where
        T: Clone + Send + 'static,
    {
        let (Shared { tree, offers, .. }, mut seat) = (self.shared, self.seat());
        let reduction = Reduction {
            offers,
            round: tree.round(&mut seat),
            combine: &combine,
        };
        let own = self.is_unwinding().then(|| value.clone());
        reduction.offer(self.index, value);
        let at_node = |step| {
            self.or_poison(|| match step {
                Step::Up(place) => reduction.gather(place),
                Step::Down(place) => reduction.scatter(place),
            })
        };
        let result = || self.or_poison(|| reduction.result(self.index));
        match self
            .meet(&mut seat, Some(&at_node))
            .then(result)
            .flatten()
            .or(own)
        {
            Some(result) => result,
            None => self.fail(),
        }
    }

    #[inline]
    #[track_caller]
    fn seat(&self) -> RefMut<'_, &'a mut Seat> {
        (self.seat.try_borrow_mut()).expect("a member cannot wait from within `reduce`")
    }

    #[inline]
    fn is_unwinding(&self) -> bool {
        thread::panicking() && !self.was_panicking
    }

    /// Returns whether the round ended.
    #[inline]
    fn meet(&self, seat: &mut Seat, at_node: Option<&dyn Fn(Step)>) -> bool {
        let Shared { tree, watch, .. } = self.shared;
        if self.has_failed.get() {
            return false;
        }
        watch.arrived(self.index, tree.round(seat));
        let hooks = Waiting(self.shared, at_node);
        self.has_failed.set(!tree.wait(seat, &hooks));
        !self.has_failed.get()
    }

    /// The others depend on a fold, so its panic fails the run even if this member catches it.
    fn or_poison<T>(&self, fold: impl FnOnce() -> T) -> T {
        panic::catch_unwind(AssertUnwindSafe(fold)).unwrap_or_else(|payload| {
            self.has_failed.set(true);
            self.shared.tree.poison();
            panic::resume_unwind(payload)
        })
    }

    #[cold]
    #[track_caller]
    fn fail(&self) -> ! {
        let mut failure = lock(&self.shared.failure);
        let untold = failure.timed_out.clone().filter(|_| !failure.is_told);
        failure.is_told = true;
        drop(failure);
        match untold {
            Some(timed_out) => panic!("{timed_out}"),
            None => unwind_quietly(),
        }
    }

    /// For when its closure has returned or unwound.
    #[inline]
    pub(super) fn finish(self, outcome: thread::Result<()>) {
        if let Err(payload) = outcome {
            lock(&self.shared.failure)
                .panics
                .push((self.index, payload));
            self.shared.tree.poison();
        }
        self.shared.watch.left(self.index);
    }
}

#[cfg(test)]
impl Member<'_> {
    pub(crate) fn await_being_named(&self) {
        while !self.shared.watch.has_overdue_join()
            && !self.shared.tree.root.state.load().has(Flag::Poisoned)
        {
            thread::yield_now();
        }
    }

    pub(crate) fn others_present(&self) -> bool {
        self.shared
            .tree
            .nodes()
            .any(|node| node.state.load().present() > 1)
    }
}

/// A member passes the node at this place.
enum Step {
    Up(usize),
    Down(usize),
}

/// A member in a wait, and what it does at each node to which it comes last.
struct Waiting<'a>(&'a Shared, Option<&'a dyn Fn(Step)>);

impl Hooks for Waiting<'_> {
    #[inline]
    fn deadline(&self) -> Deadline {
        self.0.watch.deadline()
    }

    #[cold]
    fn deadline_passed(&self, round: u64) {
        if let Some(timed_out) = self.0.watch.overdue(round) {
            let mut failure = lock(&self.0.failure);
            if !failure.has_panics() {
                failure.timed_out.get_or_insert(timed_out);
            }
            drop(failure);
            self.0.tree.poison();
        }
    }

    #[inline]
    fn all_arrived(&self, place: usize) {
        self.1.inspect(|at_node| at_node(Step::Up(place)));
    }

    #[inline]
    fn releasing(&self, place: usize) {
        self.1.inspect(|at_node| at_node(Step::Down(place)));
    }

    #[inline]
    fn is_plain(&self) -> bool {
        self.1.is_none()
    }
}

impl fmt::Debug for Member<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Member")
            .field("index", &self.index)
            .field("team_size", &self.team_size())
            .finish_non_exhaustive()
    }
}
