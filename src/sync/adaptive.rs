//! The adaptive barrier.
//!
//! Each arrival takes a ticket with one `fetch_add`. Tickets `k * n` to `k * n + n - 1` form round
//! `k`, however many threads call, and the last of them leads. That same `fetch_add` releases the
//! round, because waiters watch the ticket counter itself: nothing is reset and nothing more is
//! stored, so a round of two threads costs each of them one cache miss.

use super::bell::Bell;
use super::census::{Census, Core};
use super::policy::Policy;
use super::shim::{AtomicU64, Mutex, const_fn};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::{OnceLock, PoisonError};
use std::{error, fmt};

/// A waiter may be asleep, so the leader must ring the bell.
const SLEEPING: u64 = 1;
const POISONED: u64 = 2;
const TICKET: u64 = 4;

/// A drop-in for [`std::sync::Barrier`] that spins, yields or sleeps, as suits the machine's state.
///
/// Unlike std's it can be [poisoned](Self::poison), so that a failed worker does not hang the rest.
///
/// ```
/// static BARRIER: croupier::Barrier = croupier::Barrier::new(4);
///
/// let workers: Vec<_> = (0..4).map(|_| std::thread::spawn(|| BARRIER.wait())).collect();
/// let results = workers.into_iter().map(|worker| worker.join().unwrap());
/// assert_eq!(results.filter(|result| result.is_leader()).count(), 1);
/// ```
pub struct Barrier {
    /// `TICKET` times the arrivals so far, plus the flags `SLEEPING` and `POISONED`.
    state: AtomicU64,
    threads: u64,
    /// A whole number of rounds, which is taken off the count each time that it gets there.
    lap: u64,
    /// The state just before it was poisoned. Later arrivals take tickets too, but end no round.
    before_poison: Mutex<u64>,
    bell: Bell,
    /// Made at the first wait, which `new` cannot do and stay `const`.
    machine: OnceLock<(Policy, Census)>,
}

/// What [`Barrier::wait`] returns.
#[derive(Debug)]
pub struct BarrierWaitResult {
    is_leader: bool,
}

impl BarrierWaitResult {
    /// True for exactly one thread in each round.
    #[must_use]
    pub fn is_leader(&self) -> bool {
        self.is_leader
    }
}

/// The error of waiting on a barrier after [`Barrier::poison`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Poisoned;

impl fmt::Display for Poisoned {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the barrier is poisoned")
    }
}

impl error::Error for Poisoned {}

/// A waiter's place in its round.
#[derive(Clone, Copy)]
struct Ticket {
    number: u64,
    /// The count of arrivals at which the round is complete.
    complete_at: u64,
}

impl Barrier {
    const_fn! {
        /// A barrier that releases its callers `n` at a time. With `n` of 0 or 1 it never blocks.
        #[must_use]
        pub fn new(n: usize) -> Self {
            // No machine has 2^32 threads, so any larger `n` blocks for ever just the same.
            let threads = match n as u64 {
                0 => 1,
                n @ 1..0x1_0000_0000 => n,
                _ => 0x1_0000_0000,
            };
            Self {
                state: AtomicU64::new(0),
                threads,
                lap: (1 << 60) / threads * threads,
                before_poison: Mutex::new(0),
                bell: Bell::new(),
                machine: OnceLock::new(),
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
        match self.wait_checked() {
            Ok(result) => result,
            Err(poisoned) => panic!("{poisoned}"),
        }
    }

    /// Like [`wait`](Self::wait), but with an error in place of the panic.
    ///
    /// # Errors
    ///
    /// If the barrier is poisoned before this round is complete. All threads of a round get the
    /// same answer.
    pub fn wait_checked(&self) -> Result<BarrierWaitResult, Poisoned> {
        // AcqRel: every change to `state` is a read-modify-write, so they form one release
        // sequence. Whoever acquires a count sees what all arrivals up to it did before arriving.
        let before = self.state.fetch_add(TICKET, AcqRel);
        if before & POISONED != 0 {
            return Err(Poisoned);
        }
        let number = before / TICKET;
        let ticket = Ticket {
            number,
            complete_at: number - number % self.threads + self.threads,
        };
        let is_leader = ticket.complete_at == number + 1;
        if is_leader {
            self.lead(ticket, before);
        } else {
            self.follow(ticket)?;
        }
        Ok(BarrierWaitResult { is_leader })
    }

    /// Fails every wait whose round is not yet complete, and every later one. It cannot be undone.
    ///
    /// ```
    /// let barrier = croupier::Barrier::new(2);
    /// std::thread::scope(|scope| {
    ///     let worker = scope.spawn(|| barrier.wait_checked());
    ///     barrier.poison();
    ///     assert!(worker.join().unwrap().is_err());
    /// });
    /// ```
    pub fn poison(&self) {
        let mut before_poison = self
            .before_poison
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        // AcqRel: as for an arrival. A failed waiter sees what the poisoner did before.
        let before = self.state.fetch_or(POISONED, AcqRel);
        if before & POISONED == 0 {
            *before_poison = before;
        }
        drop(before_poison);
        self.bell.ring();
    }

    fn lead(&self, ticket: Ticket, before: u64) {
        // Before the ring, or a woken teammate could count itself into the next round first.
        self.count_in(ticket);
        if ticket.complete_at == self.lap {
            // Relaxed: it publishes nothing, and being a read-modify-write breaks no sequence.
            self.state.fetch_sub(self.lap * TICKET, Relaxed);
        }
        if before & SLEEPING != 0 {
            // A waiter of the next round may have set the flag again, and loses it here. Acquire:
            // pairs with its `fetch_or`, so it listened before this ring, wakes, and sets it anew.
            self.state.fetch_and(!SLEEPING, Acquire);
            self.bell.ring();
        }
    }

    fn follow(&self, ticket: Ticket) -> Result<(), Poisoned> {
        let (policy, core) = self.count_in(ticket);
        // Acquire: pairs with each arrival's `fetch_add`.
        let settled = || self.if_settled(ticket, self.state.load(Acquire));
        let state = policy
            .wait(settled, || core.is_wanted())
            .unwrap_or_else(|| self.sleep(ticket));
        if state & POISONED == 0 {
            Ok(())
        } else {
            self.outcome_of_poison(ticket)
        }
    }

    fn count_in(&self, ticket: Ticket) -> (&Policy, &Core) {
        let (policy, census) = self.machine.get_or_init(|| {
            let policy = Policy::new(self.threads as usize);
            let census = Census::new(policy.cpus);
            (policy, census)
        });
        (policy, census.arrive(ticket.number / self.threads))
    }

    /// No wake-up is lost. The flag is set on the word that the leader adds to, so either the leader
    /// sees the flag and rings, or the `fetch_or` sees the leader's arrival.
    fn sleep(&self, ticket: Ticket) -> u64 {
        loop {
            let heard = self.bell.listen();
            // Acquire: as in `follow`. Release: the leader that sees the flag rings after `listen`.
            if let Some(state) = self.if_settled(ticket, self.state.fetch_or(SLEEPING, AcqRel)) {
                return state;
            }
            self.bell.sleep(heard);
            // Look before setting the flag again, or the next leader would ring for nobody.
            if let Some(state) = self.if_settled(ticket, self.state.load(Acquire)) {
                return state;
            }
        }
    }

    fn if_settled(&self, ticket: Ticket, state: u64) -> Option<u64> {
        (state & POISONED != 0 || self.is_complete(ticket, state)).then_some(state)
    }

    #[cold]
    fn outcome_of_poison(&self, ticket: Ticket) -> Result<(), Poisoned> {
        let before = *self
            .before_poison
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if self.is_complete(ticket, before) {
            Ok(())
        } else {
            Err(Poisoned)
        }
    }

    fn is_complete(&self, ticket: Ticket, state: u64) -> bool {
        let arrivals = state / TICKET;
        // A count that does not include our own arrival has had a lap taken off since.
        let lapped = if arrivals <= ticket.number {
            self.lap
        } else {
            0
        };
        arrivals + lapped >= ticket.complete_at
    }

    /// A barrier whose count wraps after `rounds` more rounds.
    #[cfg(all(test, feature = "harness"))]
    pub(super) fn about_to_wrap(n: usize, rounds: u64) -> Self {
        let new = Self::new(n);
        Self {
            state: AtomicU64::new((new.lap - rounds * new.threads) * TICKET),
            ..new
        }
    }
}

impl fmt::Debug for Barrier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Barrier")
            .field("threads", &self.threads)
            .finish_non_exhaustive()
    }
}

#[cfg(feature = "harness")]
impl super::Shared for Barrier {
    fn new(threads: usize) -> Self {
        Self::new(threads)
    }

    fn wait(&self) -> bool {
        self.wait().is_leader()
    }
}
