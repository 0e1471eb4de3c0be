//! Running a plan, block by block.

use super::plan::{Block, Race};
use super::{Machine, Plan};
use crate::random::Stream;
use crate::record::bench::{Bench, Cell, Situation, Trial};
use crate::signals::Latch;
use crate::stats::Latencies;
use crate::sys::usage;
use crate::trial::{Conditions, Delay, Failure, Fault, Load};
use std::time::{Duration, Instant};

/// The default plan starts no block after this, however slow the machine turns out to be.
const DEADLINE: Duration = Duration::from_secs(57);

/// Runs `plan` until it is done, a backend fails or `interrupt` is raised, and keeps every whole
/// block. Between trials, `progress` hears how much of the plan's time has just been run.
///
/// Also returns whether the whole plan was run.
pub(crate) fn run(
    plan: &Plan,
    seed: u64,
    interrupt: &Latch,
    progress: &dyn Fn(&Situation, Duration),
) -> (Bench, bool) {
    let (cpus, pinned) = (&plan.machine.cpus, plan.pinned);
    let mut session = Session {
        machine: &plan.machine,
        pins: if pinned { cpus.clone() } else { Vec::new() },
        deadline: plan.within_a_minute.then(|| Instant::now() + DEADLINE),
        random: Stream::new(seed, &[]),
        interrupt,
        progress,
    };
    let mut bench = Bench {
        seed,
        pinned,
        notes: plan.notes.clone(),
        ..Bench::default()
    };
    let (started, accounted_before) = (Instant::now(), accounted_time(cpus));
    let mut complete = true;
    for race in &plan.races {
        let mut tallies = vec![Tally::default(); race.contenders.len()];
        let outcome = session.run_race(race, &mut tallies);
        bench.cells.extend(cells(race, tallies));
        if let Err(cut) = outcome {
            cut.note_in(&mut bench, race);
            complete = false;
            break;
        }
    }
    // The kernel counts idle time in hundredths of a second, too coarse for a shorter run.
    if started.elapsed() > Duration::from_secs(1) {
        let total = started.elapsed() * cpus.len() as u32;
        bench.foreign_load = accounted_time(cpus)
            .zip(accounted_before)
            .map(|(after, before)| {
                total
                    .saturating_sub(after.saturating_sub(before))
                    .div_duration_f64(total)
            });
    }
    (bench, complete)
}

/// The time that `cpus` have spent idle or running this process. The rest went to others.
fn accounted_time(cpus: &[usize]) -> Option<Duration> {
    Some(usage::idle_time(cpus)? + usage::process_cpu_time())
}

#[derive(Clone, Default)]
struct Tally {
    trials: Vec<Trial>,
    latencies: Latencies,
}

/// Why a race was not run to its end.
enum Cut {
    Deadline,
    /// With the contender whose trial it was.
    Failure(Failure, Option<usize>),
}

impl Cut {
    fn note_in(self, bench: &mut Bench, race: &Race) {
        let Situation {
            ref workload,
            threads,
            load,
            ..
        } = race.situation;
        let place = format!("{workload} with {threads} threads and load {load}");
        match self {
            Self::Deadline => bench.notes.push(format!(
                "the minute ran out during {place}; name --trials to run it all"
            )),
            Self::Failure(Failure::Interrupted, _) => {}
            Self::Failure(failure @ Failure::Fault { fault, .. }, Some(contender)) => {
                let name = &race.contenders[contender].name;
                bench.failure = Some(format!("backend {name} failed on {place}: {failure}"));
                // A wrong result casts doubt on all of a backend's times, a hang only on these.
                let doubtful =
                    |cell: &Cell| fault != Fault::Hang || cell.situation == race.situation;
                bench
                    .cells
                    .retain(|cell| !(cell.backend == *name && doubtful(cell)));
            }
            Self::Failure(failure, _) => bench.failure = Some(format!("{place}: {failure}")),
        }
    }
}

struct Session<'a> {
    machine: &'a Machine,
    pins: Vec<usize>,
    deadline: Option<Instant>,
    random: Stream,
    interrupt: &'a Latch,
    progress: &'a dyn Fn(&Situation, Duration),
}

impl Session<'_> {
    fn run_race(&mut self, race: &Race, tallies: &mut [Tally]) -> Result<(), Cut> {
        let Situation {
            ref workload,
            threads,
            load,
            work_ns,
            imbalance,
        } = race.situation;
        let delay = match work_ns {
            0 => Delay::None,
            _ => Delay::Work {
                mean: Duration::from_nanos(work_ns),
                imbalance,
            },
        };
        delay.calibrate();
        let _load = Load::start(load, &self.machine.cpus)
            .map_err(|error| Cut::Failure(error.into(), None))?;
        let mut order: Vec<_> = (0..tallies.len()).collect();
        for block in race.blocks() {
            if self
                .deadline
                .is_some_and(|deadline| Instant::now() > deadline)
            {
                return Err(Cut::Deadline);
            }
            // All of a block get the same games and the same work.
            let conditions = Conditions {
                delay,
                pins: self.pins.clone(),
                records_latency: block == Block::Latency,
                ..Conditions::new(threads, load, self.random.seed(), race.trial_time)
            };
            self.random.shuffle(&mut order);
            for &index in &order {
                let trial = race.contenders[index]
                    .runner(workload)
                    .expect("the plan checked");
                let throttled_before = self.throttled();
                let measured = trial(&conditions, self.interrupt)
                    .map_err(|failure| Cut::Failure(failure, Some(index)))?;
                let throttled = self.throttled().saturating_sub(throttled_before);
                match block {
                    Block::WarmUp => {}
                    Block::Latency => tallies[index].latencies.add(&measured.latencies),
                    Block::Timed => tallies[index].trials.push(Trial {
                        throttled,
                        ..measured.trial
                    }),
                }
                (self.progress)(&race.situation, race.trial_time);
            }
        }
        Ok(())
    }

    fn throttled(&self) -> u64 {
        self.machine
            .quota
            .as_ref()
            .and_then(|quota| quota.throttled_periods())
            .unwrap_or(0)
    }
}

/// Drops a block that was cut short, since its trials would lack their partners.
fn cells(race: &Race, tallies: Vec<Tally>) -> impl Iterator<Item = Cell> {
    let blocks = tallies
        .iter()
        .map(|tally| tally.trials.len())
        .min()
        .unwrap_or(0);
    let trial_time_ns = race.trial_time.as_nanos() as u64;
    race.contenders
        .iter()
        .zip(tallies)
        .filter(move |_| blocks > 0)
        .map(move |(contender, mut tally)| {
            tally.trials.truncate(blocks);
            let backend = (contender.name.as_str(), contender.role);
            Cell::summarising(
                backend,
                race.situation.clone(),
                trial_time_ns,
                tally.trials,
                tally.latencies,
            )
        })
}
