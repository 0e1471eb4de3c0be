//! Running a plan, block by block.

use super::cut::{Cause, Cut};
use super::meter::Measurement;
use super::plan::{Block, ExtraTrials, Race};
use super::stopwatch::Stopwatch;
use super::tally::Tally;
use super::{Allowance, Plan};
use crate::random::Stream;
use crate::record::bench::{Bench, Situation};
use crate::signals::Latch;
use crate::sync::wait::LONGEST_BAN;
use crate::trial::{Conditions, Delay, Failure, Load};
use std::time::Duration;

/// A block is given up after this many suspensions, or a tool like `cpulimit` would never let it end.
pub(crate) const MOST_SUSPENSIONS: u32 = 20;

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
        deadline: plan.deadline,
        stopwatch: Stopwatch::start(cpus),
        repeats: 0,
        was_busy: false,
        random: Stream::new(seed, &[]),
        interrupt,
        progress,
    };
    let mut tallies: Vec<_> = plan.races.iter().map(Tally::new).collect();
    let outcome = session.run_plan(&mut tallies, plan.extra_trials);
    session.stopwatch.end_lap();
    let mut bench = Bench {
        seed,
        pinned,
        margin: plan
            .extra_trials
            .and_then(|extra_trials| extra_trials.test.margin),
        foreign_load: session.stopwatch.foreign_load(),
        notes: plan.notes.clone(),
        cells: tallies.into_iter().flat_map(Tally::into_cells).collect(),
        ..Bench::default()
    };
    let complete = outcome.map_err(|cut| cut.note_in(&mut bench)).is_ok();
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

struct Session<'a> {
    machine: &'a Allowance,
    pins: Vec<usize>,
    deadline: Option<Duration>,
    stopwatch: Stopwatch<'a>,
    /// How often a block was run again after a suspension.
    repeats: u32,
    /// Whether the last race had busy threads.
    was_busy: bool,
    random: Stream,
    interrupt: &'a Latch,
    progress: &'a dyn Fn(&Situation, Duration),
}

impl Session<'_> {
    fn run_plan<'a>(
        &mut self,
        tallies: &mut [Tally<'a>],
        extra_trials: Option<ExtraTrials>,
    ) -> Result<(), Cut<'a>> {
        for tally in &mut *tallies {
            let mut blocks = tally.race.blocks();
            self.run_race(tally, |_, _| blocks.next())?;
        }
        extra_trials.map_or(Ok(()), |extra_trials| {
            self.run_until_decided(tallies, extra_trials)
        })
    }

    /// Gives each undecided race an equal share of the time that is left, again and again.
    fn run_until_decided<'a>(
        &mut self,
        tallies: &mut [Tally<'a>],
        extra_trials: ExtraTrials,
    ) -> Result<(), Cut<'a>> {
        let goes_on = |tally: &Tally, elapsed: Duration, end: Duration| {
            elapsed + tally.race.block_time() <= end
                && tally.trials() < extra_trials.most_trials
                && !tally.is_decided(extra_trials.test)
        };
        loop {
            let start = self.stopwatch.elapsed();
            let is_open = |tally: &&mut Tally| goes_on(tally, start, extra_trials.cap);
            let mut open: Vec<_> = tallies.iter_mut().filter(is_open).collect();
            if open.is_empty() {
                return Ok(());
            }
            // Idle races are decided sooner, and leave their time to the rest.
            open.sort_by_key(|tally| tally.race.situation.load);
            for (left, tally) in (1..=open.len() as u32).rev().zip(open) {
                let now = self.stopwatch.elapsed();
                let share =
                    (extra_trials.cap.saturating_sub(now) / left).max(tally.race.block_time());
                let end = extra_trials.cap.min(now + share);
                if goes_on(tally, now, end) {
                    self.run_race(tally, |tally, now| {
                        goes_on(tally, now, end).then_some(Block::Timed)
                    })?;
                }
            }
        }
    }

    /// Runs blocks for as long as `next` gives them, which hears how long the run has taken.
    fn run_race<'a>(
        &mut self,
        tally: &mut Tally<'a>,
        mut next: impl FnMut(&Tally, Duration) -> Option<Block>,
    ) -> Result<(), Cut<'a>> {
        let race = tally.race;
        let cut = |cause| Cut { race, cause };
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
        // What the process has learnt about its busy threads must not slow an idle race.
        if std::mem::replace(&mut self.was_busy, load > 0) && load == 0 {
            let ban = Duration::from_nanos(LONGEST_BAN);
            _ = self.interrupt.raised().recv_timeout(ban);
        }
        delay.calibrate();
        let _load = Load::start(load, &self.machine.cpus)
            .map_err(|failure| cut(Cause::Failure(failure, None)))?;
        let mut order: Vec<_> = (0..race.contenders.len()).collect();
        while let Some(block) = next(tally, self.stopwatch.elapsed()) {
            if self
                .deadline
                .is_some_and(|deadline| self.stopwatch.elapsed() > deadline)
            {
                return Err(cut(Cause::Deadline));
            }
            // All of a block get the same games and the same work.
            let conditions = Conditions {
                delay,
                pins: self.pins.clone(),
                records_latency: block == Block::Latency,
                ..Conditions::new(threads, load, self.random.seed(), race.trial_time)
            };
            self.random.shuffle(&mut order);
            let measurements = self.run_block(race, &conditions, &order).map_err(cut)?;
            for (&contender, measurement) in order.iter().zip(&measurements) {
                tally.add(contender, block, measurement);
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
    ) -> Result<Vec<Measurement>, Cause> {
        let (mut measurements, mut furthest, mut suspensions) = (Vec::new(), 0, 0);
        while let Some(&index) = order.get(measurements.len()) {
            let measured = self.run_trial(race, conditions, index);
            measurements.push(measured.map_err(|failure| Cause::Failure(failure, Some(index)))?);
            if self.stopwatch.restart_if_suspended() {
                suspensions += 1;
                if suspensions == MOST_SUSPENSIONS {
                    return Err(Cause::Suspensions(suspensions));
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
