//! Sending the signals.

use super::{PATIENCE, Trouble};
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
pub(crate) struct Weather {
    pub(crate) queued: bool,
    pub(crate) bursts: u64,
    pub(crate) burst_size: u64,
    pub(crate) gap: Duration,
    pub(crate) interrupt: Latch,
}

impl Weather {
    pub(super) fn signal(&self) -> Signal {
        if self.queued {
            Signal::RtMin
        } else {
            Signal::Usr1
        }
    }
}

pub(super) struct Sender<'a> {
    pub(super) weather: &'a Weather,
    pub(super) pid: Pid,
    /// Ready once the process has exited. A stranger's exit shows only as a failure to send.
    pub(super) exited: Receiver<Instant>,
}

impl Sender<'_> {
    pub(super) fn send_one(&self, target: &mut Target) -> Result<(), Trouble> {
        let mut full_since = None;
        while let Err(error) = self.pid.send(self.weather.signal()) {
            if error.kind() != ErrorKind::WouldBlock {
                return Err(error.into());
            }
            if full_since.get_or_insert_with(Instant::now).elapsed() > PATIENCE {
                return Err(Trouble::Hung("take any queued signal", PATIENCE));
            }
            self.rest(RETRY)?;
        }
        target.sent += 1;
        Ok(())
    }

    pub(super) fn send_bursts(&self, target: &mut Target) -> Result<(), Trouble> {
        let start = Instant::now();
        for burst in 0..self.weather.bursts {
            if burst > 0 {
                self.rest(self.weather.gap)?;
            }
            for signal in 1..=self.weather.burst_size {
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
    pub(super) fn rest(&self, time: Duration) -> Result<(), Trouble> {
        select_biased! {
            recv(self.weather.interrupt.raised()) -> _ => Err(Trouble::Interrupted),
            recv(self.exited) -> _ => Err(Trouble::Died),
            default(time) => Ok(()),
        }
    }

    /// Waits for a message, which the process has `patience` to cause by doing `what`.
    pub(super) fn receive<T>(
        &self,
        from: &Receiver<T>,
        what: &'static str,
        patience: Duration,
    ) -> Result<T, Trouble> {
        select_biased! {
            recv(self.weather.interrupt.raised()) -> _ => Err(Trouble::Interrupted),
            recv(from) -> message => message.map_err(|_| Trouble::Died),
            default(patience) => Err(Trouble::Hung(what, patience)),
        }
    }
}
