//! Other crates' channels, through their blocking calls.

use croupier::{ChannelBackend, MpmcBackend};
use std::time::Duration;

macro_rules! one_to_one {
    ($type:ident, $crate_:ident) => {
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

/// What the three crates call alike.
macro_rules! many_ends {
    ($in_code:literal, $bounded:path) => {
        const NAME_IN_CODE: Option<&'static str> = Some($in_code);
        const CLONE_RECEIVER: Option<fn(&Self::Receiver) -> Self::Receiver> = Some(Clone::clone);

        fn bounded(capacity: usize) -> (Self::Sender, Self::Receiver) {
            $bounded(capacity)
        }

        fn send(sender: &Self::Sender, message: u64) -> bool {
            sender.send(message).is_ok()
        }

        fn send_timeout(sender: &Self::Sender, message: u64, timeout: Duration) -> bool {
            sender.send_timeout(message, timeout).is_ok()
        }

        fn recv(receiver: &Self::Receiver) -> Option<u64> {
            receiver.recv().ok()
        }

        fn recv_timeout(receiver: &Self::Receiver, timeout: Duration) -> Option<u64> {
            receiver.recv_timeout(timeout).ok()
        }
    };
}

/// Those whose `try_` calls are std's.
macro_rules! tries {
    () => {
        fn try_send(sender: &Self::Sender, message: u64) -> bool {
            sender.try_send(message).is_ok()
        }

        fn try_recv(receiver: &Self::Receiver) -> Option<u64> {
            receiver.try_recv().ok()
        }
    };
}

pub(crate) struct Flume;
pub(crate) struct Kanal;
pub(crate) struct Crossfire;

one_to_one!(Flume, flume);
one_to_one!(Kanal, kanal);

impl MpmcBackend for Flume {
    type Sender = flume::Sender<u64>;
    type Receiver = flume::Receiver<u64>;
    const HAS_RENDEZVOUS: bool = true;
    const UNBOUNDED: Option<fn() -> (Self::Sender, Self::Receiver)> = Some(flume::unbounded);
    many_ends!("flume", flume::bounded);
    tries!();
}

impl MpmcBackend for Kanal {
    type Sender = kanal::Sender<u64>;
    type Receiver = kanal::Receiver<u64>;
    const HAS_RENDEZVOUS: bool = true;
    const UNBOUNDED: Option<fn() -> (Self::Sender, Self::Receiver)> = Some(kanal::unbounded);
    many_ends!("kanal", kanal::bounded);

    fn try_send(sender: &Self::Sender, message: u64) -> bool {
        sender.try_send(message) == Ok(true)
    }

    fn try_recv(receiver: &Self::Receiver) -> Option<u64> {
        receiver.try_recv().ok()?
    }
}

impl MpmcBackend for Crossfire {
    type Sender = crossfire::MTx<crossfire::mpmc::Array<u64>>;
    type Receiver = crossfire::MRx<crossfire::mpmc::Array<u64>>;
    many_ends!("crossfire::mpmc", crossfire::mpmc::bounded_blocking);
    tries!();
}
