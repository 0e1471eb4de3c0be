//! Sending the signals, and seeing that they are taken.

use super::handlers::Handlers;
use super::queue::{self, Drain};
use super::waiter::{Progress, Waiter};
use super::{Failure, Plan};
use crate::signals::Clock;
use crate::storm::record::Target;
use crate::sys::any_signal::AnySignal;
use crate::sys::process;
use crossbeam::channel::Receiver;
use procfs::FromRead;
use procfs::process::Status;
use rustix::process::Pid;
use std::cell::Cell;
use std::fs;
use std::io::{self, ErrorKind};
use std::time::{Duration, Instant};

pub(super) struct Sender<'a> {
    pub(super) plan: &'a Plan<'a>,
    pub(super) waiter: Waiter<'a>,
    pid: Pid,
    signal: AnySignal,
    /// How many more may be queued before the next look at the queue.
    allowance: Cell<u64>,
}

impl<'a> Sender<'a> {
    pub(super) fn new(plan: &'a Plan, pid: Pid, exited: Receiver<Instant>) -> Self {
        Self {
            plan,
            waiter: Waiter {
                interrupt: plan.interrupt,
                exited,
            },
            pid,
            signal: plan.settings.signal(),
            allowance: Cell::new(0),
        }
    }

    /// The status of the process, which must not have ended.
    pub(super) fn status(&self) -> Result<Status, Failure> {
        let path = format!("/proc/{}/status", self.pid);
        let bytes = fs::read(path).map_err(|error| match error.kind() {
            ErrorKind::NotFound => io::Error::from_raw_os_error(libc::ESRCH),
            _ => error,
        })?;
        // The process's name need not be UTF-8.
        let text = String::from_utf8_lossy(&bytes);
        let status = Status::from_read(text.as_bytes()).map_err(io::Error::other)?;
        // The state is the main thread's, which the others may outlive.
        let has_ended = status.state.starts_with(['Z', 'X']) && status.threads <= 1;
        (!has_ended).then_some(status).ok_or(Failure::Died)
    }

    pub(super) fn send_bursts(&self, target: &mut Target) -> Result<(), Failure> {
        self.send(false, target)
    }

    /// Sends the bursts, and waits until the process has taken them and its handlers have returned.
    pub(super) fn send_bursts_and_await(&self, target: &mut Target) -> Result<(), Failure> {
        if self.plan.settings.bursts == 0 {
            return self.await_taken(target);
        }
        let handlers = Handlers::before_storm(self.pid, self.plan, &self.waiter);
        // All of them might merge into one, after which a deadlock would leave nothing pending.
        self.send(true, target)?;
        self.await_taken(target)?;
        let is_caught = self.signal.is_in(self.status()?.sigcgt);
        let mut deliver = || {
            self.send_one(target)
                .and_then(|()| self.await_taken(target))
        };
        match is_caught {
            true => handlers.check(deliver),
            false => deliver(),
        }
    }

    fn send(&self, hold_back_last: bool, target: &mut Target) -> Result<(), Failure> {
        let (settings, mut clock) = (self.plan.settings, Clock::start());
        for burst in 1..=settings.bursts {
            if burst > 1 {
                self.waiter.rest(Duration::from_nanos(settings.gap_ns))?;
            }
            let short_by = u64::from(hold_back_last && burst == settings.bursts);
            for signal in 1..=settings.burst_size - short_by {
                self.send_one(target)?;
                if signal.is_multiple_of(4096) {
                    self.waiter.rest(Duration::ZERO)?;
                    // A suspension costs the lap that it falls in, so keep the laps short.
                    clock.lap();
                }
            }
            target.burst_ns = clock.elapsed().as_nanos() as u64;
        }
        Ok(())
    }

    pub(super) fn send_one(&self, target: &mut Target) -> Result<(), Failure> {
        if !self.signal.queues() {
            process::send(self.pid, self.signal)?;
        } else if !self.try_to_queue()? {
            self.while_draining(|status| {
                let (queued, has_some) = (status.sigq.0, self.signal.is_in(status.shdpnd));
                self.allowance
                    .set(queue::allowance(queued, queue::limit(status), has_some));
                self.try_to_queue()
            })?;
        }
        target.sent += 1;
        Ok(())
    }

    fn try_to_queue(&self) -> Result<bool, Failure> {
        let Some(left) = self.allowance.take().checked_sub(1) else {
            return Ok(false);
        };
        match process::send(self.pid, self.signal) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(false),
            sent => sent?,
        }
        self.allowance.set(left);
        Ok(true)
    }

    fn await_taken(&self, target: &mut Target) -> Result<(), Failure> {
        self.while_draining(|status| {
            target.ignores_signal = self.signal.is_in(status.sigign);
            Ok(!self.signal.is_in(status.shdpnd))
        })
    }

    /// Waits until `done`, for as long as the process goes on taking signals.
    fn while_draining(
        &self,
        mut done: impl FnMut(&Status) -> Result<bool, Failure>,
    ) -> Result<(), Failure> {
        let (mut drain, timeout) = (Drain::default(), self.plan.timeout);
        let mut failure = Failure::NotAnswering(self.signal, timeout);
        let finished = self.waiter.poll(timeout, || {
            let status = self.status()?;
            if done(&status)? {
                return Ok(Progress::Done);
            }
            let (queued, limit) = (status.sigq.0, queue::limit(&status));
            if !self.signal.is_in(status.shdpnd) {
                failure = Failure::QueueFull { queued, limit };
            } else if self.signal.queues()
                && drain.advanced(queued, limit, process::cpu_time(self.pid)?)
            {
                return Ok(Progress::Made);
            }
            Ok(Progress::None)
        })?;
        finished.then_some(()).ok_or(failure)
    }
}
