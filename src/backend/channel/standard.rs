//! The `std` channel, which on the ship is `mpsc`.

use super::{CONNECTED, ChannelBackend};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

pub(crate) struct Mpsc;

impl ChannelBackend for Mpsc {
    const NAME_IN_CODE: Option<&'static str> = Some("std::sync::mpsc::sync_channel");

    type Sender = SyncSender<u64>;
    type Receiver = Receiver<u64>;

    fn bounded(capacity: usize) -> (Self::Sender, Self::Receiver) {
        sync_channel(capacity)
    }

    #[inline]
    fn send(sender: &mut Self::Sender, message: u64) {
        sender.send(message).expect(CONNECTED);
    }

    #[inline]
    fn recv(receiver: &mut Self::Receiver) -> u64 {
        receiver.recv().expect(CONNECTED)
    }
}
