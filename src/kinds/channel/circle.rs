//! The `channel` workload: in each round, every thread of a circle sends one message and receives one.

use super::backend::{self, ChannelBackend};
use super::messages::{Numbered, capacity};
use crate::race::{MAX_THREADS, Workload};
use crate::signals::Latch;
use crate::trial::{Conditions, Control, Failure, Measurement, Meter, launch_threads, watchdog};
use std::sync::Barrier;

pub(super) static WORKLOAD: Workload =
    Workload::new("channel", 2..=MAX_THREADS, super::messages::CHECKED);

/// Each thread stops by itself, since agreeing on a last round would take a round for each thread.
pub(super) fn trial<C: ChannelBackend>(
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
    let circle = |seats| backend::circle::<C>(seats, capacity(conditions));
    let readings = watchdog::run(conditions, interrupt, (circle, launch_threads), work)?;
    Ok(Measurement::of_average(&readings))
}
