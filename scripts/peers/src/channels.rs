//! Other crates' bounded channels, through their blocking calls.

use croupier::ChannelBackend;

macro_rules! channel {
    ($type:ident, $crate_:ident) => {
        pub(crate) struct $type;

        impl ChannelBackend for $type {
            const NAME_IN_CODE: Option<&'static str> =
                Some(concat!(stringify!($crate_), "::bounded"));

            type Sender = $crate_::Sender<u64>;
            type Receiver = $crate_::Receiver<u64>;

            fn bounded(capacity: usize) -> (Self::Sender, Self::Receiver) {
                $crate_::bounded(capacity)
            }

            fn send(sender: &mut Self::Sender, message: u64) {
                sender.send(message).expect("it is connected");
            }

            fn recv(receiver: &mut Self::Receiver) -> u64 {
                receiver.recv().expect("it is connected")
            }
        }
    };
}

channel!(Flume, flume);
channel!(Kanal, kanal);
