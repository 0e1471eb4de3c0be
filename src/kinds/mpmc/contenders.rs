//! The built-in channels with many ends.

use super::MpmcBackend;
use std::sync::mpsc;
use std::time::Duration;

/// All have std's methods for receiving, on types that share no trait.
macro_rules! receiving {
    () => {
        #[inline]
        fn recv(receiver: &Self::Receiver) -> Option<u64> {
            receiver.recv().ok()
        }

        fn try_recv(receiver: &Self::Receiver) -> Option<u64> {
            receiver.try_recv().ok()
        }

        fn recv_timeout(receiver: &Self::Receiver, timeout: Duration) -> Option<u64> {
            receiver.recv_timeout(timeout).ok()
        }
    };
}

macro_rules! contender {
    ($name:ident, $in_code:literal, $module:ident) => {
        pub(super) struct $name;

        impl MpmcBackend for $name {
            const NAME_IN_CODE: Option<&'static str> = Some($in_code);
            type Sender = $module::Sender<u64>;
            type Receiver = $module::Receiver<u64>;
            const CLONE_RECEIVER: Option<fn(&Self::Receiver) -> Self::Receiver> =
                Some(Clone::clone);
            const HAS_RENDEZVOUS: bool = true;
            const UNBOUNDED: Option<fn() -> (Self::Sender, Self::Receiver)> =
                Some($module::unbounded);

            fn bounded(capacity: usize) -> (Self::Sender, Self::Receiver) {
                $module::bounded(capacity)
            }

            #[inline]
            fn send(sender: &Self::Sender, message: u64) -> bool {
                sender.send(message).is_ok()
            }

            fn try_send(sender: &Self::Sender, message: u64) -> bool {
                sender.try_send(message).is_ok()
            }

            fn send_timeout(sender: &Self::Sender, message: u64, timeout: Duration) -> bool {
                sender.send_timeout(message, timeout).is_ok()
            }

            receiving!();
        }
    };
}

use {crate::mpmc, crossbeam::channel};
contender!(Crossbeam, "crossbeam::channel", channel);
contender!(Own, "croupier::mpmc", mpmc);

#[derive(Clone)]
pub(super) enum Standard {
    Bounded(mpsc::SyncSender<u64>),
    Unbounded(mpsc::Sender<u64>),
}

impl MpmcBackend for Standard {
    const NAME_IN_CODE: Option<&'static str> = Some("std::sync::mpsc");
    type Sender = Self;
    type Receiver = mpsc::Receiver<u64>;
    const CLONE_RECEIVER: Option<fn(&Self::Receiver) -> Self::Receiver> = None;
    const HAS_RENDEZVOUS: bool = true;
    const UNBOUNDED: Option<fn() -> (Self, Self::Receiver)> = Some(|| {
        let (sender, receiver) = mpsc::channel();
        (Self::Unbounded(sender), receiver)
    });

    fn bounded(capacity: usize) -> (Self, Self::Receiver) {
        let (sender, receiver) = mpsc::sync_channel(capacity);
        (Self::Bounded(sender), receiver)
    }

    #[inline]
    fn send(sender: &Self, message: u64) -> bool {
        match sender {
            Self::Bounded(sender) => sender.send(message).is_ok(),
            Self::Unbounded(sender) => sender.send(message).is_ok(),
        }
    }

    fn try_send(sender: &Self, message: u64) -> bool {
        match sender {
            Self::Bounded(sender) => sender.try_send(message).is_ok(),
            Self::Unbounded(sender) => sender.send(message).is_ok(),
        }
    }

    receiving!();
}
