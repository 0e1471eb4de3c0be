//! What a channel with many ends must offer to be raced.

use std::time::Duration;

/// A channel whose senders can be cloned, and usually its receivers too. Implement it to race, check and freeze your own.
///
/// It must be first in, first out, and tell each side when the other is gone. Register it with
/// [`Harness::mpmc`](crate::Harness::mpmc).
#[allow(clippy::type_complexity, reason = "an alias would hide the signatures")]
pub trait MpmcBackend: 'static {
    /// What a program calls this channel, for the advice of `bench`.
    const NAME_IN_CODE: Option<&'static str> = None;

    /// A sending end.
    type Sender: Clone + Send;
    /// A receiving end.
    type Receiver: Send;

    /// Usually `Some(Clone::clone)`. With None it runs only where one thread receives.
    const CLONE_RECEIVER: Option<fn(&Self::Receiver) -> Self::Receiver>;

    /// Whether [`bounded`](Self::bounded) takes 0, and then hands each message over directly.
    const HAS_RENDEZVOUS: bool = false;

    /// Makes a channel for `--capacity unbounded`, if there is such a one.
    const UNBOUNDED: Option<fn() -> (Self::Sender, Self::Receiver)> = None;

    /// Makes a channel with room for `capacity` messages.
    fn bounded(capacity: usize) -> (Self::Sender, Self::Receiver);

    /// Waits for room. Returns false if all the receivers are gone.
    fn send(sender: &Self::Sender, message: u64) -> bool;

    /// Returns false if it cannot send at once.
    fn try_send(sender: &Self::Sender, message: u64) -> bool;

    /// Like `send`, but returns false once `timeout` has passed. By default it does not wait.
    fn send_timeout(sender: &Self::Sender, message: u64, timeout: Duration) -> bool {
        _ = timeout;
        Self::try_send(sender, message)
    }

    /// Waits for the oldest message. Returns None if there is none, and all the senders are gone.
    fn recv(receiver: &Self::Receiver) -> Option<u64>;

    /// Returns None if there is no message.
    fn try_recv(receiver: &Self::Receiver) -> Option<u64>;

    /// Like `recv`, but also returns None once `timeout` has passed.
    fn recv_timeout(receiver: &Self::Receiver, timeout: Duration) -> Option<u64>;
}
