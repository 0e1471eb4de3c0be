//! The built-in channels, through their blocking calls.

use super::backend::ChannelBackend;
use std::sync::mpsc;

const CONNECTED: &str = "the other end outlives the messages";

/// All three have std's methods, on types that share no trait.
macro_rules! contender {
    ($name:ident, $in_code:literal, $bounded:path, $sender:ty, $receiver:ty) => {
        pub(crate) struct $name;

        impl ChannelBackend for $name {
            const NAME_IN_CODE: Option<&'static str> = Some($in_code);
            type Sender = $sender;
            type Receiver = $receiver;

            fn bounded(capacity: usize) -> ($sender, $receiver) {
                $bounded(capacity)
            }

            #[inline]
            fn send(sender: &mut $sender, message: u64) {
                sender.send(message).expect(CONNECTED);
            }

            #[inline]
            fn recv(receiver: &mut $receiver) -> u64 {
                receiver.recv().expect(CONNECTED)
            }
        }
    };
}

contender!(
    Mpsc,
    "std::sync::mpsc::sync_channel",
    mpsc::sync_channel,
    mpsc::SyncSender<u64>,
    mpsc::Receiver<u64>
);
contender!(
    Crossbeam,
    "crossbeam::channel::bounded",
    crossbeam::channel::bounded,
    crossbeam::channel::Sender<u64>,
    crossbeam::channel::Receiver<u64>
);
contender!(
    Own,
    "croupier::channel::bounded",
    crate::channel::bounded,
    crate::channel::Sender<u64>,
    crate::channel::Receiver<u64>
);
