//! Running a plan, block by block.

use super::meter::Measurement;
use super::plan::{Block, Race};
use super::stopwatch::Stopwatch;
use super::{Machine, Plan};
use crate::random::Stream;
use crate::record::bench::{Bench, Cell, Situation, Trial};
use crate::signals::Latch;
use crate::stats::Latencies;
use crate::sync::wait::LONGEST_BAN;
use crate::trial::{Conditions, Delay, Failure, Fault, Load};
use std::time::Duration;

/// The default plan starts no block after this, however slow the machine turns out to be.
const DEADLINE: Duration = Duration::from_secs(57);

/// A block is given up after this many suspensions, or a tool like `cpulimit` would never let it end.
const MOST_SUSPENSIONS: u32 = 20;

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
        deadline: plan.within_a_minute.then_some(DEADLINE),
        stopwatch: Stopwatch::start(cpus),
        repeats: 0,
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
    let mut complete = true;
    let mut was_busy = false;
    for race in &plan.races {
        // What the process has learnt about its busy threads must not slow an idle race.
        if std::mem::replace(&mut was_busy, race.situation.load > 0) && !was_busy {
            _ = interrupt
                .raised()
                .recv_timeout(Duration::from_nanos(LONGEST_BAN));
        }
        let mut tallies = vec![Tally::default(); race.contenders.len()];
        let outcome = session.run_race(race, &mut tallies);
        bench.cells.extend(cells(race, tallies));
        if let Err(cut) = outcome {
            cut.note_in(&mut bench, race);
            complete = false;
            break;
        }
    }
    session.stopwatch.end_lap();
    bench.foreign_load = session.stopwatch.foreign_load();
    match session.repeats {
        0 => {}
        1 => bench
            .notes
            .push("the run was suspended, so 1 block was run again".to_owned()),
        n => bench.notes.push(format!(
            "the run was suspended, so {n} blocks were run again"
        )),
    }
    (bench, complete)
}

#[derive(Clone, Default)]
struct Tally {
    trials: Vec<Trial>,
    latencies: Latencies,
}

/// Why a race was not run to its end.
enum Cut {
    Deadline,
    Suspensions,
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
            Self::Suspensions => {
                bench.failure = Some(format!(
                    "{place}: the process was suspended in {MOST_SUSPENSIONS} tries at one block, \
                 so nothing can be timed"
                ))
            }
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
    deadline: Option<Duration>,
    stopwatch: Stopwatch<'a>,
    /// How often a block was run again after a suspension.
    repeats: u32,
    random: Stream,
    interrupt: &'a Latch,
    progress: &'a dyn Fn(&Situation, Duration),
}

impl Session<'_> {
    fn run_race(&mut self, race: &Race, tallies: &mut [Tally]) -> Result<(), Cut> {
        let Situation {
            threads,
            load,
            work_ns,
            imbalance,
            ..
        } = race.situation;
        let delay = match work_ns {
            0 => Delay::None,
            _ => Delay::Work {
                mean: Duration::from_nanos(work_ns),
                imbalance,
            },
        };
        delay.calibrate();
        let _load =
            Load::start(load, &self.machine.cpus).map_err(|failure| Cut::Failure(failure, None))?;
        let mut order: Vec<_> = (0..tallies.len()).collect();
        for block in race.blocks() {
            if self
                .deadline
                .is_some_and(|deadline| self.stopwatch.elapsed() > deadline)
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
            let measurements = self.run_block(race, &conditions, &order)?;
            for (&index, measured) in order.iter().zip(measurements) {
                match block {
                    Block::WarmUp => {}
                    Block::Latency => tallies[index].latencies.add(&measured.latencies),
                    Block::Timed => tallies[index].trials.push(measured.trial),
                }
            }
        }
        Ok(())
    }

    /// Measures each contender of `order`. A suspension starts the whole block again, since trials
    /// are compared within a block and the machine may have changed meanwhile.
    fn run_block(
        &mut self,
        race: &Race,
        conditions: &Conditions,
        order: &[usize],
    ) -> Result<Vec<Measurement>, Cut> {
        let (mut measurements, mut furthest, mut suspensions) = (Vec::new(), 0, 0);
        while let Some(&index) = order.get(measurements.len()) {
            let measured = self.run_trial(race, conditions, index);
            measurements.push(measured.map_err(|failure| Cut::Failure(failure, Some(index)))?);
            if self.stopwatch.restart_if_suspended() {
                suspensions += 1;
                if suspensions == MOST_SUSPENSIONS {
                    return Err(Cut::Suspensions);
                }
                self.repeats += 1;
                measurements.clear();
            } else if measurements.len() > furthest {
                furthest += 1;
                (self.progress)(&race.situation, race.trial_time);
            }
        }
        self.stopwatch.end_lap();
        Ok(measurements)
    }

    fn run_trial(
        &self,
        race: &Race,
        conditions: &Conditions,
        contender: usize,
    ) -> Result<Measurement, Failure> {
        let trial = race.contenders[contender]
            .runner(&race.situation.workload)
            .expect("the plan checked");
        let throttled_before = self.throttled();
        let mut measured = trial(conditions, self.interrupt)?;
        measured.trial.throttled = self.throttled().saturating_sub(throttled_before);
        Ok(measured)
    }

    fn throttled(&self) -> u64 {
        self.machine
            .quota
            .as_ref()
            .and_then(|quota| quota.throttled_periods())
            .unwrap_or(0)
    }
}

/// A contender with no timed block has no cell.
fn cells(race: &Race, tallies: Vec<Tally>) -> impl Iterator<Item = Cell> {
    let trial_time_ns = race.trial_time.as_nanos() as u64;
    race.contenders
        .iter()
        .zip(tallies)
        .filter(|(_, tally)| !tally.trials.is_empty())
        .map(move |(contender, tally)| {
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
