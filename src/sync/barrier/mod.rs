//! The adaptive barrier.
//!
//! Each arrival takes a ticket with one `fetch_add`. Tickets `k * n` to `k * n + n - 1` form round
//! `k`, however many threads call, and the last of them leads. That same `fetch_add` releases the
//! round, because waiters watch the ticket counter itself: nothing is reset and nothing more is
//! stored, so a round of two threads costs each of them one cache miss.
//!
//! On many cores each of those additions would disturb every waiter. There the tickets come from a
//! `tree`, and the watched count goes up only once a round. On very many, a few `lookout`s watch it for the rest.

mod arrival;
mod lookout;
#[cfg(test)]
pub(crate) mod made_up;
mod poison;
mod sleep;
mod state;
mod tree;

pub use arrival::{Arrival, BarrierWaitResult};
pub use poison::{PoisonOnPanic, Poisoned};

use super::shim::atomic::AtomicU64;
use super::shim::{const_fn, machine};
use super::wait::{EventCount, History, Padded};
use lookout::Posts;
use once_cell::race::OnceBox;
use state::{AtomicState, Flag, State};
use std::fmt;
use std::time::Duration;
use tree::{Place, Tree};

/// Up to this many threads running at once, it is quickest for all to share one word.
const MOST_ON_ONE_WORD: u64 = 4;

/// Up to this many, it is quickest for all to watch one word.
const MOST_WITHOUT_POSTS: u64 = 64;

/// A barrier that ends before this round allocates nothing for its cores.
const HISTORY_STARTS_AFTER: u64 = 8;

/// So many arrivals take a lifetime, and any larger `n` would not fit the count.
const MOST_THREADS: u64 = 1 << 59;

/// A drop-in for [`std::sync::Barrier`] that spins, yields or sleeps, as suits the program and the
/// machine's state.
///
/// Unlike std's it can be [poisoned](Self::poison_on_panic), so that a failed worker does not hang
/// the rest. A wait can have a [time limit](Self::wait_timeout), or be [split in two](Self::arrive).
///
/// ```
/// static BARRIER: croupier::Barrier = croupier::Barrier::new(4);
///
/// let workers: Vec<_> = (0..4).map(|_| std::thread::spawn(|| BARRIER.wait())).collect();
/// let results = workers.into_iter().map(|worker| worker.join().unwrap());
/// assert_eq!(results.filter(|result| result.is_leader()).count(), 1);
/// ```
pub struct Barrier {
    shared: Padded<Shared>,
    threads: u64,
    /// Made by the first arrival of a large team on a large machine. Only tests fill it with None.
    tree: OnceBox<Option<Tree>>,
    /// Made once the barrier has lasted some rounds.
    history: OnceBox<History>,
}

/// The cache line that changes from round to round.
struct Shared {
    state: AtomicState,
    sleepers: EventCount,
    /// The count when the barrier was poisoned. Later arrivals may add to it, but end no round.
    poisoned_at: AtomicU64,
}

/// A thread's place in its round.
#[derive(Clone, Copy)]
struct Ticket {
    round: u64,
    /// The watched count at which the round is complete.
    complete_at: u64,
    is_leader: bool,
    /// The state as the arrival saw it.
    seen: State,
}

impl Barrier {
    const_fn! {
        /// A barrier that releases its callers `n` at a time. With `n` of 0 or 1 it never blocks.
        #[must_use]
        pub fn new(n: usize) -> Self {
            Self {
                shared: Padded(Shared {
                    state: AtomicState::new(),
                    sleepers: EventCount::new(),
                    poisoned_at: AtomicU64::new(0),
                }),
                threads: match n as u64 {
                    0 => 1,
                    n @ 1..MOST_THREADS => n,
                    _ => MOST_THREADS,
                },
                tree: OnceBox::new(),
                history: OnceBox::new(),
            }
        }
    }

    /// Blocks until `n` threads have arrived. What each did before is then visible to all.
    ///
    /// # Panics
    ///
    /// If the barrier is poisoned before this round is complete.
    #[inline]
    #[track_caller]
    pub fn wait(&self) -> BarrierWaitResult {
        self.arrive().wait()
    }

    /// Like [`wait`](Self::wait), but with an error in place of the panic.
    ///
    /// # Errors
    ///
    /// If the barrier is poisoned before this round is complete. All threads of a round get the
    /// same answer.
    #[inline]
    pub fn wait_checked(&self) -> Result<BarrierWaitResult, Poisoned> {
        self.arrive().wait_checked()
    }

    /// Like [`wait_checked`](Self::wait_checked), but poisons the barrier if the round is not
    /// complete within `timeout`. Any length is valid, and signals neither shorten nor stretch it.
    ///
    /// ```
    /// let barrier = croupier::Barrier::new(2);
    /// let error = barrier.wait_timeout(std::time::Duration::from_millis(1)).unwrap_err();
    /// assert!(error.is_timeout() && barrier.is_poisoned());
    /// ```
    ///
    /// # Errors
    ///
    /// If the barrier is poisoned before this round is complete, by this timeout or otherwise. All
    /// threads of a round get the same answer, even when the timeout races the last arrival.
    pub fn wait_timeout(&self, timeout: Duration) -> Result<BarrierWaitResult, Poisoned> {
        self.arrive().wait_timeout(timeout)
    }

    /// The first half of a wait: counts the caller as arrived, and waits for nobody. Work that needs
    /// nothing from the others can then be done while they catch up.
    ///
    /// ```
    /// # let (barrier, publish_edges, update_interior) = (croupier::Barrier::new(1), || (), || ());
    /// publish_edges();
    /// let arrival = barrier.arrive();
    /// update_interior();
    /// arrival.wait(); // Everybody's edges are now visible.
    /// ```
    #[inline]
    pub fn arrive(&self) -> Arrival<'_> {
        let ticket = match self.tree() {
            None => self.arrive_on_one_word(),
            Some(tree) => self.arrive_through(tree),
        };
        Arrival::new(self, ticket)
    }

    /// Out of line, its ticket would go through memory, which costs a round of two threads a tenth.
    #[inline(always)]
    fn arrive_on_one_word(&self) -> Ticket {
        let seen = self.shared.state.arrive();
        let round = (seen.count() - 1) / self.threads;
        let complete_at = (round + 1) * self.threads;
        let is_leader = seen.count() == complete_at;
        if is_leader {
            self.end_round(round, seen);
        }
        Ticket {
            round,
            complete_at,
            is_leader,
            seen,
        }
    }

    fn arrive_through(&self, tree: &Tree) -> Ticket {
        let ticket = |round, is_leader, seen| Ticket {
            round,
            complete_at: round + 1,
            is_leader,
            seen,
        };
        let taken = |round, place: Place| {
            let seen = match place.reached_top {
                true => self.shared.state.arrive(),
                false => return ticket(round, place.is_leader, State::UNSEEN),
            };
            if let Some(posts) = self.posts().filter(|_| !seen.has(Flag::Poisoned)) {
                posts.own().report(seen.count());
            }
            self.end_round(seen.count() - 1, seen);
            ticket(round, place.is_leader, seen)
        };
        // The post is nearer than the count. If it lags behind, this thread's home is full in that round.
        if let Some(round) = self.posts().and_then(|posts| posts.own().rounds())
            && let Some(place) = tree.arrive_at_home(round)
        {
            return taken(round, place);
        }
        let mut round = 0;
        loop {
            // Read for each try, since a surplus caller that was held up may have missed many rounds.
            let seen = self.shared.state.load();
            round = round.max(seen.count());
            if seen.has(Flag::Poisoned) {
                return ticket(round, false, seen);
            }
            match tree.arrive(round) {
                None => round += 1,
                Some(place) => return taken(round, place),
            }
        }
    }

    #[inline]
    fn posts(&self) -> Option<&Posts> {
        self.tree.get()?.as_ref()?.posts.as_ref()
    }

    #[inline]
    fn tree(&self) -> Option<&Tree> {
        match self.tree.get() {
            Some(tree) => tree.as_ref(),
            None if self.threads <= MOST_ON_ONE_WORD => None,
            // By the machine's CPUs, since a program that pins its main thread shows only one core.
            None if machine().cpus as u64 <= MOST_ON_ONE_WORD => None,
            None => self.make_tree(),
        }
    }

    #[cold]
    fn make_tree(&self) -> Option<&Tree> {
        let posts = || (self.threads > MOST_WITHOUT_POSTS).then(|| Posts::new(machine().cpus));
        let make = || Box::new(Some(Tree::new(self.threads, tree::FAN_IN, posts())));
        self.tree.get_or_init(make).as_ref()
    }

    #[inline]
    fn end_round(&self, round: u64, seen: State) {
        match self.history.get() {
            Some(history) => {
                history.count_in(round);
                history.time_round(round);
            }
            None if round >= HISTORY_STARTS_AFTER => self.start_history(round + 1),
            None => {}
        }
        // Last, since whoever wakes may preempt this thread, and must find it in the census.
        if seen.has_sleepers() {
            self.wake(seen);
        }
    }

    #[cold]
    fn start_history(&self, round: u64) {
        let make = || Box::new(History::new(round, self.threads as usize, machine()));
        self.history.get_or_init(make);
    }
}

/// Shows how many of the current round's threads have arrived. Those after a poisoning do not count,
/// but one that races it may.
impl fmt::Debug for Barrier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = self.shared.state.load();
        let arrivals = match self.tree.get() {
            Some(Some(tree)) => tree.arrivals(),
            _ => self.final_count(state),
        };
        f.debug_struct("Barrier")
            .field("threads", &self.threads)
            .field("arrived", &(arrivals % self.threads))
            .field("round", &(arrivals / self.threads))
            .field("poisoned", &state.has(Flag::Poisoned))
            .finish_non_exhaustive()
    }
}
