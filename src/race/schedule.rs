//! Running a plan, block by block.

use super::judge::{self, gate::Gate};
use super::plan::Block;
use super::tally::Tally;
use super::{Cell, ExtraTrials, Failure, Faulty, LOAD, Plan, Race, Results, Situation, Turn};
use crate::random::Stream;
use crate::signals::Latch;
use crate::stats::Test;
use crate::units::counted;
use std::time::Duration;

/// A block is given up after this many suspensions, or a tool like `cpulimit` would never let it end.
const MOST_SUSPENSIONS: u32 = 20;

/// All that a schedule needs of the machine.
pub(super) trait World {
    /// Sets a situation up, until the next is.
    fn enter(&mut self, situation: &Situation) -> Result<(), Failure>;

    /// What has passed since the last call. None if the process was suspended meanwhile.
    fn lap(&mut self) -> Option<Lap>;
}

pub(super) struct Lap {
    pub(super) time: Duration,
    /// Periods in which the cgroup ran out of quota.
    pub(super) throttled: u64,
}

pub(crate) enum Progress<'a> {
    /// The least time that the trials will take.
    Planned(Duration),
    /// With the share of the run that is done.
    Ran(&'a Situation, f64),
}

pub(super) struct Schedule<'a, W> {
    pub(super) plan: &'a Plan<'a>,
    pub(super) world: &'a mut W,
    pub(super) pins: &'a [usize],
    pub(super) interrupt: &'a Latch,
    pub(super) progress: &'a dyn Fn(Progress),
}

struct Session<'a, W> {
    schedule: Schedule<'a, W>,
    tallies: Vec<Tally<'a>>,
    results: Results,
    random: Stream,
    elapsed: Duration,
    /// The planned time of the blocks so far, of those that the plan has, and of all that it may have.
    planned: [Duration; 3],
    /// How often a block was run again after a suspension.
    repeats: u64,
}

/// The run ends early, for a reason that the results have.
struct Cut;

impl<W: World> Schedule<'_, W> {
    /// Keeps every whole block, whatever ends the run.
    pub(super) fn run(self) -> Results {
        let (plan, rules) = (self.plan, &self.plan.rules);
        let most = |extra: ExtraTrials| {
            plan.races.iter().map(Race::block_time).sum::<Duration>() * extra.most_trials as u32
        };
        (self.progress)(Progress::Planned(plan.time()));
        let mut session = Session {
            schedule: self,
            tallies: plan.races.iter().map(Tally::new).collect(),
            results: Results {
                seed: rules.seed,
                pinned: rules.pinned,
                baseline: rules.baseline.clone(),
                margin: rules.until_decided.map(|_| rules.margin),
                gate_margin: rules.is_gate.then_some(rules.margin),
                notes: plan.notes.clone(),
                ..Results::default()
            },
            random: Stream::new(rules.seed, &[]),
            elapsed: Duration::ZERO,
            planned: [
                Duration::ZERO,
                plan.time(),
                plan.extra_trials.map_or(plan.time(), most),
            ],
            repeats: 0,
        };
        session.results.cut_short = session.run_plan().is_err();

        let mut results = session.results;
        let cells = session.tallies.into_iter().flat_map(|tally| tally.cells);
        results.cells = cells.filter(|cell| !cell.trials.is_empty()).collect();
        results.cells.iter_mut().for_each(Cell::summarise);
        if let repeats @ 1.. = session.repeats {
            let (blocks, verb) = (
                counted(repeats, "block"),
                if repeats == 1 { "was" } else { "were" },
            );
            let note = format!("the run was suspended, so {blocks} {verb} run again");
            results.notes.push(note);
        }
        results
    }
}

impl<W: World> Session<'_, W> {
    fn run_plan(&mut self) -> Result<(), Cut> {
        let plan = self.schedule.plan;
        for (index, race) in plan.races.iter().enumerate() {
            let mut blocks = race.blocks();
            self.run_race(index, |_| blocks.next())?;
        }
        plan.extra_trials
            .map_or(Ok(()), |extra| self.run_extra_trials(extra))
    }

    /// Gives each undecided race an equal share of the time that is left, again and again.
    fn run_extra_trials(&mut self, extra: ExtraTrials) -> Result<(), Cut> {
        let goes_on = |session: &Self, index: usize, end: Duration| {
            let tally = &session.tallies[index];
            let has_room = |cell: &Cell| cell.trials.len() < extra.most_trials;
            session.elapsed + tally.block_time() <= end
                && tally.cells.first().is_some_and(has_room)
                && !session.is_decided(tally)
        };
        loop {
            let is_open = |&index: &usize| goes_on(self, index, extra.time);
            let mut open = Vec::from_iter((0..self.tallies.len()).filter(is_open));
            if open.is_empty() {
                return Ok(());
            }
            // Idle races are decided sooner, and leave their time to the rest.
            open.sort_by_key(|&index| self.tallies[index].race.situation.count(&LOAD));
            for (left, index) in (1..=open.len() as u32).rev().zip(open) {
                let share = extra.time.saturating_sub(self.elapsed) / left;
                let end = self.elapsed + share.max(self.tallies[index].block_time());
                // The first block is owed, even if setting it up has used its share.
                let mut is_first = goes_on(self, index, extra.time);
                self.run_race(index, |session| {
                    let goes_on = std::mem::take(&mut is_first)
                        || goes_on(session, index, end.min(extra.time));
                    goes_on.then_some(Block::Timed)
                })?;
            }
        }
    }

    fn is_decided(&self, tally: &Tally) -> bool {
        let sizes = || self.tallies.iter().map(|tally| tally.cells.len());
        let cells = Vec::from_iter(&tally.cells);
        match (self.results.margin, Gate::of(&self.results, sizes())) {
            (None, _) => false,
            (_, Some(gate)) => gate.is_decided(&cells),
            (margin, None) => judge::is_decided(&cells, Test::of_run(sizes(), margin)),
        }
    }

    /// Runs blocks for as long as `next` gives them.
    fn run_race(
        &mut self,
        index: usize,
        mut next: impl FnMut(&Self) -> Option<Block>,
    ) -> Result<(), Cut> {
        let (situation, mut has_entered) = (&self.schedule.plan.races[index].situation, false);
        while let Some(block) = next(self).filter(|_| !self.tallies[index].cells.is_empty()) {
            if self
                .schedule
                .plan
                .deadline
                .is_some_and(|deadline| self.elapsed > deadline)
            {
                let note = format!(
                    "the plan's time ran out during {situation}; name --trials to run it all"
                );
                self.results.notes.push(note);
                return Err(Cut);
            }
            if !std::mem::replace(&mut has_entered, true) {
                let entered = self.schedule.world.enter(situation);
                self.elapsed += self
                    .schedule
                    .world
                    .lap()
                    .map_or(Duration::ZERO, |lap| lap.time);
                entered.map_err(|failure| self.end_with(failure))?;
            }
            self.run_block(index, block)?;
            self.planned[0] += self.schedule.plan.races[index].block_time();
            (self.schedule.progress)(Progress::Ran(situation, self.share_done()));
        }
        Ok(())
    }

    /// A suspension or a fault starts the whole block again, since trials are compared within a block
    /// and the machine may have changed meanwhile.
    fn run_block(&mut self, index: usize, block: Block) -> Result<(), Cut> {
        let race = &self.schedule.plan.races[index];
        let turn = Turn {
            situation: &race.situation,
            seed: self.random.seed(),
            time: race.trial_time,
            records_latency: block == Block::Latency,
            pins: self.schedule.pins,
            interrupt: self.schedule.interrupt,
        };
        let mut suspensions = 0;
        'block: while suspensions < MOST_SUSPENSIONS {
            let contenders = &self.tallies[index].race.contenders;
            let mut order = Vec::from_iter(contenders.iter().copied().enumerate());
            self.random.shuffle(&mut order);
            let (mut measured, start) = (Vec::new(), self.elapsed);
            for (place, contender) in order {
                match (contender.run(&turn), self.schedule.world.lap()) {
                    (Ok(mut measurement), Some(lap)) => {
                        measurement.trial.throttled = lap.throttled;
                        measured.push((place, measurement));
                        self.elapsed += lap.time;
                        continue;
                    }
                    (Ok(_), None) => {
                        (suspensions, self.repeats) = (suspensions + 1, self.repeats + 1)
                    }
                    (
                        Err(Failure::Fault {
                            what,
                            spoils_the_rest,
                        }),
                        _,
                    ) => {
                        self.disqualify(&contender.identity().name, &race.situation, what);
                        (!spoils_the_rest).then_some(()).ok_or(Cut)?;
                    }
                    (Err(failure), _) => return Err(self.end_with(failure)),
                }
                continue 'block;
            }
            self.tallies[index].add(block, measured, self.elapsed - start);
            return Ok(());
        }
        Err(self.end_with(Failure::Fatal(format!(
            "{}: the process was suspended in {suspensions} tries at one block, so nothing can be timed",
            race.situation
        ))))
    }

    /// One wrong trial casts doubt on all of a backend's times.
    fn disqualify(&mut self, name: &str, situation: &Situation, what: String) {
        for Tally { race, cells, .. } in &mut self.tallies {
            if race.situation.kind == situation.kind {
                race.contenders.retain(|it| it.identity().name != name);
                cells.retain(|cell| cell.name() != name);
            }
        }
        let (backend, workload) = (name.to_owned(), situation.workload.clone());
        self.results.faulty.push(Faulty { backend, workload });
        self.results.add_failure(what);
    }

    fn end_with(&mut self, failure: Failure) -> Cut {
        if let Failure::Fatal(what) | Failure::Fault { what, .. } = failure {
            self.results.add_failure(what);
        }
        Cut
    }

    /// The run ends with its last possible block, or when its own blocks are done and its time is up.
    fn share_done(&self) -> f64 {
        let [done, least, most] = self.planned;
        let of_time = |extra: ExtraTrials| self.elapsed.div_duration_f64(extra.time);
        let of_time = self.schedule.plan.extra_trials.map_or(0.0, of_time);
        (done.div_duration_f64(most)).max(of_time.min(done.div_duration_f64(least)))
    }
}
