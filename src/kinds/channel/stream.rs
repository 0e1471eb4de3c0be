//! The `stream` workload: a round is one message from one thread to another, with no reply.

use super::backend::ChannelBackend;
use super::messages::{Numbered, capacity};
use crate::race::Workload;
use crate::signals::Latch;
use crate::trial::{
    Conditions, Control, Failure, Measurement, Meter, Reading, launch_threads, watchdog,
};
use std::sync::Barrier;

pub(super) static WORKLOAD: Workload = Workload::new("stream", 2..=2, super::messages::CHECKED);

enum End<C: ChannelBackend> {
    Sender(C::Sender),
    Receiver(C::Receiver),
}

/// Both ends work on each message, and the time runs until the receiver has the last.
pub(super) fn trial<C: ChannelBackend>(
    conditions: &Conditions,
    interrupt: &Latch,
) -> Result<Measurement, Failure> {
    let (shared, meeting) = (conditions.clone(), Barrier::new(2));
    let work = move |worker, end, control: &Control| {
        let mut meter = Meter::start(&shared, worker, control, || meeting.wait().is_leader());
        match end {
            End::<C>::Sender(sender) => {
                let mut sender = Numbered::new(sender);
                while !meter.should_stop() {
                    meter.round();
                    sender.send::<C>();
                }
                sender.send_end::<C>();
                Ok(finish(meter, sender, &meeting))
            }
            End::Receiver(receiver) => {
                let mut receiver = Numbered::new(receiver);
                while receiver.recv::<C>()? {
                    meter.round();
                }
                Ok(finish(meter, receiver, &meeting))
            }
        }
    };
    let ends = |_| {
        let (sender, receiver) = C::bounded(capacity(conditions));
        vec![End::Sender(sender), End::Receiver(receiver)]
    };
    let readings = watchdog::run(conditions, interrupt, (ends, launch_threads), work)?;
    Ok(Measurement::of_average(&readings))
}

fn finish<E>(meter: Meter, end: Numbered<E>, meeting: &Barrier) -> Reading {
    let reading = meter.read();
    meeting.wait();
    end.close();
    reading
}
