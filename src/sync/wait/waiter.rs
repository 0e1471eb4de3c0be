//! One thread's wait for the rest of its team.
//!
//! A waiter that makes room for a teammate sleeps on its core's word, so that the teammate can wake it
//! without an interrupt. Any other sleeps on the shared word, where one system call wakes all.
//!
//! No wake-up is lost. A sleeper raises a flag on the word whose change ends the wait, so either it
//! sees the wait over and stays awake, or the thread that ends it sees the flag. That thread wakes
//! every sleeper but those for whom another holds the duty.

use super::core_sleepers::CoreSleepers;
use super::spin::time_awake;
use super::tuner::Mode;
use super::{Deadline, EventCount, History, Policy, Yielded};
use crate::sync::shim::machine;

/// What a waiter waits for.
pub(crate) trait Goal {
    type Outcome;

    /// Some once the wait is over, which past its deadline it must be.
    fn look(&self) -> Option<Self::Outcome>;

    /// A cheaper look for a spin, which may be late with the news.
    #[inline]
    fn glance(&self) -> Option<Self::Outcome> {
        self.look()
    }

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

    /// Waits for a thread that has another core, with no team to make room for.
    fn spin_or_sleep(&self) -> Self::Outcome {
        Policy::new(1, machine()).spin_or_sleep(|| self.glance(), || self.sleep())
    }

    /// On the shared word.
    fn sleep(&self) -> Self::Outcome {
        let (look, announce) = (|| self.look(), || self.announce(Sleepers::Shared));
        (self.shared_word()).sleep_until(look, announce, self.deadline())
    }
}

/// A goal, or else None once the deadline has passed.
pub(crate) struct Until<G>(pub(crate) G, pub(crate) Deadline);

impl<G: Goal> Goal for Until<G> {
    type Outcome = Option<G::Outcome>;

    #[inline]
    fn look(&self) -> Option<Self::Outcome> {
        match self.0.look() {
            None => self.1.has_passed().then_some(None),
            outcome => Some(outcome),
        }
    }

    fn announce(&self, sleepers: Sleepers) -> Option<Self::Outcome> {
        self.0.announce(sleepers).map(Some)
    }

    fn shared_word(&self) -> &EventCount {
        self.0.shared_word()
    }

    fn deadline(&self) -> Deadline {
        self.1
    }

    fn releases_all_at_once(&self) -> bool {
        self.0.releases_all_at_once()
    }

    #[inline]
    fn releaser_needs(&self, cpu: usize) -> bool {
        self.0.releaser_needs(cpu)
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
    pub(crate) goal: &'a G,
    pub(crate) threads: usize,
    pub(crate) round: u64,
    /// It must have counted the waiter in, on `cpu`.
    pub(crate) history: Option<&'a History>,
    pub(crate) cpu: Option<usize>,
}

impl<G: Goal> Waiter<'_, G> {
    #[inline]
    pub(crate) fn wait(&self) -> G::Outcome {
        let Some(history) = self.history else {
            return self.wait_by(Policy::new(self.threads, machine()));
        };
        match history.tuner.mode() {
            Mode::Awake => self.wait_by(history.policy),
            Mode::Asleep => self.goal.sleep(),
            Mode::Timed => {
                let (start, outcome) = (time_awake(), self.wait_by(history.policy));
                history.add_time_awake(self.cpu, time_awake().saturating_sub(start));
                outcome
            }
        }
    }

    fn wait_by(&self, policy: Policy) -> G::Outcome {
        let (goal, history, cpu) = (self.goal, self.history, self.cpu);
        let core = history.zip(cpu).map(|(history, cpu)| history.cores.of(cpu));
        let in_the_way = || match core.zip(cpu) {
            Some((core, cpu)) => core.census.expects_more() || goal.releaser_needs(cpu),
            // With no census, a team that fits its cores is taken to be spread over them.
            None => !policy.fits(),
        };
        let sleepers = core
            .filter(|_| goal.releases_all_at_once())
            .map(|core| &core.sleepers);
        let yielded = policy.yield_while_wanted(cpu, || goal.look(), in_the_way);
        let mut duty = match (yielded, sleepers) {
            (Yielded::Ready(outcome), _) => return outcome,
            (Yielded::SleepForTeammate, Some(sleepers)) => return self.sleep_on(sleepers),
            (Yielded::SleepForTeammate | Yielded::Sleep, _) => return goal.sleep(),
            (Yielded::Spin, _) => sleepers.and_then(|sleepers| sleepers.claim(self.round)),
        };
        let sleep = || match sleepers.filter(|_| duty.is_some() && !policy.relays) {
            // A duty is kept and the wake relayed, which takes one interrupt to a core.
            None => goal.sleep(),
            // Or it is handed back, which spares the sleepers a second hop, unless the round has just ended.
            Some(sleepers) => self.enrol(sleepers).unwrap_or_else(|| {
                duty = None;
                self.sleep_on(sleepers)
            }),
        };
        let outcome = policy.spin_or_sleep(|| goal.glance(), sleep);
        if let Some(duty) = duty {
            duty.wake();
        }
        outcome
    }

    fn sleep_on(&self, sleepers: &CoreSleepers) -> G::Outcome {
        let (look, announce) = (|| self.goal.look(), || self.enrol(sleepers));
        (sleepers.wakes).sleep_until(look, announce, self.goal.deadline())
    }

    fn enrol(&self, sleepers: &CoreSleepers) -> Option<G::Outcome> {
        sleepers.enrol(self.round);
        self.goal.announce(Sleepers::ByCore)
    }
}
