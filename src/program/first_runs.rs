//! The untimed runs that show whether a job can be raced at all, and where its time goes.

use super::output::Output;
use super::profile::{Profile, Sampler, Thread};
use super::runner::{Observer, Order, Run, Runner};
use super::{Backend, Failure, Job, launch};
use humantime::format_duration;
use std::time::Duration;

/// A run is stopped once it has taken this many times as long as the first, and at least so long.
const PATIENCE: u32 = 20;
const LEAST_PATIENCE: Duration = Duration::from_secs(5);

/// A job skips its work if this many runs all take a small part of the first one's effort.
const SKIPPING_RUNS: usize = 6;
const SKIPPING_FACTOR: u32 = 3;
/// The kernel counts idle time too coarsely to tell less apart.
const LEAST_SKIPPED: Duration = Duration::from_millis(40);

/// One short run gives too few glimpses.
const MOST_GLIMPSED_RUNS: usize = 6;

/// A job that has run to its end.
pub(super) struct Known {
    pub(super) job: Job,
    /// How long it takes untouched.
    pub(super) time: Duration,
    /// Its longest run so far.
    longest: Duration,
}

/// What the runs after the first have found.
pub(super) struct Findings {
    /// Of those untouched runs whose input was as the trials' will be.
    pub(super) outputs: Vec<Output>,
    pub(super) profile: (Profile, Vec<Thread>),
}

impl Known {
    /// `label` tells it from the race's other jobs, if there are any.
    pub(super) fn meet(runner: &Runner, job: Job, label: &str) -> Result<(Self, Run), Failure> {
        runner.input.borrow().admit(&job.words)?;
        let first = runner.run(Order {
            job: &job,
            command: launch::on(Backend::Default, &job)?,
            how: &format!("in the first run{label}"),
            limit: None,
            observer: None,
        })?;
        let (name, time) = (job.words[0].display(), first.time());
        if first.trial.stopped {
            let what = format!(
                "{name} had not ended after {}, and was stopped. A race needs a program that ends by itself, \
                so time a server's client. If it only needs longer, give --timeout",
                format_duration(time)
            );
            return Err(Failure::of_run(what, &first.output));
        }
        Ok((
            Self {
                job,
                time,
                longest: time,
            },
            first,
        ))
    }

    /// Runs it again under the sampler, and makes sure that it does its work again.
    pub(super) fn study(
        &mut self,
        runner: &Runner,
        first: Run,
        label: &str,
    ) -> Result<Findings, Failure> {
        let how = format!("in a later run{label}");
        let second = self.profile(runner, Backend::Default, &how);
        let (second, profile) = second.map_err(|failure| match failure {
            Failure::Run { what, last_lines } => Failure::Run {
                what: what + ", though the first run succeeded. If that left an output behind or used up an input, \
                    undo it before each run with --prepare",
                last_lines,
            },
            other => other,
        })?;
        self.check_work(runner, &first, &second, &how)?;
        (self.time, self.longest) = (second.time(), self.longest.max(second.time()));
        let first = (!first.was_fed).then_some(first.output);
        let outputs = first.into_iter().chain([second.output]).collect();
        Ok(Findings { outputs, profile })
    }

    /// Adds what only glimpses can tell. They upset where the scheduler has put the threads, so they get
    /// runs of their own. Returns a note if they made it fail.
    pub(super) fn find_spins(
        &self,
        runner: &Runner,
        profile: &mut Profile,
    ) -> Result<Option<String>, Failure> {
        if profile.has_one_thread() {
            return Ok(None);
        }
        let how = "in a run that stopped its threads to look at them";
        let mut sampler = Sampler::with_glimpses(runner.machine);
        for _ in 0..MOST_GLIMPSED_RUNS {
            match self.run_to_its_end(runner, Backend::Default, how, &mut sampler) {
                Ok(run) => profile.glimpsed_seconds = Some(run.time().as_secs_f64()),
                Err(Failure::Run { what, .. }) => {
                    return Ok(Some(what + ", so no spin could be seen"));
                }
                Err(failure) => return Err(failure),
            }
            if sampler.has_glimpsed_enough() {
                break;
            }
        }
        [profile.spinning_share, profile.yielding_share] = sampler.spinning_and_yielding();
        Ok(None)
    }

    /// The further runs are short, or there are none.
    fn check_work(
        &self,
        runner: &Runner,
        first: &Run,
        second: &Run,
        how: &str,
    ) -> Result<(), Failure> {
        let (mut effort, mut later) = (second.effort, second.time());
        for _ in 0..SKIPPING_RUNS {
            if first.effort < SKIPPING_FACTOR * effort + LEAST_SKIPPED {
                return Ok(());
            }
            let run = self.run(runner, Backend::Default, how, 0, None)?;
            (effort, later) = (effort.max(run.effort), later.max(run.time()));
        }
        let name = self.job.words[0].display().to_string();
        Err(Failure::SkipsWork {
            name,
            first: first.time(),
            later,
        })
    }

    /// How long a run may take beside `load` busy threads.
    pub(super) fn limit(&self, runner: &Runner, load: usize) -> Duration {
        let crowding = load.div_ceil(runner.machine.cores()).max(1) as u32;
        LEAST_PATIENCE.max(self.longest * PATIENCE * crowding)
    }

    pub(super) fn run(
        &self,
        runner: &Runner,
        backend: Backend,
        how: &str,
        load: usize,
        observer: Option<&mut dyn Observer>,
    ) -> Result<Run, Failure> {
        runner.run(Order {
            job: &self.job,
            command: launch::on(backend, &self.job)?,
            how,
            limit: Some(self.limit(runner, load)),
            observer: observer.map(|it| it as _),
        })
    }

    pub(super) fn profile(
        &self,
        runner: &Runner,
        backend: Backend,
        how: &str,
    ) -> Result<(Run, (Profile, Vec<Thread>)), Failure> {
        let mut sampler = Sampler::new(runner.machine);
        let run = self.run_to_its_end(runner, backend, how, &mut sampler)?;
        let profile = sampler.finish(&run.trial);
        Ok((run, profile))
    }

    /// A run that has to be stopped is a failure.
    fn run_to_its_end(
        &self,
        runner: &Runner,
        backend: Backend,
        how: &str,
        sampler: &mut Sampler,
    ) -> Result<Run, Failure> {
        let run = self.run(runner, backend, how, 0, Some(sampler))?;
        if run.trial.stopped {
            let what = format!("{how}, {} did not end", self.job.words[0].display());
            return Err(Failure::of_run(what, &run.output));
        }
        Ok(run)
    }
}
