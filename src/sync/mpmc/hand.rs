//! How a message travels between a call and the channel. It stays in one place in the caller's frame, since a
//! large one would otherwise be copied into every frame on the way.

/// A sender's is full until its message is sent, and a receiver's is empty until it has one.
pub(super) type Hand<T> = Option<T>;

/// Why a hand is as it was.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Refusal {
    /// The channel is full, or empty. After a wait, the deadline has passed.
    ForNow,
    Closed,
}

pub(super) type Outcome = Result<(), Refusal>;

#[inline]
pub(super) fn empty<T>(hand: &mut Hand<T>) -> T {
    hand.take().expect("it has a message")
}
