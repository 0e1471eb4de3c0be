//! The adaptive barrier.
//!
//! Each arrival takes a ticket with one `fetch_add`. Tickets `k * n` to `k * n + n - 1` form round
//! `k`, however many threads call, and the last of them leads. That same `fetch_add` releases the
//! round, because waiters watch the ticket counter itself: nothing is reset and nothing more is
//! stored, so a round of two threads costs each of them one cache miss.
//!
//! Sleepers lie on a bell that belongs to their core, and flag it in the counter's word. The leader
//! rings each flagged bell. But waking a thread on another core takes an interrupt, so the last waiter
//! to arrive on a core takes that core's flag down, and rings the bell itself after the round. If it
//! has to sleep too, it hands that duty back, or on a crowded core has the leader wake only itself.
//!
//! No wake-up is lost. A sleeper raises its flag on the word that the leader adds to, so either it
//! sees the round complete and stays awake, or the flag is up before the leader arrives. From then on
//! the flag is only ever taken down by a thread that will ring after the round, or raise it again.

#[cfg(all(test, croupier_loom))]
mod loom_tests;
#[cfg(test)]
mod tests;

use super::wait::shim::atomic::AtomicU64;
use super::wait::shim::sync::Mutex;
use super::wait::shim::{MODEL, array_of, const_fn, current_cpu};
use super::wait::{Census, EventCount, Padded, PerCpu, Policy, Turn};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::{OnceLock, PoisonError};
use std::{error, fmt};

/// Cores share these bells in turn.
const CORE_BELLS: usize = if MODEL { 2 } else { 15 };
/// One more bell, for waiters that sleep while they owe their core's bell a ring.
const RELAY: usize = CORE_BELLS;
const BELLS: usize = CORE_BELLS + 1;

/// Bit `b` of the state says that somebody may be asleep on bell `b`.
const SLEEPERS: u64 = (1 << BELLS) - 1;
const POISONED: u64 = 1 << 16;
const TICKET: u64 = 1 << 17;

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
    /// `TICKET` times the arrivals so far, plus the flags `SLEEPERS` and `POISONED`.
    state: Padded<AtomicU64>,
    threads: u64,
    /// A whole number of rounds, which is taken off the count each time that it gets there. A
    /// surplus caller would miss its release only by not looking for a whole lap, 2^46 arrivals.
    lap: u64,
    /// The state just before it was poisoned. Later arrivals take tickets too, but end no round.
    before_poison: Mutex<u64>,
    bells: [EventCount; BELLS],
    /// Made at the first wait, which `new` cannot do and stay `const`.
    machine: OnceLock<Machine>,
}

/// What a barrier has learnt about where it runs.
struct Machine {
    policy: Policy,
    censuses: PerCpu<Census>,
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
                state: Padded(AtomicU64::new(0)),
                threads,
                lap: (1 << 46) / threads * threads,
                before_poison: Mutex::new(0),
                bells: array_of!(EventCount::new()),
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
        let before = self.state.0.fetch_add(TICKET, AcqRel);
        if before & POISONED != 0 {
            return Err(Poisoned);
        }
        let number = before / TICKET;
        let round = number / self.threads;
        let ticket = Ticket {
            number,
            complete_at: (round + 1) * self.threads,
        };
        let (machine, cpu) = (self.machine(), current_cpu());
        machine.censuses.of(cpu).arrive(round);
        let is_leader = ticket.complete_at == number + 1;
        if is_leader {
            self.lead(ticket, before);
        } else if self.follow(ticket, before, cpu, machine) & POISONED != 0 {
            self.outcome_of_poison(ticket)?;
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
        let before = self.state.0.fetch_or(POISONED, AcqRel);
        if before & POISONED == 0 {
            *before_poison = before;
        }
        drop(before_poison);
        self.bells.iter().for_each(EventCount::wake_all);
    }

    fn machine(&self) -> &Machine {
        self.machine.get_or_init(|| {
            let policy = Policy::new(self.threads as usize);
            Machine {
                censuses: PerCpu::new(|| Census::new(policy.fits)),
                policy,
            }
        })
    }

    fn lead(&self, ticket: Ticket, before: u64) {
        if ticket.complete_at == self.lap {
            // Relaxed: it publishes nothing, and being a read-modify-write breaks no sequence.
            self.state.0.fetch_sub(self.lap * TICKET, Relaxed);
        }
        let sleepers = before & SLEEPERS;
        if sleepers != 0 {
            self.wake(sleepers);
        }
    }

    fn wake(&self, sleepers: u64) {
        // A waiter of the next round may have raised a flag again, and loses it here. Acquire: pairs
        // with its `fetch_or`, so it listened before this ring, wakes, and raises the flag anew.
        self.state.0.fetch_and(!sleepers, Acquire);
        // Our own core's last, since whoever wakes there may preempt us.
        let own = current_cpu() % CORE_BELLS;
        let bells = (1..=BELLS).map(|step| (own + step) % BELLS);
        bells
            .filter(|bell| sleepers & 1 << bell != 0)
            .for_each(|bell| self.bells[bell].wake_all());
    }

    /// Returns the state that ended the wait.
    fn follow(&self, ticket: Ticket, before: u64, cpu: usize, machine: &Machine) -> u64 {
        let (bell, census) = (cpu % CORE_BELLS, machine.censuses.of(cpu));
        let settled = || self.look(ticket);
        match machine
            .policy
            .give_way(cpu, settled, || census.expects_more())
        {
            Turn::Ready(state) => state,
            Turn::MustSleep => self.sleep(ticket, bell, false),
            Turn::Alone => {
                let flag = 1 << bell;
                // Acquire: as in `wake`, for whoever raised the flag.
                let on_duty =
                    before & flag != 0 && self.state.0.fetch_and(!flag, Acquire) & flag != 0;
                let state = match machine.policy.spin(settled) {
                    Some(state) => state,
                    None if on_duty && machine.policy.relays => self.sleep(ticket, RELAY, false),
                    None => return self.sleep(ticket, bell, on_duty),
                };
                if on_duty {
                    self.bells[bell].wake_all();
                }
                state
            }
        }
    }

    /// A thread `on_duty` owes this bell a ring, and hands that back by raising the flag.
    fn sleep(&self, ticket: Ticket, bell: usize, mut on_duty: bool) -> u64 {
        let (flag, bell) = (1 << bell, &self.bells[bell]);
        loop {
            let heard = bell.prepare();
            // Acquire: as in `look`. Release: whoever sees the flag rings after our `listen`.
            if let Some(state) = self.if_settled(ticket, self.state.0.fetch_or(flag, AcqRel)) {
                // The leader came while the flag was down.
                if on_duty {
                    bell.wake_all();
                }
                return state;
            }
            on_duty = false;
            bell.sleep(heard);
            // Look before raising the flag again, or the next leader would ring for nobody.
            if let Some(state) = self.look(ticket) {
                return state;
            }
        }
    }

    fn look(&self, ticket: Ticket) -> Option<u64> {
        // Acquire: pairs with each arrival's `fetch_add`.
        self.if_settled(ticket, self.state.0.load(Acquire))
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
    #[cfg(test)]
    pub(super) fn about_to_wrap(n: usize, rounds: u64) -> Self {
        let new = Self::new(n);
        Self {
            state: Padded(AtomicU64::new((new.lap - rounds * new.threads) * TICKET)),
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
