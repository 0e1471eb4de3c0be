//! Channels from one thread to another.

mod backend;
mod circle;
mod contenders;
mod messages;
mod stream;

pub use backend::ChannelBackend;
pub(super) use backend::circle;
pub(crate) use contenders::{Crossbeam, Mpsc};

use super::{Entry, Harness};
use crate::race::{Kind, Situation};

pub(super) static KIND: Kind = Kind {
    workloads: &[&circle::WORKLOAD, &stream::WORKLOAD],
    // Queues even the threads' draws of work out.
    least_round: Situation::crowding,
    ..Kind::new("channel", "channel")
};

pub(super) fn built_in(harness: Harness) -> Harness {
    harness
        .channel::<Mpsc>("std")
        .channel::<Crossbeam>("crossbeam")
        .channel::<contenders::Own>("croupier")
}

impl Harness {
    /// Adds a channel to those that `bench` and `stress` know.
    ///
    /// # Panics
    ///
    /// As [`backend`](Self::backend) does.
    #[track_caller]
    pub fn channel<C: ChannelBackend>(self, name: &str) -> Self {
        let entry = Entry::new(&KIND, name, C::NAME_IN_CODE)
            .runs(&circle::WORKLOAD, circle::trial::<C>)
            .runs(&stream::WORKLOAD, stream::trial::<C>);
        self.with(entry)
    }
}
