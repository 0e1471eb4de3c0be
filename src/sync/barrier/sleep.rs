//! Waiting for a round to end, and waking those who sleep through it.
//!
//! A waiter that makes room for a teammate sleeps on its core's word, so that the teammate can wake it
//! without an interrupt. Any other sleeps on the shared word, where one system call wakes all.
//!
//! No wake-up is lost. A sleeper raises its flag on the word whose change ends the round, so either it
//! sees the round over and stays awake, or the thread that ends it sees the flag. That thread wakes
//! every sleeper but those for whom another holds the [`Duty`].

use super::state::{Flag, State};
use super::{Barrier, Ticket};
use crate::sync::shim::{current_cpu, machine};
use crate::sync::wait::{CoreSleepers, Deadline, Duty, Mode, Policy, Turn};

pub(super) struct Waiter<'a> {
    pub(super) barrier: &'a Barrier,
    pub(super) ticket: Ticket,
    pub(super) deadline: Deadline,
}

/// Where a waiter sleeps.
#[derive(Clone, Copy)]
enum Word<'a> {
    Shared,
    Core(&'a CoreSleepers),
}

/// What a waiter that holds a [`Duty`] does with it when it has to sleep too.
enum HandOff {
    /// Keeps it, is woken from the shared word, and passes the wake on: one interrupt to a core.
    Relay,
    /// Leaves it to the thread that ends the round, which spares the sleepers a second hop.
    HandBack,
}

impl Waiter<'_> {
    /// Returns the state that ended the wait.
    pub(super) fn wait(&self) -> State {
        let (history, cpu) = (self.barrier.history.get(), current_cpu());
        // Counted now and not on arriving, since a thread needs its core until it waits.
        let core = history.and_then(|history| history.count_in(cpu, self.ticket.round));
        let policy = match history {
            None => Policy::new(self.barrier.threads as usize, machine()).thrifty(),
            Some(history) if history.tuner.mode() == Mode::Awake => history.policy,
            Some(_) => return self.sleep(Word::Shared),
        };
        // With no census, a team that fits its cores is taken to be spread over them.
        let in_the_way = || core.map_or(!policy.fits(), |core| core.census.expects_more());
        let sleepers = core.map(|core| &core.sleepers);
        let own_word = sleepers.map_or(Word::Shared, Word::Core);
        match policy.give_way(cpu, || self.look(), in_the_way) {
            Turn::Ready(state) => return state,
            Turn::MakeRoom => return self.sleep(own_word),
            Turn::GaveUp => return self.sleep(Word::Shared),
            Turn::Alone => {}
        }

        let duty = sleepers.and_then(|sleepers| sleepers.claim(self.ticket.round));
        let (settled, spun) = policy.spin(|| self.look());
        if let Some(history) = history {
            history.add_spin(cpu, spun);
        }
        let Some(duty) = duty else {
            return settled.unwrap_or_else(|| self.sleep(Word::Shared));
        };
        let hand_off = match policy.relays {
            true => HandOff::Relay,
            false => HandOff::HandBack,
        };
        let state = match (settled, hand_off) {
            (Some(state), _) => state,
            (None, HandOff::Relay) => self.sleep(Word::Shared),
            (None, HandOff::HandBack) => match self.announce(own_word) {
                // The round ended while the duty was ours.
                Some(state) => state,
                // The core's sleepers are unclaimed again, so the duty has lapsed.
                None => return self.sleep(own_word),
            },
        };
        duty.wake();
        state
    }

    fn sleep(&self, word: Word) -> State {
        let wakes = match word {
            Word::Shared => &self.barrier.shared.sleepers,
            Word::Core(sleepers) => &sleepers.wakes,
        };
        loop {
            // Looking first spares the next round's last arrival a wake for nobody.
            if let Some(state) = self.look() {
                return state;
            }
            let key = wakes.prepare();
            if let Some(state) = self.announce(word) {
                return state;
            }
            wakes.sleep(key, self.deadline);
        }
    }

    /// Has the thread that ends the round wake `word`, unless the wait is over already.
    fn announce(&self, word: Word) -> Option<State> {
        let flag = match word {
            Word::Shared => Flag::SharedSleepers,
            Word::Core(sleepers) => {
                sleepers.enrol(self.ticket.round);
                Flag::CoreSleepers
            }
        };
        self.if_settled(self.barrier.shared.state.raise(flag))
    }

    /// The state, if the wait is over. Past the deadline it always is.
    #[inline]
    fn look(&self) -> Option<State> {
        if self.deadline.has_passed() {
            return Some(self.barrier.time_out(self.ticket));
        }
        self.if_settled(self.barrier.shared.state.load())
    }

    #[inline]
    pub(super) fn if_settled(&self, state: State) -> Option<State> {
        (state.count() >= self.ticket.complete_at || state.has(Flag::Poisoned)).then_some(state)
    }
}

impl Barrier {
    /// For the thread that ended a round or poisoned the barrier, and saw these flags as it did.
    pub(super) fn wake(&self, seen: State) {
        self.shared.state.lower_sleepers(seen);
        if seen.has(Flag::SharedSleepers) {
            self.shared.sleepers.wake_all();
        }
        if seen.has(Flag::CoreSleepers) {
            let history = self
                .history
                .get()
                .expect("the sleeper found its core there");
            // Our own core last, since whoever wakes there may preempt us.
            let cores = history.cores.ending_with(current_cpu().unwrap_or(0));
            cores
                .filter_map(|core| core.sleepers.claim_any())
                .for_each(Duty::wake);
        }
    }
}
