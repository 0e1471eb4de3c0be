//! What a channel must offer to be raced.

/// A bounded channel from one thread to another. Implement it to race and check your own.
///
/// The harness receives all that it sends and drops neither end meanwhile, so both methods may unwrap.
/// Register it with [`Harness::channel`](crate::Harness::channel).
pub trait ChannelBackend: 'static {
    /// What a program calls this channel, for the advice of `bench`.
    const NAME_IN_CODE: Option<&'static str> = None;

    /// The sending end.
    type Sender: Send;
    /// The receiving end.
    type Receiver: Send;

    /// Makes a channel with room for `capacity` messages, which is at least one.
    fn bounded(capacity: usize) -> (Self::Sender, Self::Receiver);

    /// Sends a message, and first waits for room. It must arrive with no further call on this end.
    fn send(sender: &mut Self::Sender, message: u64);

    /// Waits for the oldest message that it has not yet returned.
    fn recv(receiver: &mut Self::Receiver) -> u64;
}

/// Each seat's sender to the next seat, and receiver from the one before.
pub(crate) fn circle<C: ChannelBackend>(
    seats: usize,
    capacity: usize,
) -> Vec<(C::Sender, C::Receiver)> {
    let (senders, mut receivers): (Vec<_>, Vec<_>) =
        (0..seats).map(|_| C::bounded(capacity)).unzip();
    receivers.rotate_right(1);
    senders.into_iter().zip(receivers).collect()
}
