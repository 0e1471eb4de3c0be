//! A persistent team of threads that run one closure together.

mod board;
mod builder;
mod failure;
mod job;
mod loops;
mod member;
mod reduce;
mod round;
mod run;
mod shares;
mod state;
mod tree;
mod watch;
mod worker;

pub use builder::TeamBuilder;
pub use failure::TimedOut;
pub use member::Member;

use super::shim::sync::Mutex;
use super::shim::thread;
use failure::lock;
use job::Caller;
use member::Shared;
use std::ops::Range;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};

/// Threads that stay alive to share [loops](Self::map), or to [run](Self::run) one closure together as an
/// OpenMP parallel region does.
///
/// They spin, yield or sleep as [`Barrier`](crate::Barrier)'s waiters do, so the team stays quick when
/// cores are short or busy, and uses no CPU while it is idle. Dropping it joins its threads.
///
/// ```
/// let numbers: Vec<f64> = (1..=1000).map(f64::from).collect();
/// let mut team = croupier::Team::new(4);
/// let shares = team.run(|member| {
///     let own: f64 = numbers.iter().skip(member.index()).step_by(4).sum();
///     own / member.reduce(own, |a, b| a + b)
/// });
/// assert_eq!(shares[3], 125_500.0 / 500_500.0);
/// ```
pub struct Team {
    caller: Caller,
    workers: Workers,
}

/// Every member but the caller.
struct Workers {
    shared: Arc<Shared>,
    threads: Vec<thread::JoinHandle<()>>,
}

impl Team {
    /// A team of `size` members. Whichever thread calls [`run`](Self::run) is one of them, so this
    /// starts `size - 1` threads.
    ///
    /// # Panics
    ///
    /// Where [`try_new`](Self::try_new) fails.
    #[must_use]
    #[track_caller]
    pub fn new(size: usize) -> Self {
        match Self::try_new(size) {
            Ok(team) => team,
            Err(error) => panic!("cannot start a team of {size}: {error}"),
        }
    }

    /// Like [`new`](Self::new), but with an error in place of the panic.
    ///
    /// # Errors
    ///
    /// If `size` is 0 or over 2<sup>22</sup>, or a thread cannot start. No thread is then left running.
    pub fn try_new(size: usize) -> io::Result<Self> {
        Self::builder().threads(size).build()
    }

    /// For a team with named threads or larger stacks, or with a member to each core.
    pub fn builder() -> TeamBuilder {
        TeamBuilder::default()
    }

    /// A team as it would be on a machine other than this one.
    #[cfg(test)]
    pub(crate) fn made_up(
        members: usize,
        per_leaf: Option<usize>,
        machine: super::shim::Machine,
    ) -> Self {
        let fan_in = per_leaf.unwrap_or(0).max(2);
        let shape = tree::Shape {
            members,
            per_leaf,
            fan_in,
        };
        Self::builder().start(shape, machine).unwrap()
    }

    /// The number of members, the caller among them.
    #[must_use]
    pub fn size(&self) -> usize {
        self.workers.shared.tree.members
    }

    /// Limits how long a member waits for the others to arrive, in each later [wait](Member::wait) and
    /// [reduction](Member::reduce). None lifts the limit.
    ///
    /// When it runs out, that wait and the rest of the run's fail with the [missing members](TimedOut).
    /// If they arrive at that very moment, the failures may begin with the next wait. `run` still
    /// returns only once they have, since they borrow from the caller.
    ///
    /// It also limits the end of a run. Once the caller has returned, or any member that has waited, the rest
    /// must return or come to a wait in time. If not, they are named at once, and `run` panics when they return.
    /// After further waits that may take twice the timeout. Loops have no limit.
    ///
    /// ```
    /// use std::time::Duration;
    /// let (mut team, stuck) = (croupier::Team::new(3), std::sync::Barrier::new(3));
    /// team.set_timeout(Some(Duration::from_millis(1)));
    /// let outcomes = team.run(|member| {
    ///     let outcome = if member.index() == 0 { member.wait_checked() } else { Ok(()) };
    ///     stuck.wait();
    ///     outcome
    /// });
    /// assert_eq!(outcomes[0].as_ref().unwrap_err().missing(), [1, 2]);
    /// ```
    pub fn set_timeout(&mut self, timeout: Option<Duration>) {
        self.workers.shared.watch.set_timeout(timeout);
    }

    /// Calls `work` on every member at once, and returns their results by index.
    ///
    /// A member that returns has left, and the others' waits go on without it.
    ///
    /// `work` may borrow, but all members share it and their results cross threads:
    ///
    /// ```compile_fail,E0277
    /// let count = std::cell::Cell::new(0);
    /// croupier::Team::new(2).run(|_| count.set(1));
    /// ```
    ///
    /// ```compile_fail,E0277
    /// croupier::Team::new(2).run(|_| std::rc::Rc::new(1));
    /// ```
    ///
    /// # Panics
    ///
    /// If a member panics, the others unwind at their next wait. Once all have left, the panic is raised
    /// again here, and the team can then run again. Of several, it is the first that finished unwinding.
    #[inline]
    pub fn run<R: Send>(&mut self, work: impl Fn(&Member<'_>) -> R + Sync) -> Vec<R> {
        self.workers.shared.watch.reset();
        self.caller.run(&work)
    }

    /// Like [`run`](Self::run), but each member also gets one of `items`, such as a `&mut` to its own
    /// part of a grid. Members for whom there is none leave at once, and have no result.
    ///
    /// ```
    /// let (mut team, mut grid) = (croupier::Team::new(3), [0; 7]);
    /// team.run_with(grid.chunks_mut(3), |member, rows| rows.fill(member.index()));
    /// assert_eq!(grid, [0, 0, 0, 1, 1, 1, 2]);
    /// ```
    ///
    /// The items cross threads:
    ///
    /// ```compile_fail,E0277
    /// let mut counts = [std::rc::Rc::new(1), std::rc::Rc::new(2)];
    /// croupier::Team::new(2).run_with(&mut counts, |_, _| ());
    /// ```
    ///
    /// # Panics
    ///
    /// As `run` does, and before any work if there are more items than members.
    #[track_caller]
    pub fn run_with<I: Send, R: Send>(
        &mut self,
        items: impl IntoIterator<Item = I>,
        work: impl Fn(&Member<'_>, I) -> R + Sync,
    ) -> Vec<R> {
        let size = self.size();
        let items = items.into_iter().take(size + 1);
        let items = Vec::from_iter(items.map(|item| Mutex::new(Some(item))));
        assert!(
            items.len() <= size,
            "more items than the team's {size} members"
        );
        let results = self.run(|member| {
            let item = lock(items.get(member.index())?).take()?;
            Some(work(member, item))
        });
        results.into_iter().flatten().collect()
    }

    /// Calls `work` with each of `indexes`, on whichever member is free, and returns the results in order.
    ///
    /// Members take items in batches, of at most 1,024 or a 32nd of a member's share, whichever is more. So uneven items
    /// are balanced, unless the slow ones all lie in one batch. A member that has taken none is not waited
    /// for. The caller may do them all, so one item must not wait for another.
    ///
    /// ```
    /// let squares = croupier::Team::new(4).map(1..5, |index| index * index);
    /// assert_eq!(squares, [1, 4, 9, 16]);
    /// ```
    ///
    /// The results cross threads:
    ///
    /// ```compile_fail,E0277
    /// croupier::Team::new(2).map(0..4, std::rc::Rc::new);
    /// ```
    ///
    /// # Panics
    ///
    /// If `work` panics, the other members stop after their current batches, and each finished result is dropped.
    /// The first panic is then raised again here, and the team can be used again. It also panics, before any work,
    /// if there are 2<sup>62</sup> items or more.
    #[inline]
    #[track_caller]
    pub fn map<R: Send>(
        &mut self,
        indexes: Range<usize>,
        work: impl Fn(usize) -> R + Sync,
    ) -> Vec<R> {
        self.caller.map(indexes, work)
    }

    /// Like [`map`](Self::map), but calls `work` with each of `items` and its index.
    ///
    /// ```
    /// let mut cells = vec![10; 4];
    /// croupier::Team::new(4).for_each(&mut cells, |index, cell| *cell += index);
    /// assert_eq!(cells, [10, 11, 12, 13]);
    /// ```
    ///
    /// The items cross threads:
    ///
    /// ```compile_fail,E0277
    /// croupier::Team::new(2).for_each(&mut [std::rc::Rc::new(1)], |_, _| ());
    /// ```
    ///
    /// # Panics
    ///
    /// As `map` does.
    #[inline]
    #[track_caller]
    pub fn for_each<T: Send>(&mut self, items: &mut [T], work: impl Fn(usize, &mut T) + Sync) {
        self.caller.for_each(items, work);
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.shared.tree.close();
        for thread in self.threads.drain(..) {
            thread.join().expect("a worker catches its job's panic");
        }
    }
}

// A run that panics leaves the team as good as new.
impl UnwindSafe for Team {}
impl RefUnwindSafe for Team {}

impl fmt::Debug for Team {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Team")
            .field("size", &self.size())
            .field("timeout", &self.workers.shared.watch.timeout())
            .finish_non_exhaustive()
    }
}
