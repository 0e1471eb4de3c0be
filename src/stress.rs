//! Hunting for faults in a backend, on real threads with seeded delays.

use crate::random::Stream;
use crate::signals::{Clock, Latch};
use crate::trial::{Conditions, Delay, Failure, Load, Parameter, Runner};
use std::time::Duration;

/// Short, so that many teams are formed and ended.
const EPISODE: Duration = Duration::from_millis(25);

/// Returns the number of rounds that were checked.
pub(crate) type Episode = fn(&Conditions, &Latch) -> Result<u64, Failure>;

/// What is tried on a backend.
#[derive(Clone, Copy)]
pub(crate) enum Check {
    /// The checks of a timed trial.
    OfWorkload(Runner),
    /// Closer ones, which would be too slow for that.
    Own(Episode),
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

impl Hunt<'_> {
    /// Tries each of the thread counts in turn, at least once and until the time is up. Each team
    /// draws one of the values of each of the `parameters`.
    pub(crate) fn run(
        &self,
        check: Check,
        thread_counts: &[usize],
        parameters: &[(&'static Parameter, &[f64])],
    ) -> Result<Tried, Finding> {
        let (mut spent, mut seed, mut tried) = (Duration::ZERO, self.seed, Tried::default());
        for &threads in thread_counts.iter().cycle() {
            if tried.episodes >= thread_counts.len() as u64 && spent >= self.time {
                break;
            }
            let mut clock = Clock::start();
            let mut random = Stream::new(seed, &[]);
            let load = [0, 0, 1, self.cpus.len()][random.below(4)];
            let draw = |&(own, values): &(_, &[f64])| (own, values[random.below(values.len())]);
            let conditions = Conditions {
                delay: Delay::Chaos,
                parameters: parameters.iter().map(draw).collect(),
                ..Conditions::new(threads, load, seed, EPISODE)
            };
            let rounds = Load::start(load, self.cpus).and_then(|_load| match check {
                Check::Own(episode) => episode(&conditions, self.interrupt),
                Check::OfWorkload(run) => Ok(run(&conditions, self.interrupt)?.trial.rounds),
            });
            tried.rounds += rounds.map_err(|failure| Finding {
                failure,
                seed,
                threads,
                load,
            })?;
            // Time under Ctrl-Z is no hunting.
            spent += clock.lap().unwrap_or(EPISODE);
            tried.episodes += 1;
            seed = random.seed();
        }
        Ok(tried)
    }
}
