//! A channel with any number of senders and receivers.
//!
//! It has the methods, errors and disconnection of [`std::sync::mpsc`], and its receiver can be cloned too.
//! Each message goes to one receiver. An end that has to wait spins, yields or sleeps as
//! [`Barrier`](crate::Barrier) does, so it stays quick when cores are short or busy. Tries and timeouts
//! return on time even while another thread has lost its core in the middle of a call.
//!
//! ```
//! let (jobs, queue) = croupier::mpmc::bounded(64);
//! let worker = |_| {
//!     let queue = queue.clone();
//!     std::thread::spawn(move || queue.iter().sum::<u32>())
//! };
//! let workers = Vec::from_iter((0..4).map(worker));
//! (1..=100).try_for_each(|job| jobs.send(job)).unwrap();
//! drop(jobs);
//! assert_eq!(workers.into_iter().map(|it| it.join().unwrap()).sum::<u32>(), 5050);
//! ```
//!
//! A message that may not leave its thread keeps the ends there:
//!
//! ```compile_fail,E0277
//! let (sender, _receiver) = croupier::mpmc::unbounded();
//! std::thread::scope(|scope| drop(scope.spawn(|| sender.send(std::rc::Rc::new(1)).is_ok())));
//! ```
//!
//! And a message cannot outlive what it borrows:
//!
//! ```compile_fail,E0597
//! let (sender, receiver) = croupier::mpmc::unbounded::<&String>();
//! {
//!     let text = String::new();
//!     sender.send(&text).unwrap();
//! }
//! receiver.recv().unwrap();
//! ```

mod buffered;
mod cursor;
mod error;
mod hand;
mod iter;
mod queue;
mod rendezvous;
mod segments;
mod shared;
mod table;

pub use error::SendTimeoutError;
pub use iter::{IntoIter, Iter, TryIter};
#[doc(no_inline)]
pub use std::sync::mpsc::{RecvError, RecvTimeoutError, SendError, TryRecvError, TrySendError};

use super::unread::drop_all;
use hand::Refusal;
use shared::{Shared, TRY};
use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// Makes a channel that holds up to `capacity` messages. With 0 it holds none, and each send waits until a
/// receiver has its message.
///
/// It takes memory as it fills, and keeps that.
///
/// # Panics
///
/// If the allocator would not give room for so many messages, or they are past the limit: 2 billion small ones, or at least 16 GB of large ones.
#[must_use]
#[track_caller]
pub fn bounded<T>(capacity: usize) -> (Sender<T>, Receiver<T>) {
    ends(Shared::new(Some(capacity)))
}

/// Makes a channel whose senders never wait, short of 500 million unread messages, or at least 16 GB of large ones. It gives memory back as it empties.
#[must_use]
pub fn unbounded<T>() -> (Sender<T>, Receiver<T>) {
    ends(Shared::new(None))
}

fn ends<T>(shared: Shared<T>) -> (Sender<T>, Receiver<T>) {
    let shared = Arc::new(shared);
    (Sender(Arc::clone(&shared)), Receiver(shared))
}

/// A sending end. Once all are dropped, the receivers still get all that was sent.
pub struct Sender<T>(Arc<Shared<T>>);

/// std's name for the sender of a bounded channel.
pub type SyncSender<T> = Sender<T>;

/// A receiving end. Dropping the last drops the unread messages, and fails every later send.
pub struct Receiver<T>(Arc<Shared<T>>);

impl<T> Sender<T> {
    /// Sends a message, and first waits for room if the channel is full.
    ///
    /// # Errors
    ///
    /// Gives the message back if all the receivers are gone.
    #[inline]
    pub fn send(&self, message: T) -> Result<(), SendError<T>> {
        let hand = &mut Some(message);
        (self.0.send(hand, None)).map_err(|_| SendError(hand::empty(hand)))
    }

    /// Like [`send`](Self::send), but for at most `timeout`. Any length is valid, and signals neither shorten
    /// nor stretch it.
    ///
    /// # Errors
    ///
    /// As for `send`, and if the time runs out.
    pub fn send_timeout(&self, message: T, timeout: Duration) -> Result<(), SendTimeoutError<T>> {
        let hand = &mut Some(message);
        (self.0.send(hand, Some(timeout))).map_err(|refusal| match refusal {
            Refusal::ForNow => SendTimeoutError::Timeout(hand::empty(hand)),
            Refusal::Closed => SendTimeoutError::Disconnected(hand::empty(hand)),
        })
    }

    /// Like [`send_timeout`](Self::send_timeout), but until `deadline`.
    ///
    /// # Errors
    ///
    /// The same.
    pub fn send_deadline(&self, message: T, deadline: Instant) -> Result<(), SendTimeoutError<T>> {
        self.send_timeout(message, deadline.saturating_duration_since(Instant::now()))
    }

    /// Sends a message without waiting.
    ///
    /// # Errors
    ///
    /// Gives the message back if the channel is full, or all the receivers are gone. A send that another thread
    /// has begun takes up room already.
    #[inline]
    pub fn try_send(&self, message: T) -> Result<(), TrySendError<T>> {
        let hand = &mut Some(message);
        self.0.send(hand, TRY).map_err(|refusal| match refusal {
            Refusal::ForNow => TrySendError::Full(hand::empty(hand)),
            Refusal::Closed => TrySendError::Disconnected(hand::empty(hand)),
        })
    }
}

impl<T> Receiver<T> {
    /// Waits for the next message.
    ///
    /// # Errors
    ///
    /// If all the senders are gone, and all that they sent has been received.
    #[inline]
    pub fn recv(&self) -> Result<T, RecvError> {
        let mut hand = None;
        _ = self.0.recv(&mut hand, None);
        hand.ok_or(RecvError)
    }

    /// Like [`recv`](Self::recv), but for at most `timeout`. Any length is valid, and signals neither shorten
    /// nor stretch it.
    ///
    /// # Errors
    ///
    /// As for `recv`, and if the time runs out.
    pub fn recv_timeout(&self, timeout: Duration) -> Result<T, RecvTimeoutError> {
        let hand = &mut None;
        match self.0.recv(hand, Some(timeout)) {
            Ok(()) => Ok(hand::empty(hand)),
            Err(Refusal::ForNow) => Err(RecvTimeoutError::Timeout),
            Err(Refusal::Closed) => Err(RecvTimeoutError::Disconnected),
        }
    }

    /// Like [`recv_timeout`](Self::recv_timeout), but until `deadline`.
    ///
    /// # Errors
    ///
    /// The same.
    pub fn recv_deadline(&self, deadline: Instant) -> Result<T, RecvTimeoutError> {
        self.recv_timeout(deadline.saturating_duration_since(Instant::now()))
    }

    /// Takes the next message without waiting. It finds any whose send has returned.
    ///
    /// # Errors
    ///
    /// If there is none. The error says whether all the senders are gone.
    #[inline]
    pub fn try_recv(&self) -> Result<T, TryRecvError> {
        let hand = &mut None;
        match self.0.recv(hand, TRY) {
            Ok(()) => Ok(hand::empty(hand)),
            Err(Refusal::ForNow) => Err(TryRecvError::Empty),
            Err(Refusal::Closed) => Err(TryRecvError::Disconnected),
        }
    }
}

macro_rules! for_both_ends {
    ($($end:ident: $side:ident),*) => {$(
        impl<T> $end<T> {
            /// How many messages the channel holds, with those whose send has begun. So a `try_recv` may still find none.
            pub fn len(&self) -> usize {
                self.0.len()
            }

            /// Whether [`len`](Self::len) is 0.
            pub fn is_empty(&self) -> bool {
                self.len() == 0
            }

            /// Whether [`len`](Self::len) has reached the capacity.
            pub fn is_full(&self) -> bool {
                self.capacity() == Some(self.len())
            }

            /// None if the channel is unbounded.
            pub fn capacity(&self) -> Option<usize> {
                self.0.capacity
            }

            /// Whether both belong to one channel.
            pub fn same_channel(&self, other: &Self) -> bool {
                Arc::ptr_eq(&self.0, &other.0)
            }
        }

        impl<T> Clone for $end<T> {
            fn clone(&self) -> Self {
                self.0.$side.add();
                Self(Arc::clone(&self.0))
            }
        }

        // No panic leaves a channel half changed, and no message can be reached while it is inside.
        impl<T> UnwindSafe for $end<T> {}
        impl<T> RefUnwindSafe for $end<T> {}

        impl<T> fmt::Debug for $end<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($end)).finish_non_exhaustive()
            }
        }
    )*};
}
for_both_ends!(Sender: senders, Receiver: receivers);

impl<T> Drop for Sender<T> {
    fn drop(&mut self) {
        if self.0.senders.remove() {
            self.0.close();
        }
    }
}

impl<T> Drop for Receiver<T> {
    fn drop(&mut self) {
        if self.0.receivers.remove() {
            self.0.close();
            // Last, since a message's destructor may panic.
            drop_all(self.0.unread());
        }
    }
}
