//! The channel with many ends under loom. A segment there has as few as two slots, of which the first segment
//! leaves one out, and a receiver skips a slot at once.

use crate::mpmc::{Receiver, SendError, Sender, TryRecvError, bounded, unbounded};
use crate::testing::model::{explore, explore_with};
use loom::thread;
use std::rc::Rc;
use std::time::Duration;

const SECOND: Duration = Duration::from_secs(1);

fn channel<T>(capacity: Option<usize>) -> (Sender<T>, Receiver<T>) {
    capacity.map_or_else(unbounded, bounded)
}

fn with<E: Clone + 'static, T: 'static>(
    end: &E,
    work: impl FnOnce(E) -> T + 'static,
) -> thread::JoinHandle<T> {
    let end = end.clone();
    thread::spawn(|| work(end))
}

#[test]
fn all_arrives_in_order_through_segments_that_are_reused() {
    for (capacity, messages) in [(Some(0), 2), (Some(1), 4), (Some(4), 5), (None, 6)] {
        explore_with(0, 2, move || {
            let (sender, receiver) = channel(capacity);
            let sending = thread::spawn(move || (0..messages).try_for_each(|it| sender.send(it)));
            assert_eq!(Vec::from_iter(receiver), Vec::from_iter(0..messages));
            assert_eq!(sending.join().unwrap(), Ok(()));
        });
    }
}

#[test]
fn two_senders_both_get_through() {
    for (capacity, preemptions) in [(Some(0), 1), (Some(1), 1), (None, 2)] {
        explore_with(0, preemptions, move || {
            let (sender, receiver) = channel(capacity);
            let sending = [1, 2].map(|number| with(&sender, move |it| it.send(number).unwrap()));
            assert_eq!(receiver.iter().take(2).sum::<u8>(), 3);
            sending.into_iter().for_each(|it| it.join().unwrap());
        });
    }
}

/// Neither comes back for more, and the sender stays, so a lost wake-up is a deadlock.
#[test]
fn two_messages_wake_two_receivers() {
    for (capacity, preemptions) in [(Some(0), 1), (Some(2), 2)] {
        explore_with(0, preemptions, move || {
            let (sender, receiver) = channel(capacity);
            let receiving = [(); 2].map(|()| with(&receiver, |it| it.recv().unwrap()));
            [1, 2].into_iter().for_each(|it| sender.send(it).unwrap());
            assert_eq!(receiving.map(|it| it.join().unwrap()).iter().sum::<u8>(), 3);
        });
    }
}

#[test]
fn a_receiver_that_times_out_passes_the_wake_up_on() {
    for (capacity, preemptions) in [(Some(0), 1), (Some(1), 2)] {
        explore_with(0, preemptions, move || {
            let (sender, receiver) = channel(capacity);
            let steady = with(&receiver, |it| it.recv().unwrap());
            let hasty = with(&receiver, |it| it.recv_timeout(SECOND).ok());
            sender.send(1).unwrap();
            let taken = hasty.join().unwrap().inspect(|_| sender.send(2).unwrap());
            assert_eq!(steady.join().unwrap(), 1 + taken.unwrap_or(0));
        });
    }
}

#[test]
fn a_send_that_times_out_is_either_received_or_given_back() {
    for capacity in [0, 1] {
        explore(2, move || {
            let (sender, receiver) = bounded(capacity);
            (0..capacity).for_each(|_| sender.send(()).unwrap());
            let sending = thread::spawn(move || sender.send_timeout((), SECOND).is_ok());
            let received = receiver
                .recv_timeout(SECOND)
                .into_iter()
                .chain(&receiver)
                .count();
            assert_eq!(received, capacity + usize::from(sending.join().unwrap()));
        });
    }
}

/// The other sender may stand anywhere in its send, and nothing here yields to it.
#[test]
fn a_finished_send_is_found_behind_a_stalled_one() {
    explore(3, || {
        let (sender, receiver) = bounded(2);
        let stalled = with(&sender, |it| it.try_send(1).unwrap());
        sender.try_send(2).unwrap();
        let first = receiver.try_recv().unwrap();
        stalled.join().unwrap();
        assert_eq!(receiver.try_recv(), Ok(3 - first));
        assert_eq!(receiver.try_recv(), Err(TryRecvError::Empty));
    });
}

#[test]
fn a_segment_is_neither_reused_nor_freed_under_a_stalled_thread() {
    for capacity in [Some(2), None] {
        explore_with(0, 2, move || {
            let (sender, receiver) = channel(capacity);
            let pass = move |number: u8| {
                sender.try_send(number).unwrap();
                receiver.try_recv().unwrap()
            };
            let stalled = with(&pass, |pass| pass(100));
            assert_eq!((1..=5).map(pass).sum::<u8>() + stalled.join().unwrap(), 115);
        });
    }
}

#[test]
fn two_of_each_side_race_over_the_end_of_a_segment() {
    explore_with(0, 2, || {
        let (sender, receiver) = unbounded();
        let both = move |first: u8| {
            (first..first + 2).for_each(|it| sender.try_send(it).unwrap());
            receiver.try_recv().unwrap() + receiver.try_recv().unwrap()
        };
        let other = with(&both, |both| both(1));
        assert_eq!(both(3) + other.join().unwrap(), 10);
    });
}

#[test]
fn a_receiver_that_leaves_drops_or_gives_back_every_message() {
    for (capacity, taken) in [
        (Some(0), 0),
        (Some(0), 1),
        (Some(1), 0),
        (Some(1), 1),
        (None, 1),
    ] {
        explore(2, move || {
            let (message, (sender, receiver)) = (Rc::new(()), channel(capacity));
            let copy = Rc::clone(&message);
            let sending = with(&sender, move |it| {
                (0..3).try_for_each(|_| it.send(Rc::clone(&copy)).map_err(|SendError(_)| ()))
            });
            assert_eq!(receiver.into_iter().take(taken).count(), taken);
            assert!(sending.join().unwrap().is_err() || capacity.is_none());
            assert_eq!(Rc::strong_count(&message), 1);
        });
    }
}

#[test]
fn the_last_sender_to_leave_wakes_every_receiver() {
    for capacity in [Some(0), Some(1)] {
        explore_with(0, 2, move || {
            let (sender, receiver) = channel::<()>(capacity);
            let receiving = [(); 2].map(|()| with(&receiver, |it| it.recv().is_err()));
            drop(sender);
            assert_eq!(receiving.map(|it| it.join().unwrap()), [true; 2]);
        });
    }
}
