//! Sending the signals.

use super::{Failure, PATIENCE};
use crate::record::storm::Target;
use crate::signals::Latch;
use crate::sys::process::Pid;
use crate::sys::signal::Signal;
use crossbeam::channel::{Receiver, select_biased};
use std::io::ErrorKind;
use std::time::{Duration, Instant};

/// The rest between tries while the kernel's queue is full.
const RETRY: Duration = Duration::from_micros(200);

/// The shape of a storm.
pub(crate) struct Plan {
    pub(crate) queued: bool,
    pub(crate) bursts: u64,
    pub(crate) burst_size: u64,
    pub(crate) gap: Duration,
    pub(crate) interrupt: Latch,
}

impl Plan {
    pub(super) fn signal(&self) -> Signal {
        if self.queued {
            Signal::RtMin
        } else {
            Signal::Usr1
        }
    }
}

pub(super) struct Sender<'a> {
    pub(super) plan: &'a Plan,
    pub(super) pid: Pid,
    /// Ready once the process has exited. A stranger's exit shows only as a failure to send.
    pub(super) exited: Receiver<Instant>,
}

impl Sender<'_> {
    pub(super) fn send_one(&self, target: &mut Target) -> Result<(), Failure> {
        let mut full_since = None;
        while let Err(error) = self.pid.send(self.plan.signal()) {
            if error.kind() != ErrorKind::WouldBlock {
                return Err(error.into());
            }
            if full_since.get_or_insert_with(Instant::now).elapsed() > PATIENCE {
                return Err(Failure::Hung("take any queued signal", PATIENCE));
            }
            self.rest(RETRY)?;
        }
        target.sent += 1;
        Ok(())
    }

    pub(super) fn send_bursts(&self, target: &mut Target) -> Result<(), Failure> {
        let start = Instant::now();
        for burst in 0..self.plan.bursts {
            if burst > 0 {
                self.rest(self.plan.gap)?;
            }
            for signal in 1..=self.plan.burst_size {
                self.send_one(target)?;
                if signal.is_multiple_of(4096) {
                    self.rest(Duration::ZERO)?;
                }
            }
            target.burst_ns = start.elapsed().as_nanos() as u64;
        }
        Ok(())
    }

    /// Sleeps, unless the storm is interrupted or the process ends.
    pub(super) fn rest(&self, time: Duration) -> Result<(), Failure> {
        select_biased! {
            recv(self.plan.interrupt.raised()) -> _ => Err(Failure::Interrupted),
            recv(self.exited) -> _ => Err(Failure::Died),
            default(time) => Ok(()),
        }
    }

    /// Waits for a message, which the process has `patience` to cause by doing `what`.
    pub(super) fn receive<T>(
        &self,
        from: &Receiver<T>,
        what: &'static str,
        patience: Duration,
    ) -> Result<T, Failure> {
        select_biased! {
            recv(self.plan.interrupt.raised()) -> _ => Err(Failure::Interrupted),
            recv(from) -> message => message.map_err(|_| Failure::Died),
            default(patience) => Err(Failure::Hung(what, patience)),
        }
    }
}
