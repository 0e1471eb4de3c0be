//! The `croupier` channel.

use super::{CONNECTED, ChannelBackend};
use crate::channel::{Receiver, Sender, bounded};

pub(crate) struct Own;

impl ChannelBackend for Own {
    const NAME_IN_CODE: Option<&'static str> = Some("croupier::channel::bounded");

    type Sender = Sender<u64>;
    type Receiver = Receiver<u64>;

    fn bounded(capacity: usize) -> (Self::Sender, Self::Receiver) {
        bounded(capacity)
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
