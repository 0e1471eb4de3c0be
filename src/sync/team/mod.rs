//! A persistent team of threads that run one closure together.

mod failure;
mod job;
mod member;
mod reduce;
mod round;
mod run;
mod state;
pub(crate) mod tree;
mod watch;

pub use failure::TimedOut;
pub use member::Member;

use super::shim::sync::Mutex;
use super::shim::{machine, thread};
use failure::lock;
use job::Caller;
use member::{Board, Shared};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};
use tree::Tree;

/// Threads that stay alive to run one closure together, as an OpenMP parallel region does.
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
        if !(1..=state::MOST_CHILDREN).contains(&size) {
            let sizes = format!("a team has 1 to {} members", state::MOST_CHILDREN);
            return Err(io::Error::new(io::ErrorKind::InvalidInput, sizes));
        }
        Self::start(Tree::new(size, machine(), Board::new()))
    }

    /// A team as it would be on a machine other than this one.
    #[cfg(test)]
    pub(crate) fn made_up(size: usize, machine: super::shim::Machine, fan_in: usize) -> Self {
        Self::start(Tree::with_fan_in(fan_in, size, machine, Board::new())).unwrap()
    }

    fn start(tree: Tree<Board>) -> io::Result<Self> {
        let mut workers = Workers {
            shared: Arc::new(Shared::new(tree)),
            threads: Vec::new(),
        };
        for index in 1..workers.shared.tree.members {
            let shared = Arc::clone(&workers.shared);
            let builder = thread::Builder::new().name(format!("member {index}"));
            (workers.threads).push(builder.spawn(move || job::serve(&shared, index))?);
        }
        let caller = Caller::gather(Arc::clone(&workers.shared));
        Ok(Self { caller, workers })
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
