//! The `request` workload: one thread sends a request to a pool of workers, and waits for the reply.

use super::ends;
use super::pace::{Pace, Timings};
use super::{MpmcBackend, REFUSED};
use crate::kinds::queue::capacity;
use crate::signals::Latch;
use crate::trial::{
    Conditions, Control, Delay, Failure, Fault, Measurement, Meter, Reading, jolted,
    launch_threads, watchdog,
};
use std::iter;
use std::mem::ManuallyDrop;
use std::sync::Barrier;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

const WRONG_REPLY: Fault = Fault("wrong reply: a message was changed, or arrived again");

struct Pool {
    /// Only the client's latency counts, and only the workers work.
    client: Conditions,
    worker: Conditions,
    meeting: Barrier,
    pace: Option<Pace>,
    /// Set before the client drops its end. Relaxed: a sound channel orders that before its news of the drop.
    is_closed: AtomicBool,
}

pub(super) fn trial<C: MpmcBackend>(
    conditions: &Conditions,
    interrupt: &Latch,
) -> Result<Measurement, Failure> {
    let pace = Pace::of(conditions, 1);
    let pool = Pool {
        client: Conditions {
            records_latency: conditions.records_latency && pace.is_none(),
            delay: match conditions.delay {
                Delay::Work { .. } => Delay::None,
                other => other,
            },
            ..conditions.clone()
        },
        worker: Conditions {
            records_latency: false,
            ..conditions.clone()
        },
        meeting: Barrier::new(conditions.threads),
        pace,
        is_closed: AtomicBool::new(false),
    };
    let team = |threads| {
        let [(ask, requests), (reply, replies)] =
            [(); 2].map(|()| ends::channel::<C>(capacity(conditions)));
        let workers = iter::repeat(reply).zip(ends::receivers::<C>(requests, threads - 1));
        Vec::from_iter(iter::once((ask, replies)).chain(workers))
    };
    let work = move |thread, ends, control: &Control| {
        jolted(&pool.worker, thread, || match thread {
            0 => pool.ask::<C>(ends, control),
            _ => Ok((pool.serve::<C>(thread, ends, control)?, None)),
        })?
    };
    let seen = watchdog::run(conditions, interrupt, (team, launch_threads), work)?;
    let (readings, timings): (Vec<_>, Vec<_>) = seen.into_iter().unzip();
    let mut measurement = Measurement::of(&readings);
    Timings::apply(timings.into_iter().flatten(), &mut measurement);
    Ok(measurement)
}

impl Pool {
    fn ask<C: MpmcBackend>(
        &self,
        ends: (C::Sender, C::Receiver),
        control: &Control,
    ) -> Result<(Reading, Option<Timings>), Failure> {
        // After a fault they stay, so that no worker finds a second one that hides the cause.
        let (ends, mut asked) = (ManuallyDrop::new(ends), 0);
        let mut meter = Meter::start(&self.client, 0, control, || self.meeting.wait().is_leader());
        let mut timings = self.pace.as_ref().map(Pace::join);
        while match self.pace.as_ref().zip(timings.as_mut()) {
            Some((pace, timings)) => pace.wait_for(0, asked, timings),
            None => !meter.should_stop(),
        } {
            meter.round();
            asked += 1;
            if !C::send(&ends.0, asked) {
                return Err(REFUSED.in_round(asked));
            } else if C::recv(&ends.1).ok_or_else(|| REFUSED.in_round(asked))? != asked {
                return Err(WRONG_REPLY.in_round(asked));
            }
            if let Some((pace, timings)) = self.pace.as_ref().zip(timings.as_mut()) {
                pace.received((0, asked - 1), timings);
            }
        }
        let (reading, (requests, replies)) = (meter.read(), ManuallyDrop::into_inner(ends));
        self.is_closed.store(true, Relaxed);
        drop(requests);
        match C::recv(&replies) {
            Some(_) => Err(WRONG_REPLY.into()),
            None => Ok((reading, timings)),
        }
    }

    fn serve<C: MpmcBackend>(
        &self,
        thread: usize,
        (replies, requests): (C::Sender, C::Receiver),
        control: &Control,
    ) -> Result<Reading, Failure> {
        let meet = || self.meeting.wait().is_leader();
        let mut meter = Meter::start(&self.worker, thread, control, meet);
        _ = self.pace.as_ref().map(Pace::join);
        while let Some(request) = C::recv(&requests) {
            meter.round();
            C::send(&replies, request).then_some(()).ok_or(REFUSED)?;
        }
        match self.is_closed.load(Relaxed) {
            true => Ok(meter.read()),
            false => Err(REFUSED.into()),
        }
    }
}
