//! Between the signal thread and the dealer. Arrivals are a count, so a storm takes no memory.

use crate::signals::{Heard, Latch, Listener};
use crossbeam::channel::{self, Receiver};
use std::io;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::AcqRel;

pub(super) struct Arrivals {
    /// AcqRel throughout: a listener that finds the count taken must also find the last wake taken,
    /// or it would skip a wake that the dealer needs.
    count: Arc<AtomicU64>,
    pub(super) wakes: Receiver<()>,
}

impl Arrivals {
    /// Starts the signal thread, which raises `stop` on SIGHUP, SIGINT or SIGTERM and then ends.
    pub(super) fn listen(stop: &Latch) -> io::Result<(Self, Listener)> {
        let (wake, wakes) = channel::bounded(1);
        let arrivals = Self {
            count: Arc::default(),
            wakes,
        };
        let (count, stop) = (Arc::clone(&arrivals.count), stop.clone());
        let listener = Listener::start(move |heard| match heard {
            Heard::Arrival => {
                // If the count was above zero, or the channel is full, a wake is on its way.
                if count.fetch_add(1, AcqRel) == 0 {
                    _ = wake.try_send(());
                }
                ControlFlow::Continue(())
            }
            Heard::Stop(_) => {
                stop.raise();
                ControlFlow::Break(())
            }
        })?;
        Ok((arrivals, listener))
    }

    pub(super) fn take(&self) -> u64 {
        self.count.swap(0, AcqRel)
    }
}
