//! A program's race: a first run as it is, one under the profiler, and then the engine's trials.

use super::record::Program;
use super::runner::{FOR_EVER, Runner};
use super::survey::Survey;
use super::{Backend, Failure, Request, launch};
use crate::capi::profile::OPENMP_SETTINGS;
use crate::race::{self, Contender, Identity, LOAD, Progress, Turn};
use crate::signals::Latch;
use crate::trial::Measurement;
use std::cell::RefCell;
use std::env;
use std::time::Duration;

/// The program on one backend.
struct Variant<'a, 'b> {
    identity: Identity,
    backend: Backend,
    request: &'a Request,
    runner: &'a RefCell<Runner<'b>>,
    /// The length of the first run.
    first: Duration,
    resets_openmp: bool,
}

impl Contender for Variant<'_, '_> {
    fn identity(&self) -> &Identity {
        &self.identity
    }

    fn run(&self, turn: &Turn, _: &[usize], _: &Latch) -> Result<Measurement, race::Failure> {
        let load = turn.situation.count(&LOAD);
        let timeout = self.request.timeout(self.first, load);
        let how = format!("on {}", self.identity.name);
        let command = launch::on(self.backend, &self.request.words, self.resets_openmp);
        match command.and_then(|command| self.runner.borrow_mut().run(command, timeout, &how)) {
            Ok(trial) => Ok(Measurement {
                trial,
                latencies: None,
            }),
            Err(Failure::Interrupted) => Err(race::Failure::Interrupted),
            Err(Failure::Run { what, .. }) => Err(race::Failure::Fault(what)),
            Err(failure) => Err(race::Failure::Fatal(failure.to_string())),
        }
    }
}

/// An error comes from before the first trial.
pub(crate) fn race(
    request: &Request,
    interrupt: &Latch,
    progress: &dyn Fn(Progress),
) -> Result<Program, Failure> {
    let mut runner = Runner::new(&request.input, request.same_output, interrupt)?;
    let untouched = launch::on(Backend::Pthread, &request.words, false)?;
    let first = Duration::from_nanos(runner.run(untouched, FOR_EVER, "untouched")?.ns);
    let survey = Survey::take(&mut runner, &request.words, request.timeout(first, 0))?;
    let backends = request.backends_for(&survey)?;

    let resets_openmp = backends.iter().any(|one| one.is_openmp());
    let runner = &RefCell::new(runner);
    let variant = |&backend: &Backend| Variant {
        identity: Identity::named(backend.name()),
        backend,
        request,
        runner,
        first,
        resets_openmp,
    };
    let variants = Vec::from_iter(backends.iter().map(variant));
    let plan = request.plan(
        &backends,
        &Vec::from_iter(variants.iter().map(|it| it as _)),
        first,
    );
    let mut results = race::run(&plan, &request.machine, interrupt, progress);

    let runner = runner.borrow();
    if runner.found_orphans {
        let note = "the program left processes running, which were killed; if they do its work, it must wait for them";
        results.notes.push(note.to_owned());
    }
    let is_unset = |name: &&str| resets_openmp && env::var_os(name).is_some();
    let unset = OPENMP_SETTINGS.into_iter().filter(is_unset);
    Ok(Program {
        same_output: request.same_output,
        unset: unset.map(String::from).collect(),
        last_lines: runner.first_failure.clone(),
        profile_seconds: Some(survey.run.ns as f64 / 1e9),
        barriers: survey.barriers,
        results,
        ..Program::of(&request.words)
    })
}
