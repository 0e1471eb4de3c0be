//! Hunting for faults in a backend, on real threads with seeded delays.

mod board;
mod own;

use crate::backend::{Backend, Handle};
use crate::bench::workload::{self, Runner, Workload};
use crate::random::Stream;
use crate::signals::{Latch, was_suspended};
use crate::trial::{Conditions, Delay, Failure, Load};
use std::any::TypeId;
use std::time::{Duration, Instant};

/// Short, so that many teams are formed and ended.
const EPISODE: Duration = Duration::from_millis(25);

/// A backend under stress, on one workload.
#[derive(Clone)]
pub(crate) struct Subject {
    pub(crate) workload: &'static Workload,
    checks: Checks,
}

#[derive(Clone)]
enum Checks {
    /// Every thread checks every other in every round.
    Barrier(fn(&Conditions, &Latch) -> Result<u64, Failure>),
    /// The workload's own.
    Workload(Runner),
}

/// What a hunt that found nothing has tried.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tried {
    pub(crate) episodes: u64,
    pub(crate) rounds: u64,
}

/// A hunt's first failure. A hunt with this seed and this one thread count starts where it was found.
#[derive(Debug)]
pub(crate) struct Finding {
    pub(crate) failure: Failure,
    pub(crate) seed: u64,
    pub(crate) threads: usize,
    pub(crate) load: usize,
}

pub(crate) struct Hunt<'a> {
    pub(crate) seed: u64,
    pub(crate) time: Duration,
    pub(crate) cpus: &'a [usize],
    pub(crate) interrupt: &'a Latch,
}

impl Subject {
    pub(crate) fn barrier<B: Backend>() -> Self {
        let is_own = TypeId::of::<B>() == TypeId::of::<Handle<crate::Barrier>>();
        Self {
            workload: workload::find("barrier").expect("it is built in"),
            checks: Checks::Barrier(if is_own {
                own::episode
            } else {
                board::episode::<B>
            }),
        }
    }

    pub(crate) fn workload((workload, runner): (&'static Workload, Runner)) -> Self {
        let checks = Checks::Workload(runner);
        Self { workload, checks }
    }

    /// Returns the number of rounds that were checked.
    fn episode(&self, conditions: &Conditions, interrupt: &Latch) -> Result<u64, Failure> {
        match self.checks {
            Checks::Barrier(episode) => episode(conditions, interrupt),
            Checks::Workload(trial) => Ok(trial(conditions, interrupt)?.trial.rounds),
        }
    }
}

impl Hunt<'_> {
    /// Tries each of the thread counts in turn, at least once and until the time is up.
    pub(crate) fn run(&self, subject: &Subject, thread_counts: &[usize]) -> Result<Tried, Finding> {
        let (mut spent, mut seed, mut tried) = (Duration::ZERO, self.seed, Tried::default());
        for &threads in thread_counts.iter().cycle() {
            if tried.episodes >= thread_counts.len() as u64 && spent >= self.time {
                break;
            }
            let start = Instant::now();
            let mut random = Stream::new(seed, &[]);
            let load = [0, 0, 1, self.cpus.len()][random.below(4)];
            let conditions = Conditions {
                delay: Delay::Chaos,
                ..Conditions::new(threads, load, seed, EPISODE)
            };
            let rounds = Load::start(load, self.cpus)
                .and_then(|_load| subject.episode(&conditions, self.interrupt));
            tried.rounds += rounds.map_err(|failure| Finding {
                failure,
                seed,
                threads,
                load,
            })?;
            let took = start.elapsed();
            // Time under Ctrl-Z is no hunting.
            spent += if was_suspended() { EPISODE } else { took };
            tried.episodes += 1;
            seed = random.seed();
        }
        Ok(tried)
    }
}
