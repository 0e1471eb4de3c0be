//! Makes an exchange of any channel: each byte is one message.

use crate::kinds::channel::{self, ChannelBackend};
use crate::ship::Exchange;

pub(crate) struct Channels<C: ChannelBackend> {
    right: C::Sender,
    left: C::Receiver,
    seats: u64,
}

impl<C: ChannelBackend> Exchange for Channels<C> {
    fn circle(seats: usize) -> Vec<Self> {
        let seat = |(right, left)| Self {
            right,
            left,
            seats: seats as u64,
        };
        // Each seat has one byte under way at most, so no send waits.
        let ends = channel::circle::<C>(seats, seats);
        ends.into_iter().map(seat).collect()
    }

    #[inline]
    fn pass(&mut self, byte: u8) -> u8 {
        C::send(&mut self.right, byte.into());
        C::recv(&mut self.left) as u8
    }

    /// The left neighbour has entered this pass, its own the one before, and so on round the circle.
    #[inline]
    fn lag(&self) -> u64 {
        self.seats - 2
    }
}
