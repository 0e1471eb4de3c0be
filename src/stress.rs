//! Hunting for faults in a backend, on real threads with seeded delays.

use crate::random::Stream;
use crate::signals::{Clock, Latch};
use crate::trial::{Choices, Conditions, Delay, Failure, Load, Runner, drawn};
use std::time::Duration;

/// Short, so that many teams are formed and ended.
const EPISODE: Duration = Duration::from_millis(25);

/// The part of a structure's time that has no histories.
const UNSTAMPED: u32 = 8;

type Team<'a> = &'a dyn Fn(&Conditions) -> Result<u64, Failure>;

/// Returns the number of rounds that were checked.
pub(crate) type Episode = fn(&Conditions, &Latch) -> Result<u64, Failure>;

/// What is tried on a backend.
#[derive(Clone, Copy)]
pub(crate) enum Check {
    /// The checks of a timed trial.
    OfWorkload(Runner),
    /// Closer ones, which would be too slow for that.
    Own(Episode),
    /// Recorded histories, and then for a while the timed trial. The stamps of a history are fences, which
    /// hide reorderings.
    Histories(Episode, Runner),
}

/// What a hunt that found nothing has tried.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tried {
    pub(crate) teams: u64,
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
    /// draws its parameters from `choices`.
    pub(crate) fn run(
        &self,
        check: Check,
        thread_counts: &[usize],
        choices: &Choices,
    ) -> Result<Tried, Finding> {
        let hunt = |time, team: Team| self.of_teams(time, thread_counts, choices, team);
        let trials =
            |time, run: Runner| hunt(time, &|it| Ok(run(it, self.interrupt)?.trial.rounds));
        match check {
            Check::OfWorkload(run) => trials(self.time, run),
            Check::Own(episode) => hunt(self.time, &|it| episode(it, self.interrupt)),
            Check::Histories(episode, run) => {
                let tried = hunt(self.time - self.time / UNSTAMPED, &|it| {
                    episode(it, self.interrupt)
                })?;
                trials(self.time / UNSTAMPED, run).and(Ok(tried))
            }
        }
    }

    fn of_teams(
        &self,
        time: Duration,
        thread_counts: &[usize],
        choices: &Choices,
        team: Team,
    ) -> Result<Tried, Finding> {
        let (mut spent, mut seed, mut tried) = (Duration::ZERO, self.seed, Tried::default());
        for (episode, &threads) in thread_counts.iter().cycle().enumerate() {
            if episode >= thread_counts.len() && spent >= time {
                break;
            }
            let mut clock = Clock::start();
            let mut random = Stream::new(seed, &[]);
            let load = [0, 0, 1, self.cpus.len()][random.below(4)];
            let finding = move |failure| Finding {
                failure,
                seed,
                threads,
                load,
            };
            let _load = Load::start(load, self.cpus).map_err(finding)?;
            // A team that ends early is followed by another.
            let end = spent + EPISODE;
            while spent < end {
                let conditions = Conditions {
                    delay: Delay::Chaos,
                    parameters: drawn(choices, &mut random),
                    ..Conditions::new(threads, load, seed, EPISODE)
                };
                tried.rounds += team(&conditions).map_err(finding)?;
                tried.teams += 1;
                seed = random.seed();
                // Time under Ctrl-Z is no hunting, but a team that was suspended has still had its turn.
                spent += clock.lap().unwrap_or(EPISODE);
            }
        }
        Ok(tried)
    }
}
