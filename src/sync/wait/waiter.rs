//! One thread's wait for the rest of its team.
//!
//! A waiter that makes room for a teammate sleeps on its core's word, so that the teammate can wake it
//! without an interrupt. Any other sleeps on the shared word, where one system call wakes all.
//!
//! No wake-up is lost. A sleeper raises a flag on the word whose change ends the wait, so either it
//! sees the wait over and stays awake, or the thread that ends it sees the flag. That thread wakes
//! every sleeper but those for whom another holds the duty.

use super::core_sleepers::CoreSleepers;
use super::selector::Mode;
use super::{Deadline, EventCount, History, Policy, Yielded};
use crate::sync::shim::machine;

/// What a waiter waits for.
pub(crate) trait Goal {
    type Outcome;

    /// Some once the wait is over, which past its deadline it must be.
    fn look(&self) -> Option<Self::Outcome>;

    /// Has whoever ends the wait wake these sleepers, unless it is over already.
    fn announce(&self, sleepers: Sleepers) -> Option<Self::Outcome>;

    /// The word that all cores share.
    fn shared_word(&self) -> &EventCount;

    fn deadline(&self) -> Deadline {
        Deadline::NEVER
    }

    /// Whether one event releases every waiter. In a tree a parent releases its children, so a child
    /// must not hold the duty of waking that parent.
    fn releases_all_at_once(&self) -> bool {
        true
    }

    /// Whether the thread that ends the wait needs this CPU, although the census has counted it.
    fn releaser_needs(&self, _cpu: usize) -> bool {
        false
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Sleepers {
    /// On [`Goal::shared_word`].
    Shared,
    /// On the words that [`History::wake_cores`] wakes.
    ByCore,
}

pub(crate) struct Waiter<'a, G> {
    pub(crate) goal: G,
    pub(crate) threads: usize,
    pub(crate) round: u64,
    /// It must have counted the waiter in, on `cpu`.
    pub(crate) history: Option<&'a History>,
    pub(crate) cpu: Option<usize>,
}

/// Where a waiter sleeps.
#[derive(Clone, Copy)]
enum Word<'a> {
    Shared,
    Core(&'a CoreSleepers),
}

/// What a waiter that holds a duty does with it when it has to sleep too.
enum HandOff {
    /// Keeps it, is woken from the shared word, and passes the wake on: one interrupt to a core.
    Relay,
    /// Leaves it to the thread that ends the round, which spares the sleepers a second hop.
    HandBack,
}

impl<G: Goal> Waiter<'_, G> {
    pub(crate) fn wait(&self) -> G::Outcome {
        let (goal, history, cpu) = (&self.goal, self.history, self.cpu);
        let policy = match history {
            None => Policy::new(self.threads, machine()).with_short_spins(),
            Some(history) if history.tuner.mode() == Mode::Awake => history.policy,
            Some(_) => return self.sleep(Word::Shared),
        };
        let core = history.zip(cpu).map(|(history, cpu)| history.cores.of(cpu));
        let in_the_way = || match core.zip(cpu) {
            Some((core, cpu)) => core.census.expects_more() || goal.releaser_needs(cpu),
            // With no census, a team that fits its cores is taken to be spread over them.
            None => !policy.fits(),
        };
        let sleepers = core
            .filter(|_| goal.releases_all_at_once())
            .map(|core| &core.sleepers);
        let own_word = sleepers.map_or(Word::Shared, Word::Core);
        match policy.yield_while_wanted(cpu, || goal.look(), in_the_way) {
            Yielded::Ready(outcome) => return outcome,
            Yielded::SleepForTeammate => return self.sleep(own_word),
            Yielded::Sleep => return self.sleep(Word::Shared),
            Yielded::Spin => {}
        }

        let duty = sleepers.and_then(|sleepers| sleepers.claim(self.round));
        let (settled, spun) = policy.spin(|| goal.look());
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
        let outcome = match (settled, hand_off) {
            (Some(outcome), _) => outcome,
            (None, HandOff::Relay) => self.sleep(Word::Shared),
            (None, HandOff::HandBack) => match self.announce(own_word) {
                // The round ended while the duty was ours.
                Some(outcome) => outcome,
                // The core's sleepers are unclaimed again, so the duty has lapsed.
                None => return self.sleep(own_word),
            },
        };
        duty.wake();
        outcome
    }

    fn sleep(&self, word: Word) -> G::Outcome {
        let wakes = match word {
            Word::Shared => self.goal.shared_word(),
            Word::Core(sleepers) => &sleepers.wakes,
        };
        let (look, announce) = (|| self.goal.look(), || self.announce(word));
        wakes.sleep_until(look, announce, self.goal.deadline())
    }

    fn announce(&self, word: Word) -> Option<G::Outcome> {
        self.goal.announce(match word {
            Word::Shared => Sleepers::Shared,
            Word::Core(sleepers) => {
                sleepers.enrol(self.round);
                Sleepers::ByCore
            }
        })
    }
}
