//! A flag that is raised once and can be awaited beside channels.

use crossbeam::atomic::AtomicCell;
use crossbeam::channel::{self, Receiver, Sender, TryRecvError};
use std::convert::Infallible;
use std::sync::Arc;

/// Raising it closes a channel, which wakes every waiter and never blocks.
#[derive(Clone)]
pub(crate) struct Latch {
    // Boxed so that the cell is one word, and so lock-free.
    sender: Arc<AtomicCell<Option<Box<Sender<Infallible>>>>>,
    receiver: Receiver<Infallible>,
}

impl Latch {
    pub(crate) fn new() -> Self {
        let (sender, receiver) = channel::bounded(1);
        Self {
            sender: Arc::new(AtomicCell::new(Some(Box::new(sender)))),
            receiver,
        }
    }

    pub(crate) fn raise(&self) {
        self.sender.take();
    }

    pub(crate) fn is_raised(&self) -> bool {
        matches!(self.receiver.try_recv(), Err(TryRecvError::Disconnected))
    }

    /// For `select!`: receiving from it returns once the latch is raised.
    pub(crate) fn raised(&self) -> &Receiver<Infallible> {
        &self.receiver
    }
}
