//! Running a plan, block by block.

use super::judge::{self, gate::Gate, variants};
use super::plan::Block;
use super::tally::Tally;
use super::{Cell, Contender, ExtraTrials, Failure, Faulty, LOAD, Plan, Results, Situation, Turn};
use crate::grouping::sorted_by;
use crate::random::Stream;
use crate::stats::Test;
use crate::trial::Measurement;
use std::mem;
use std::time::Duration;

/// A block is given up after this many suspensions, or a tool like `cpulimit` would never let it end.
const MOST_SUSPENSIONS: u32 = 20;

/// All that a schedule needs of the machine.
pub(super) trait World {
    /// Sets a situation up, until the next is.
    fn enter(&mut self, situation: &Situation) -> Result<(), Failure>;

    fn run(&mut self, contender: &dyn Contender, turn: &Turn) -> Result<Measurement, Failure>;

    /// The time since the last call. None if the process was suspended meanwhile.
    fn lap(&mut self) -> Option<Duration>;

    /// Hears the share of the run that is done.
    fn advance(&self, _: &Situation, _done: f64) {}
}

struct Schedule<'a> {
    plan: &'a Plan<'a>,
    world: &'a mut dyn World,
    tallies: Vec<Tally<'a>>,
    results: Results,
    random: Stream,
    elapsed: Duration,
    /// What the blocks so far were planned to take.
    planned: Duration,
    /// How often a block was run again after a suspension.
    repeats: u64,
}

/// The run ends early, for a reason that the results have.
struct Cut;

/// Keeps every whole block, whatever ends the run.
pub(super) fn run(plan: &Plan, world: &mut dyn World) -> Results {
    let rules = &plan.rules;
    let mut schedule = Schedule {
        plan,
        world,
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
        planned: Duration::ZERO,
        repeats: 0,
    };
    schedule.results.cut_short = schedule.run_plan().is_err();

    let mut results = schedule.results;
    let cells = schedule.tallies.into_iter().flat_map(|tally| tally.cells);
    results.cells = cells.filter(|cell| !cell.trials.is_empty()).collect();
    results.cells.iter_mut().for_each(Cell::summarise);
    results.notes.extend(match schedule.repeats {
        0 => None,
        1 => Some("the run was suspended, so 1 block was run again".to_owned()),
        n => Some(format!(
            "the run was suspended, so {n} blocks were run again"
        )),
    });
    results
}

impl Schedule<'_> {
    fn run_plan(&mut self) -> Result<(), Cut> {
        let plan = self.plan;
        let mut blocks = Vec::from_iter(
            plan.races
                .iter()
                .map(|it| it.blocks().peekable())
                .enumerate(),
        );
        let load = |index: usize| plan.races[index].situation.get(&LOAD);
        for races in blocks.chunk_by_mut(|a, b| plan.interleaves_races && load(a.0) == load(b.0)) {
            let turn = if races.len() > 1 { 1 } else { usize::MAX };
            let mut is_open = true;
            while mem::take(&mut is_open) {
                for (index, blocks) in races.iter_mut() {
                    let mut these = blocks.take(turn);
                    self.run_race(*index, |_| these.next())?;
                    is_open |= blocks.peek().is_some();
                }
            }
        }
        let Some(extra) = self.plan.extra_trials else {
            return Ok(());
        };
        self.run_extra_trials(extra)?;
        for index in 0..self.tallies.len() {
            self.run_race(index, |it| {
                let cells = &it.tallies[index].cells;
                let has_room = cells.first()?.trials.len() < extra.to_confirm;
                (has_room && variants::is_promising(cells, it.test())).then_some(Block::Timed)
            })?;
        }
        Ok(())
    }

    /// Gives each undecided race an equal share of the time that is left, again and again.
    fn run_extra_trials(&mut self, extra: ExtraTrials) -> Result<(), Cut> {
        let goes_on = |schedule: &Self, index: usize, end: Duration| {
            let tally = &schedule.tallies[index];
            let has_room = |cell: &Cell| cell.trials.len() < extra.most_trials;
            schedule.elapsed + tally.block_time() <= end.min(extra.time)
                && tally.cells.first().is_some_and(has_room)
                && !schedule.is_decided(tally)
        };
        loop {
            let is_open = |&index: &usize| goes_on(self, index, extra.time);
            // Idle races are decided sooner, and leave their time to the rest.
            let load = |&index: &usize| self.plan.races[index].situation.get(&LOAD);
            let open = sorted_by((0..self.tallies.len()).filter(is_open), load);
            if open.is_empty() {
                return Ok(());
            }
            for (left, index) in (1..=open.len() as u32).rev().zip(open) {
                let share = extra.time.saturating_sub(self.elapsed) / left;
                let end = self.elapsed + share.max(self.tallies[index].block_time());
                self.run_race(index, |it| goes_on(it, index, end).then_some(Block::Timed))?;
            }
        }
    }

    fn is_decided(&self, tally: &Tally) -> bool {
        let cells = Vec::from_iter(&tally.cells);
        match (self.results.margin, Gate::of(&self.results, self.sizes())) {
            (None, _) => false,
            (_, Some(gate)) => gate.is_decided(&cells),
            (_, None) => judge::is_decided(&cells, self.test()),
        }
    }

    fn test(&self) -> Test {
        Test::of_run(self.sizes(), self.results.margin)
    }

    fn sizes(&self) -> impl Iterator<Item = usize> {
        self.tallies.iter().map(|tally| tally.cells.len())
    }

    /// Runs blocks for as long as `next` gives them.
    fn run_race(
        &mut self,
        index: usize,
        mut next: impl FnMut(&Self) -> Option<Block>,
    ) -> Result<(), Cut> {
        let (plan, mut has_entered) = (self.plan, false);
        let situation = &plan.races[index].situation;
        while let Some(block) = next(self).filter(|_| !self.tallies[index].cells.is_empty()) {
            if plan.deadline.is_some_and(|end| self.elapsed > end) {
                let note = format!("time ran out during {situation}; name --trials to run it all");
                self.results.notes.push(note);
                return Err(Cut);
            }
            if !mem::replace(&mut has_entered, true) {
                let entered = self.world.enter(situation);
                self.elapsed += self.world.lap().unwrap_or_default();
                entered.map_err(|failure| self.end_with(failure))?;
            }
            self.run_block(index, block)?;
            self.planned += plan.races[index].block_time();
            let done = plan.share_done(self.planned, self.elapsed);
            self.world.advance(situation, done);
        }
        Ok(())
    }

    /// A suspension or a fault starts the whole block again, since trials are compared within a block
    /// and the machine may have changed meanwhile.
    fn run_block(&mut self, index: usize, block: Block) -> Result<(), Cut> {
        let situation = &self.plan.races[index].situation;
        let turn = Turn {
            situation,
            seed: self.random.seed(),
            time: self.plan.races[index].trial_time,
            records_latency: block == Block::Latency,
        };
        let mut suspensions = 0;
        'block: while suspensions < MOST_SUSPENSIONS {
            let contenders = self.tallies[index].contenders.iter().copied();
            let mut order = Vec::from_iter(contenders.enumerate());
            self.random.shuffle(&mut order);
            let (mut measured, start) = (Vec::new(), self.elapsed);
            for (place, contender) in order {
                match (self.world.run(contender, &turn), self.world.lap()) {
                    (Ok(measurement), Some(time)) => {
                        measured.push((place, measurement));
                        self.elapsed += time;
                        continue;
                    }
                    (Ok(_), None) => {
                        (suspensions, self.repeats) = (suspensions + 1, self.repeats + 1)
                    }
                    (Err(Failure::Fault(what)), _) => self.disqualify(contender, situation, what),
                    (Err(Failure::LastingFault(what)), _) => {
                        self.disqualify(contender, situation, what);
                        return Err(Cut);
                    }
                    (Err(failure), _) => return Err(self.end_with(failure)),
                }
                continue 'block;
            }
            self.tallies[index].add(block, measured, self.elapsed - start);
            return Ok(());
        }
        Err(self.end_with(Failure::Fatal(format!(
            "{situation}: the process was suspended in {suspensions} tries at one block, so nothing can be timed"
        ))))
    }

    /// One wrong trial casts doubt on all of a backend's times.
    fn disqualify(&mut self, contender: &dyn Contender, situation: &Situation, what: String) {
        let backend = contender.identity().name.clone();
        let workload = situation.workload.clone();
        for (tally, race) in self.tallies.iter_mut().zip(&self.plan.races) {
            if race.situation.kind == situation.kind {
                tally.contenders.retain(|it| it.identity().name != backend);
                tally.cells.retain(|cell| cell.name() != backend);
            }
        }
        self.results.faulty.push(Faulty { backend, workload });
        self.results.add_failure(what);
    }

    fn end_with(&mut self, failure: Failure) -> Cut {
        if let Failure::Fatal(what) = failure {
            self.results.add_failure(what);
        }
        Cut
    }
}
