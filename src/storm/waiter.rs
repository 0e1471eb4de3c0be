//! Waits that end on an interruption, and whose timeouts do not run under Ctrl-Z.

use super::Failure;
use crate::signals::{Clock, Latch};
use crossbeam::channel::{Receiver, select_biased};
use std::time::{Duration, Instant};

/// The longest sleep between readings of the clock, and so the most that a suspension takes off it.
const SLICE: Duration = Duration::from_millis(10);

/// The first rest between polls, which then doubles up to a slice.
const FIRST_REST: Duration = Duration::from_micros(50);

/// What a poll found.
pub(super) enum Progress {
    Done,
    /// Not done but nearer, so the timeout starts again.
    Made,
    None,
}

impl Progress {
    pub(super) fn done_if(is_done: bool) -> Self {
        if is_done { Self::Done } else { Self::None }
    }
}

pub(super) struct Waiter<'a> {
    pub(super) interrupt: &'a Latch,
    /// Ready once the process has exited, if it is our child.
    pub(super) exited: Receiver<Instant>,
}

impl Waiter<'_> {
    /// Sleeps, unless the storm is interrupted or the process ends.
    pub(super) fn rest(&self, time: Duration) -> Result<(), Failure> {
        let (mut clock, mut left) = (Clock::start(), time);
        loop {
            select_biased! {
                recv(self.interrupt.raised()) -> _ => return Err(Failure::Interrupted),
                recv(self.exited) -> _ => return Err(Failure::Died),
                default(left.min(SLICE)) => left = time.saturating_sub(clock.elapsed()),
            }
            if left.is_zero() {
                return Ok(());
            }
        }
    }

    /// Waits for a message, which the process has `timeout` to cause by doing `what`.
    pub(super) fn receive<T>(
        &self,
        from: &Receiver<T>,
        what: &str,
        timeout: Duration,
    ) -> Result<T, Failure> {
        let mut clock = Clock::start();
        loop {
            select_biased! {
                recv(self.interrupt.raised()) -> _ => return Err(Failure::Interrupted),
                recv(from) -> message => return message.map_err(|_| Failure::Died),
                default(SLICE) => {}
            }
            if clock.elapsed() > timeout {
                return Err(Failure::Hung(what.into(), timeout));
            }
        }
    }

    /// Polls until `look` is done, or returns false once it has made no progress for `timeout`.
    pub(super) fn poll(
        &self,
        timeout: Duration,
        mut look: impl FnMut() -> Result<Progress, Failure>,
    ) -> Result<bool, Failure> {
        let (mut clock, mut end, mut rest) = (Clock::start(), timeout, FIRST_REST);
        loop {
            // Read first, so that the last look is taken after the time has run out.
            let now = clock.elapsed();
            match look()? {
                Progress::Done => return Ok(true),
                Progress::Made => end = now + timeout,
                Progress::None if now > end => return Ok(false),
                Progress::None => {}
            }
            self.rest(rest)?;
            rest = SLICE.min(rest * 2);
        }
    }
}
