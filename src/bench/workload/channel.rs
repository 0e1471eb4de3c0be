//! The `channel` workload: in each round, every thread of a circle sends one message and receives one.

use super::messages::{Numbered, capacity};
use super::{Loops, Runner, Workload, fitting_and_outnumbering};
use crate::backend::{ChannelBackend, channel};
use crate::bench::MAX_THREADS;
use crate::bench::meter::{Measurement, Meter};
use crate::record::bench::Kind;
use crate::signals::Latch;
use crate::trial::{Conditions, Control, Failure, launch_threads, watchdog};
use std::sync::Barrier;

pub(super) struct Circle;

impl Loops for Circle {
    const WORKLOAD: Workload = Workload {
        name: "channel",
        kind: Kind::Channel,
        threads: 2..=MAX_THREADS,
        default_threads: fitting_and_outnumbering,
    };

    fn on_channel<C: ChannelBackend>() -> Option<Runner> {
        Some(trial::<C>)
    }
}

/// Each thread stops by itself, since agreeing on a last round would take a round for each thread.
fn trial<C: ChannelBackend>(
    conditions: &Conditions,
    interrupt: &Latch,
) -> Result<Measurement, Failure> {
    let (shared, meeting) = (conditions.clone(), Barrier::new(conditions.threads));
    let work = move |seat, (right, left), control: &Control| {
        let (mut right, mut left) = (Numbered::new(right), Numbered::new(left));
        let mut meter = Meter::start(&shared, seat, control, || meeting.wait().is_leader());
        let mut is_open = true;
        while is_open && !meter.should_stop() {
            meter.round();
            right.send::<C>();
            is_open = left.recv::<C>()?;
        }
        let reading = meter.read();
        // Like any other message it finds room, since each thread has received as many as it has sent.
        right.send_end::<C>();
        while is_open {
            is_open = left.recv::<C>()?;
        }
        meeting.wait();
        right.close();
        left.close();
        Ok(reading)
    };
    let circle = |seats| channel::circle::<C>(seats, capacity(conditions));
    let readings = watchdog::run(conditions, interrupt, (circle, launch_threads), work)?;
    Ok(Measurement::of_average(&readings))
}
