//! A program's race: a first run as it is, one under the profiler, and then interleaved trials.

use super::runner::{FOR_EVER, Runner};
use super::survey::Survey;
use super::{Backend, Failure, Request, launch};
use crate::bench::{MOST_SUSPENSIONS, Stopwatch};
use crate::capi::profile::OPENMP_SETTINGS;
use crate::random::Stream;
use crate::record::program::{Cell, Program, Trial};
use crate::signals::Latch;
use crate::stats::Ranking;
use crate::trial::Load;
use std::env;
use std::time::Duration;

pub(crate) enum Progress {
    /// The least time that the trials will take.
    Planned(Duration),
    /// With the share of the race that is done.
    Ran { load: usize, done: f64 },
}

/// Keeps every whole block, whatever ends the race.
pub(crate) fn race(
    request: &Request,
    interrupt: &Latch,
    progress: &dyn Fn(Progress),
) -> (Program, Option<Failure>) {
    let words = request.words.iter();
    let mut record = Program {
        program: words.map(|word| word.display().to_string()).collect(),
        seed: request.seed,
        same_output: request.same_output,
        baseline: request.baseline.map(|one| one.name().to_owned()),
        margin: request.until_decided.map(|until| until.margin),
        ..Program::default()
    };
    let raced = Session::start(request, interrupt, progress, &mut record);
    let failure = raced.and_then(|session| session.finish(&mut record)).err();
    if let Some(failure) = failure
        .as_ref()
        .filter(|it| !matches!(it, Failure::Interrupted))
    {
        record.failure = Some(failure.to_string());
        record.last_lines = failure.last_lines().cloned();
    }
    (record, failure)
}

struct Session<'a> {
    request: &'a Request,
    progress: &'a dyn Fn(Progress),
    runner: Runner<'a>,
    backends: Vec<Backend>,
    /// The length of the first run.
    first: Duration,
    stopwatch: Stopwatch<'a>,
    random: Stream,
    /// The backend that is running, or was when the race failed.
    current: Option<Backend>,
}

impl<'a> Session<'a> {
    fn start(
        request: &'a Request,
        interrupt: &'a Latch,
        progress: &'a dyn Fn(Progress),
        record: &mut Program,
    ) -> Result<Self, Failure> {
        let mut runner = Runner::new(&request.input, request.same_output, interrupt)?;
        let untouched = launch::on(Backend::Pthread, &request.words, false)?;
        let first = Duration::from_secs_f64(runner.run(untouched, FOR_EVER, "untouched")?.seconds);
        let survey = Survey::take(&mut runner, &request.words, request.timeout(first, 0))?;
        let backends = request.backends_for(&survey)?;
        record.profile_seconds = Some(survey.run.seconds);
        record.barriers = survey.barriers;

        let runs = request.loads.len() * request.blocks().0 * backends.len();
        progress(Progress::Planned(first.mul_f64(runs as f64)));
        let mut stopwatch = Stopwatch::start(&request.machine.cpus);
        // A suspension so far has spoilt no trial.
        stopwatch.restart_if_suspended();
        Ok(Self {
            request,
            progress,
            runner,
            backends,
            first,
            stopwatch,
            random: Stream::new(request.seed, &[]),
            current: None,
        })
    }

    fn finish(mut self, record: &mut Program) -> Result<(), Failure> {
        let outcome = (self.request.loads.iter().enumerate()).try_for_each(|(index, &load)| {
            let mut trials = vec![Vec::new(); self.backends.len()];
            let outcome = self.run_load(index, load, &mut trials);
            let measured = self
                .backends
                .iter()
                .zip(trials)
                .filter(|(_, own)| !own.is_empty());
            (record.cells)
                .extend(measured.map(|(one, own)| Cell::summarising(one.name(), load, own)));
            outcome
        });
        if let (Err(Failure::Run { .. }), Some(backend)) = (&outcome, self.current) {
            // One wrong run casts doubt on all of a backend's times.
            record.cells.retain(|cell| cell.backend != backend.name());
        }
        record.foreign_load = self.stopwatch.foreign_load();
        let is_unset = |name: &&str| self.races_openmp() && env::var_os(name).is_some();
        record.unset = OPENMP_SETTINGS
            .into_iter()
            .filter(is_unset)
            .map(String::from)
            .collect();
        if self.runner.found_orphans {
            let note = "the program left processes running, which were killed; if they do its work, it must wait for them";
            record.notes.push(note.to_owned());
        }
        outcome
    }

    /// Each load gets an equal share of the time that is left.
    fn run_load(
        &mut self,
        index: usize,
        load: usize,
        trials: &mut [Vec<Trial>],
    ) -> Result<(), Failure> {
        let request = self.request;
        let _load = Load::start(load, &request.machine.cpus)?;
        let (start, (least, most)) = (self.stopwatch.elapsed(), request.blocks());
        let share = request.time().saturating_sub(start) / (request.loads.len() - index) as u32;
        for blocks in 1..=most {
            for (own, trial) in trials.iter_mut().zip(self.run_block(load)?) {
                own.push(trial);
            }
            let (spent, blocks_run) = (self.stopwatch.elapsed() - start, blocks as f64);
            let that_fit = blocks_run * share.div_duration_f64(spent);
            let planned = that_fit.floor().clamp(least as f64, most as f64);
            let done =
                (index as f64 + (blocks_run / planned).min(1.0)) / request.loads.len() as f64;
            (self.progress)(Progress::Ran { load, done });
            if blocks_run >= planned || self.is_decided(trials) {
                break;
            }
        }
        Ok(())
    }

    /// One trial of each backend, in their order. A suspension stops the busy threads and not the
    /// program, so it starts the block again.
    fn run_block(&mut self, load: usize) -> Result<Vec<Trial>, Failure> {
        let timeout = self.request.timeout(self.first, load);
        let mut order = Vec::from_iter(0..self.backends.len());
        self.random.shuffle(&mut order);
        'block: for _ in 0..MOST_SUSPENSIONS {
            let mut trials = vec![None; order.len()];
            for &index in &order {
                let backend = *self.current.insert(self.backends[index]);
                let command = launch::on(backend, &self.request.words, self.races_openmp())?;
                let how = format!("on {}", backend.name());
                trials[index] = Some(self.runner.run(command, timeout, &how)?);
                if self.stopwatch.restart_if_suspended() {
                    continue 'block;
                }
            }
            self.stopwatch.end_lap();
            return Ok(trials.into_iter().flatten().collect());
        }
        Err(Failure::Suspended(MOST_SUSPENSIONS))
    }

    fn is_decided(&self, trials: &[Vec<Trial>]) -> bool {
        let seconds = |own: &Vec<Trial>| own.iter().map(|trial| trial.seconds).collect();
        let times = Vec::from_iter(trials.iter().map(seconds));
        let test = self.request.test(self.backends.len());
        test.margin.is_some() && Ranking::of(&times, test).is_some_and(|it| it.is_decided)
    }

    fn races_openmp(&self) -> bool {
        self.backends.iter().any(|one| one.is_openmp())
    }
}
