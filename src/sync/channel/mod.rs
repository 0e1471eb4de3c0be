//! A bounded, lock-free channel from one thread to another.
//!
//! It has the methods, errors and disconnection of [`std::sync::mpsc::sync_channel`], but neither end
//! can be cloned. An end that has to wait spins, yields or sleeps as [`Barrier`](crate::Barrier) does,
//! so it stays quick when cores are short or busy.
//!
//! ```
//! let (mut sender, receiver) = croupier::channel::bounded(64);
//! std::thread::spawn(move || (1..=100).try_for_each(|number| sender.send(number)));
//! assert_eq!(receiver.into_iter().sum::<u32>(), 5050);
//! ```
//!
//! A message that may not leave its thread keeps both ends there:
//!
//! ```compile_fail,E0277
//! let (mut sender, _receiver) = croupier::channel::bounded(1);
//! std::thread::spawn(move || drop(sender.send(std::rc::Rc::new(1))));
//! ```
//!
//! ```compile_fail,E0277
//! let (_sender, receiver) = croupier::channel::bounded::<std::rc::Rc<u8>>(1);
//! std::thread::spawn(move || drop(receiver));
//! ```
//!
//! And a message cannot outlive what it borrows:
//!
//! ```compile_fail,E0597
//! let (mut sender, mut receiver) = croupier::channel::bounded::<&String>(1);
//! {
//!     let text = String::new();
//!     sender.send(&text).unwrap();
//! }
//! receiver.recv().unwrap();
//! ```

mod iter;
mod slots;

pub use iter::{IntoIter, Iter};
#[doc(no_inline)]
pub use std::sync::mpsc::{RecvError, RecvTimeoutError, SendError, TryRecvError, TrySendError};

use super::shim::pause;
use super::wait::{Deadline, EventCount, Padded, Peer};
use slots::{MustWake, Reader, Writer};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, mem};

/// Makes a channel that holds up to `capacity` messages, and allocates room for them all.
///
/// # Panics
///
/// If `capacity` is 0. Unlike std's, this channel cannot be a rendezvous.
#[must_use]
#[track_caller]
pub fn bounded<T>(capacity: usize) -> (Sender<T>, Receiver<T>) {
    assert!(capacity > 0, "a channel needs a capacity of at least 1");
    let (writer, reader) = slots::buffer(capacity);
    let ends = Arc::new(Ends {
        sender: End::new(),
        receiver: End::new(),
    });
    let sender = Sender {
        writer,
        streak: Streak::default(),
        ends: Arc::clone(&ends),
    };
    let streak = Streak::default();
    (
        sender,
        Receiver {
            reader,
            streak,
            ends,
        },
    )
}

/// The sending end of a channel. Once it is dropped, the receiver still gets all that it sent.
pub struct Sender<T> {
    writer: Writer<T>,
    streak: Streak,
    ends: Arc<Ends>,
}

/// The receiving end of a channel. Dropping it drops the unread messages, and fails every later send.
pub struct Receiver<T> {
    reader: Reader<T>,
    streak: Streak,
    ends: Arc<Ends>,
}

/// An end that has just passed a streak of messages lets the other get ahead before it looks again. On
/// its heels, it would take the cache line away for every message.
#[derive(Default)]
struct Streak {
    /// The end's count of messages at its last wait.
    began_at: u64,
}

impl Streak {
    const MESSAGES: u64 = 64;
    const PAUSES: u32 = 64;

    fn end(&mut self, messages: u64) {
        if messages - mem::replace(&mut self.began_at, messages) >= Self::MESSAGES {
            pause(Self::PAUSES);
        }
    }
}

struct Ends {
    sender: Padded<End>,
    receiver: Padded<End>,
}

/// What it takes for one end to wait, and to be woken.
struct End {
    peer: Peer,
    wakes: EventCount,
}

impl End {
    fn new() -> Padded<Self> {
        Padded(Self {
            peer: Peer::new(),
            wakes: EventCount::new(),
        })
    }

    /// Returns once `is_ready`, or past the deadline.
    fn wait(
        &self,
        other: &Self,
        is_ready: impl Fn() -> bool,
        announce_sleep: impl Fn() -> bool,
        deadline: Deadline,
    ) {
        let look = || (is_ready() || deadline.has_passed()).then_some(());
        let announce = || announce_sleep().then_some(());
        let sleep = || self.wakes.sleep_until(look, announce, deadline);
        self.peer.wait(&other.peer, look, sleep);
    }

    #[inline]
    fn wake(&self, other: &Self, MustWake(is_asleep): MustWake) {
        if is_asleep {
            self.peer.locate();
            other.wakes.wake_all();
        }
    }
}

impl<T> Sender<T> {
    /// Sends a message, and first waits for room if the channel is full. The receiver can have it at
    /// once.
    ///
    /// # Errors
    ///
    /// Gives the message back if the receiver is gone.
    #[inline]
    pub fn send(&mut self, mut message: T) -> Result<(), SendError<T>> {
        loop {
            message = match self.try_send(message) {
                Ok(()) => return Ok(()),
                Err(TrySendError::Disconnected(message)) => return Err(SendError(message)),
                Err(TrySendError::Full(message)) => message,
            };
            self.await_room();
        }
    }

    /// Sends a message without waiting.
    ///
    /// # Errors
    ///
    /// Gives the message back if the channel is full, or the receiver is gone.
    #[inline]
    pub fn try_send(&mut self, message: T) -> Result<(), TrySendError<T>> {
        let must_wake = self.writer.put(message)?;
        self.ends.sender.wake(&self.ends.receiver, must_wake);
        Ok(())
    }

    #[inline(never)]
    fn await_room(&mut self) {
        self.streak.end(self.writer.messages());
        let (Ends { sender, receiver }, writer) = (&*self.ends, &self.writer);
        let (has_room, announce) = (|| writer.has_room(), || writer.announce_sleep());
        sender.wait(receiver, has_room, announce, Deadline::NEVER);
    }
}

impl<T> Receiver<T> {
    /// Waits for the next message.
    ///
    /// # Errors
    ///
    /// If the sender is gone, and all that it sent has been received.
    #[inline]
    pub fn recv(&mut self) -> Result<T, RecvError> {
        self.recv_by(Deadline::NEVER).map_err(|_| RecvError)
    }

    /// Like [`recv`](Self::recv), but for at most `timeout`. Any length is valid, and signals neither
    /// shorten nor stretch it.
    ///
    /// # Errors
    ///
    /// As for `recv`, and if the time runs out.
    pub fn recv_timeout(&mut self, timeout: Duration) -> Result<T, RecvTimeoutError> {
        self.recv_by(Deadline::after(timeout))
    }

    /// Takes the next message without waiting.
    ///
    /// # Errors
    ///
    /// If there is none. The error says whether the sender is gone.
    #[inline]
    pub fn try_recv(&mut self) -> Result<T, TryRecvError> {
        let (message, must_wake) = self.reader.take()?;
        self.ends.receiver.wake(&self.ends.sender, must_wake);
        Ok(message)
    }

    #[inline]
    fn recv_by(&mut self, deadline: Deadline) -> Result<T, RecvTimeoutError> {
        loop {
            match self.try_recv() {
                Ok(message) => return Ok(message),
                Err(TryRecvError::Disconnected) => return Err(RecvTimeoutError::Disconnected),
                Err(_) if deadline.has_passed() => return Err(RecvTimeoutError::Timeout),
                Err(TryRecvError::Empty) => self.await_news(deadline),
            }
        }
    }

    #[inline(never)]
    fn await_news(&mut self, deadline: Deadline) {
        self.streak.end(self.reader.messages());
        let (Ends { sender, receiver }, reader) = (&*self.ends, &self.reader);
        let (has_news, announce) = (|| reader.has_news(), || reader.announce_sleep());
        receiver.wait(sender, has_news, announce, deadline);
    }
}

impl<T> Drop for Sender<T> {
    fn drop(&mut self) {
        let must_wake = self.writer.close();
        self.ends.sender.wake(&self.ends.receiver, must_wake);
    }
}

impl<T> Drop for Receiver<T> {
    fn drop(&mut self) {
        let (unread, must_wake) = self.reader.close();
        self.ends.receiver.wake(&self.ends.sender, must_wake);
        // Last, since a message's destructor may panic.
        drop(unread);
    }
}

// No panic leaves a channel half changed, and nothing in it can be reached through `&self`.
impl<T> UnwindSafe for Sender<T> {}
impl<T> RefUnwindSafe for Sender<T> {}
impl<T> UnwindSafe for Receiver<T> {}
impl<T> RefUnwindSafe for Receiver<T> {}

impl<T> fmt::Debug for Sender<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sender").finish_non_exhaustive()
    }
}

impl<T> fmt::Debug for Receiver<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Receiver").finish_non_exhaustive()
    }
}
