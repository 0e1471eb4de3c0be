//! One timed run of the program, which leaves no process behind.

use super::input::Input;
use super::output::Output;
use super::record::PEAK_MEMORY;
use super::{Failure, Job};
use crate::race::{Allowance, Progress};
use crate::signals::{Clock, Latch};
use crate::sys::any_signal::AnySignal;
use crate::sys::process::{self, Child};
use crate::sys::usage::{self, Children};
use crate::trial::Trial;
use crossbeam::channel::{Receiver, select_biased};
use std::cell::{Cell, RefCell};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// For a run of which nothing is known yet, unless the user gave another.
const FIRST_LIMIT: Duration = Duration::from_mins(5);

/// How often a run's time and output are looked at.
const LOOK: Duration = Duration::from_millis(250);

pub(super) struct Runner<'a> {
    pub(super) machine: &'a Allowance,
    pub(super) interrupt: &'a Latch,
    pub(super) progress: &'a dyn Fn(Progress),
    pub(super) input: RefCell<Input>,
    /// The user's limit for every run.
    pub(super) timeout: Option<Duration>,
    /// Whether a run that ended by itself has left processes running.
    pub(super) found_orphans: Cell<bool>,
}

pub(super) struct Order<'a> {
    pub(super) job: &'a Job,
    /// The job's own, with whatever a backend adds.
    pub(super) command: Command,
    /// What this run is, to go before the program's name in a message: `on futex`.
    pub(super) how: &'a str,
    /// When to stop it. None marks a job's first run, which alone is offered the unread pipes.
    pub(super) limit: Option<Duration>,
    pub(super) observer: Option<&'a mut dyn Observer>,
}

/// Something that attends an untimed run.
pub(super) trait Observer {
    /// Returns how long to wait before the next look.
    fn look(&mut self, child: &Child) -> Duration;
}

/// One that succeeded or was stopped.
pub(super) struct Run {
    pub(super) trial: Trial,
    pub(super) output: Output,
    /// Its time, without what may have gone on its input, the disk or waiting for a core.
    pub(super) effort: Duration,
    /// How many cores it could have used: those that it did, and those that were idle.
    pub(super) free_cores: f64,
    /// Whether it read a pipe, which is a file from now on.
    pub(super) was_fed: bool,
}

impl Runner<'_> {
    pub(super) fn run(&self, order: Order) -> Result<Run, Failure> {
        if let Some(mut command) = order.job.preparation() {
            command.stdin(Stdio::null());
            let (how, limit) = (
                "in --prepare",
                self.timeout.unwrap_or_default().max(FIRST_LIMIT),
            );
            match self.attend(command, how, limit, None) {
                Ok(run) if !run.trial.stopped => {}
                Ok(run) => {
                    let what = "--prepare did not end, and was stopped".to_owned();
                    return Err(Failure::Preparation {
                        what,
                        last_lines: run.output.last_lines()?,
                    });
                }
                Err(Failure::Run { what, last_lines }) => {
                    return Err(Failure::Preparation { what, last_lines });
                }
                Err(failure) => return Err(failure),
            }
        }
        let mut input = self.input.borrow_mut();
        input.rewind(order.limit.is_none())?;
        let limit = self.timeout.or(order.limit).unwrap_or(FIRST_LIMIT);
        let mut run = self.attend(order.command, order.how, limit, order.observer);
        let ended = Instant::now();
        // A run that failed ends the race, and its input no longer matters.
        if let Some(run) = run.as_mut().ok().filter(|it| !it.trial.stopped) {
            let fed = input.settle(|told| {
                let fed =
                    self.await_one(told, "for the rest of its input", limit, || Ok(Some(LOOK)))?;
                fed.ok_or(Failure::EndlessInput(limit))?
            })?;
            run.was_fed = fed.is_some();
            run.effort = fed.map_or(run.effort, |fed| run.effort.min(ended - fed.min(ended)));
        }
        run
    }

    fn attend(
        &self,
        mut command: Command,
        how: &str,
        limit: Duration,
        mut observer: Option<&mut dyn Observer>,
    ) -> Result<Run, Failure> {
        let name = command.get_program().display().to_string();
        let output = Output::capture(&mut command).map_err(Failure::Scratch)?;
        let idle_time = || usage::idle_time(&self.machine.cpus).unwrap_or_default();
        let (idle_before, before, started) = (idle_time(), Children::so_far(), Instant::now());
        let child = Child::start(command, process::Job::Unattended)
            .map_err(|error| Failure::Start(name.clone(), error))?;
        let exited = self.await_one(&child.watch()?, how, limit, || {
            let wait = observer.as_mut().map_or(LOOK, |it| it.look(&child));
            Ok((!output.is_too_long()?).then_some(wait))
        })?;
        let has_orphans = exited.is_some() && child.has_orphans();
        self.found_orphans
            .set(self.found_orphans.get() || has_orphans);
        let ended = child.end()?;

        let (time, cost) = (exited.map_or(limit, |it| it - started), before.elapsed());
        let fault = match ended.status.code() {
            _ if output.is_too_long()? => {
                Some("printed over 1 GB; send its output elsewhere in a wrapper script".to_owned())
            }
            _ if exited.is_none() => None,
            Some(0) => None,
            Some(code) => Some(format!("exited with status {code}")),
            None => {
                let signal = AnySignal::numbered(ended.status.signal().unwrap_or_default());
                Some(format!("was killed by {signal}"))
            }
        };
        if let Some(fault) = fault {
            return Err(Failure::of_run(format!("{how}, {name} {fault}"), &output));
        }
        let idle = idle_time().saturating_sub(idle_before);
        Ok(Run {
            trial: Trial {
                rounds: 1,
                ns: time.as_nanos() as u64,
                cpu_ns: cost.usage.cpu.as_nanos() as u64,
                switches: Some(cost.usage.switches),
                stopped: exited.is_none(),
                metrics: vec![(&PEAK_MEMORY, ended.peak_bytes as f64)],
                ..Trial::default()
            },
            output,
            effort: time.min(match cost.blocks_read {
                // While it waits for a core, none is idle.
                0 => cost.usage.cpu + idle,
                // Filling the page cache takes the kernel's CPU time too.
                _ => cost.user_cpu,
            }),
            free_cores: (cost.usage.cpu + idle)
                .div_duration_f64(time)
                .min(self.machine.cores() as f64),
            was_fed: false,
        })
    }

    /// None once `limit` has passed, or `look` gives no time to wait.
    fn await_one<T>(
        &self,
        news: &Receiver<T>,
        how: &str,
        limit: Duration,
        mut look: impl FnMut() -> Result<Option<Duration>, Failure>,
    ) -> Result<Option<T>, Failure> {
        let (mut clock, mut next_look) = (Clock::ticking(LOOK), Duration::ZERO);
        while let elapsed = clock.elapsed()
            && elapsed < limit
        {
            if elapsed >= next_look {
                let Some(wait) = look()? else { break };
                next_look = clock.elapsed() + wait;
            }
            if elapsed >= LOOK {
                (self.progress)(Progress::Waiting {
                    how,
                    elapsed,
                    limit,
                });
            }
            select_biased! {
                recv(self.interrupt.raised()) -> _ => return Err(Failure::Interrupted),
                recv(news) -> news => return Ok(news.ok()),
                default(next_look.min(limit).saturating_sub(clock.elapsed()).min(LOOK)) => {}
            }
        }
        Ok(None)
    }
}

impl Run {
    pub(super) fn time(&self) -> Duration {
        Duration::from_nanos(self.trial.ns)
    }
}
