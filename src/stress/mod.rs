//! Hunting for faults in a backend, on real threads with seeded delays.

mod board;
mod own;

use crate::backend::{Backend, Handle};
use crate::bench::workload::Runner;
use crate::bench::{Contender, MAX_THREADS};
use crate::random::Stream;
use crate::signals::{Latch, was_suspended};
use crate::trial::{Conditions, Delay, Failure, Load};
use std::any::TypeId;
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

/// Short, so that many teams are formed and ended.
const EPISODE: Duration = Duration::from_millis(25);

/// A backend under stress.
#[derive(Clone)]
pub(crate) enum Subject {
    /// Every thread checks every other in every round.
    Barrier(fn(&Conditions, &Latch) -> Result<u64, Failure>),
    /// A workload's own checks are all that there is, for these thread counts.
    Workload(Runner, RangeInclusive<usize>),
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
        if TypeId::of::<B>() == TypeId::of::<Handle<crate::Barrier>>() {
            Self::Barrier(own::episode)
        } else {
            Self::Barrier(board::episode::<B>)
        }
    }

    /// For a contender that is no barrier: the first workload that it can run.
    pub(crate) fn workload(contender: &Contender) -> Self {
        let first = contender.workloads().next();
        let (workload, runner) = first.expect("a contender runs some workload");
        Self::Workload(runner, workload.threads.clone())
    }

    /// The thread counts that it can be stressed with.
    pub(crate) fn threads(&self) -> RangeInclusive<usize> {
        match self {
            Self::Barrier(_) => 1..=MAX_THREADS,
            Self::Workload(_, threads) => threads.clone(),
        }
    }

    /// Returns the number of rounds that were checked.
    fn episode(&self, conditions: &Conditions, interrupt: &Latch) -> Result<u64, Failure> {
        match self {
            Self::Barrier(episode) => episode(conditions, interrupt),
            Self::Workload(trial, _) => Ok(trial(conditions, interrupt)?.trial.rounds),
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
