//! One checked and timed run of the program, which leaves no process behind.

use super::Failure;
use super::input::Input;
use super::output::Output;
use crate::last_lines::LastLines;
use crate::signals::{Clock, Latch};
use crate::sys::any_signal::AnySignal;
use crate::sys::orphans::Orphans;
use crate::sys::process::{Child, Job};
use crate::sys::usage;
use crate::trial::Trial;
use crossbeam::channel::select_biased;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;
use std::time::{Duration, Instant};

/// The timeout for a run of which nothing is known yet.
pub(super) const FOR_EVER: Duration = Duration::from_hours(24 * 365);

/// How often a run's time and output are looked at.
const LOOK: Duration = Duration::from_millis(250);

pub(super) struct Runner<'a> {
    interrupt: &'a Latch,
    input: &'a Input,
    orphans: Orphans,
    same_output: bool,
    /// With `same_output`, what every later run must print.
    first_output: Option<Output>,
    /// Whether a run that ended by itself has left processes running.
    pub(super) found_orphans: bool,
    /// What the first run that failed printed last.
    pub(super) first_failure: Option<LastLines>,
}

impl<'a> Runner<'a> {
    pub(super) fn new(
        input: &'a Input,
        same_output: bool,
        interrupt: &'a Latch,
    ) -> Result<Self, Failure> {
        Ok(Self {
            interrupt,
            input,
            orphans: Orphans::adopt()?,
            same_output,
            first_output: None,
            found_orphans: false,
            first_failure: None,
        })
    }

    /// A run that outlasts `timeout` is stopped. A failure says `how` the program was run.
    pub(super) fn run(
        &mut self,
        mut command: Command,
        timeout: Duration,
        how: &str,
    ) -> Result<Trial, Failure> {
        let name = command.get_program().display().to_string();
        command.stdin(self.input.for_next_run()?);
        let output = Output::capture(&mut command).map_err(Failure::Scratch)?;
        let (cpu_before, started) = (usage::children_cpu_time(), Instant::now());
        let child = Child::start(command, Job::Unattended)
            .map_err(|error| Failure::Start(name.clone(), error))?;
        let exited = self.await_exit(&child, &output, timeout);
        let has_orphans = self.orphans.any_alive();
        let status = child.end();
        self.orphans.end_all();
        let (exited, status) = (exited?, status?);
        let trial = Trial {
            rounds: 1,
            ns: exited.map_or(timeout, |exited| exited - started).as_nanos() as u64,
            cpu_ns: (usage::children_cpu_time() - cpu_before).as_nanos() as u64,
            stopped: exited.is_none(),
            ..Trial::default()
        };
        self.found_orphans |= has_orphans && !trial.stopped;

        let fault = match (status.code(), &self.first_output) {
            _ if output.is_too_long()? => {
                Some("printed over 1 GB; send its output elsewhere in a wrapper script".to_owned())
            }
            _ if trial.stopped => return Ok(trial),
            (Some(0), None) => None,
            (Some(0), Some(first)) => {
                (output.difference(first)?).map(|text| format!("printed other output: {text}"))
            }
            (Some(code), _) => Some(format!("exited with status {code}")),
            (None, _) => {
                let signal = AnySignal::numbered(status.signal().unwrap_or_default());
                Some(format!("was killed by {signal}"))
            }
        };
        if let Some(fault) = fault {
            // A late pipe is the likelier cause.
            self.input.for_next_run()?;
            let (what, last_lines) = (format!("{how}, {name} {fault}"), output.last_lines()?);
            self.first_failure.get_or_insert_with(|| last_lines.clone());
            return Err(Failure::Run { what, last_lines });
        }
        if self.same_output {
            self.first_output.get_or_insert(output);
        }
        Ok(trial)
    }

    /// None if the run has to be stopped.
    fn await_exit(
        &self,
        child: &Child,
        output: &Output,
        timeout: Duration,
    ) -> Result<Option<Instant>, Failure> {
        let (exited, mut clock) = (child.watch()?, Clock::ticking(LOOK));
        while let Some(left) = timeout.checked_sub(clock.elapsed())
            && !output.is_too_long()?
        {
            select_biased! {
                recv(self.interrupt.raised()) -> _ => return Err(Failure::Interrupted),
                recv(exited) -> exited => return Ok(exited.ok()),
                default(LOOK.min(left)) => self.orphans.reap_beside(child),
            }
        }
        Ok(None)
    }
}
