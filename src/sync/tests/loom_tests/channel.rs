//! The channel under loom, which also checks that each access to a slot is ordered.

use crate::channel::{Receiver, RecvTimeoutError, Sender, bounded};
use crate::testing::model::explore;
use loom::thread;
use std::rc::Rc;
use std::time::Duration;

fn between<T: 'static, S: 'static, R>(
    capacity: usize,
    send: impl FnOnce(Sender<T>) -> S + 'static,
    receive: impl FnOnce(Receiver<T>) -> R,
) -> (S, R) {
    let (sender, receiver) = bounded(capacity);
    let sending = thread::spawn(|| send(sender));
    let received = receive(receiver);
    (sending.join().unwrap(), received)
}

#[test]
fn all_that_is_sent_arrives_in_order_over_several_laps() {
    for (capacity, messages) in [(1, 2), (2, 3)] {
        explore(2, move || {
            let send =
                move |mut sender: Sender<_>| (0..messages).try_for_each(|it| sender.send(it));
            let (sent, received) = between(capacity, send, Vec::from_iter);
            assert_eq!((sent, received), (Ok(()), Vec::from_iter(0..messages)));
        });
    }
}

#[test]
fn a_receiver_that_leaves_drops_or_gives_back_every_message() {
    for (capacity, taken) in [(1, 0), (1, 1), (2, 0), (2, 1)] {
        explore(3, move || {
            let message = Rc::new(());
            let copy = Rc::clone(&message);
            let send = move |mut sender: Sender<_>| {
                let sent = (0..)
                    .take_while(|_| sender.send(Rc::clone(&copy)).is_ok())
                    .count();
                // It is still there, and must be holding nothing.
                (sent, sender)
            };
            let receive = |receiver: Receiver<_>| receiver.into_iter().take(taken).count();
            let ((sent, _sender), received) = between(capacity, send, receive);
            assert!(received == taken && (taken..=taken + capacity).contains(&sent));
            assert_eq!(Rc::strong_count(&message), 1);
        });
    }
}

#[test]
fn a_timeout_loses_neither_a_message_nor_a_later_wake() {
    explore(4, || {
        let receive =
            |mut receiver: Receiver<_>| match receiver.recv_timeout(Duration::from_secs(1)) {
                Err(RecvTimeoutError::Timeout) => receiver.recv().ok(),
                other => other.ok(),
            };
        let (sent, received) = between(1, |mut sender| sender.send(7), receive);
        assert_eq!((sent, received), (Ok(()), Some(7)));
    });
}
