//! Between the signal thread and the dealer. Arrivals are a count, so a storm takes no memory.

use crate::signals::{Heard, Latch, Listener};
use crossbeam::channel::{self, Receiver};
use std::io;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::AcqRel;

pub(super) struct Door {
    /// AcqRel throughout: a listener that finds the count taken must also find the last knock taken,
    /// or it would skip a knock that the dealer needs.
    arrivals: Arc<AtomicU64>,
    pub(super) knocks: Receiver<()>,
}

impl Door {
    /// Starts the signal thread, which raises `stop` on SIGINT or SIGTERM and then ends.
    pub(super) fn open(stop: &Latch) -> io::Result<(Self, Listener)> {
        let (knock, knocks) = channel::bounded(1);
        let door = Self {
            arrivals: Arc::default(),
            knocks,
        };
        let (arrivals, stop) = (Arc::clone(&door.arrivals), stop.clone());
        let listener = Listener::start(move |heard| match heard {
            Heard::Arrival => {
                // If the count was above zero, or the channel is full, a knock is on its way.
                if arrivals.fetch_add(1, AcqRel) == 0 {
                    _ = knock.try_send(());
                }
                ControlFlow::Continue(())
            }
            Heard::Stop(_) => {
                stop.raise();
                ControlFlow::Break(())
            }
        })?;
        Ok((door, listener))
    }

    pub(super) fn take_arrivals(&self) -> u64 {
        self.arrivals.swap(0, AcqRel)
    }
}
