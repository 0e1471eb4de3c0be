//! The channel, alone against std's and on real threads.

use crate::channel::{self, RecvTimeoutError, SendError, TryRecvError};
use crate::testing::contract::dawdle;
use crate::testing::{on_threads, watched};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn it_answers_and_drops_as_std_s_does(capacity in 1..5_usize, steps in prop::collection::vec(0..40_u8, 0..60)) {
        let (ours, theirs) = (channel::bounded(capacity), mpsc::sync_channel(capacity));
        let (mut senders, mut receivers) = (Some((ours.0, theirs.0)), Some((ours.1, theirs.1)));
        let alive = [Rc::new(()), Rc::new(())];
        for (number, step) in steps.into_iter().enumerate() {
            let message = |side: usize| (number, Rc::clone(&alive[side]));
            match (step, &mut senders, &mut receivers) {
                (0, ..) => senders = None,
                (1, ..) => receivers = None,
                (2..22, Some((ours, theirs)), _) => {
                    prop_assert_eq!(ours.try_send(message(0)), theirs.try_send(message(1)));
                }
                (22.., _, Some((ours, theirs))) => prop_assert_eq!(ours.try_recv(), theirs.try_recv()),
                _ => {}
            }
            prop_assert_eq!(Rc::strong_count(&alive[0]), Rc::strong_count(&alive[1]));
        }
        drop((senders, receivers));
        prop_assert_eq!(Rc::strong_count(&alive[0]), 1);
    }
}

/// The messages are on the heap, so that ThreadSanitizer can judge the channel.
#[test]
fn messages_arrive_once_and_in_order_whichever_end_sleeps() {
    watched(|| {
        for capacity in [1, 2, 7, 1000] {
            let (mut sender, receiver) = channel::bounded(capacity);
            let sending = thread::spawn(move || {
                (0..2000).try_for_each(|number| {
                    dawdle(0, number);
                    sender.send(number.to_string())
                })
            });
            let numbers = receiver
                .into_iter()
                .map(|text| text.parse::<u64>().unwrap());
            assert!(numbers.inspect(|&number| dawdle(3, number)).eq(0..2000));
            assert_eq!(sending.join().unwrap(), Ok(()));
        }
    });
}

#[test]
fn a_message_needs_no_flush_in_a_circle_that_outnumbers_the_cores() {
    let (senders, mut receivers): (Vec<_>, Vec<_>) = (0..9).map(|_| channel::bounded(1)).unzip();
    receivers.rotate_right(1);
    let ends = on_threads(
        senders.into_iter().zip(receivers),
        |seat, (mut right, mut left)| {
            (0..900).fold(Box::new(seat), |token, _| {
                right.send(token).unwrap();
                left.recv().unwrap()
            })
        },
    );
    assert!(ends.into_iter().map(|token| *token).eq(0..9));
}

#[test]
fn a_receiver_that_leaves_at_any_moment_leaves_no_message_behind() {
    watched(|| {
        for taken in 0..200 {
            let (message, (mut sender, mut receiver)) = (Arc::new(()), channel::bounded(3));
            thread::scope(|scope| {
                scope.spawn(|| while sender.send(Arc::clone(&message)).is_ok() {});
                assert_eq!(receiver.iter().take(taken).count(), taken);
                drop(receiver);
            });
            assert_eq!(Arc::strong_count(&message), 1);
        }
    });
}

#[test]
fn a_timeout_runs_its_length_and_any_length_is_valid() {
    watched(|| {
        let ((mut sender, mut receiver), start) = (channel::bounded(1), Instant::now());
        for timeout in [Duration::ZERO, Duration::from_millis(5)] {
            assert_eq!(
                receiver.recv_timeout(timeout),
                Err(RecvTimeoutError::Timeout)
            );
            assert!(start.elapsed() >= timeout);
        }
        sender.send(()).unwrap();
        assert_eq!(receiver.recv_timeout(Duration::ZERO), Ok(()));
        let sending = thread::spawn(move || sender.send(()));
        let answers = [(); 2].map(|()| receiver.recv_timeout(Duration::MAX));
        assert_eq!(answers, [Ok(()), Err(RecvTimeoutError::Disconnected)]);
        assert_eq!(sending.join().unwrap(), Ok(()));
    });
}

#[test]
fn destructors_that_panic_still_leave_the_channel_closed_and_empty() {
    struct Bomb(
        bool,
        #[allow(dead_code, reason = "it is only counted")] Rc<()>,
    );
    impl Drop for Bomb {
        fn drop(&mut self) {
            assert!(!self.0, "a planted panic");
        }
    }
    let (alive, (mut sender, receiver)) = (Rc::new(()), channel::bounded(3));
    for panics in [true, true, false] {
        assert!(sender.try_send(Bomb(panics, Rc::clone(&alive))).is_ok());
    }
    assert!(panic::catch_unwind(AssertUnwindSafe(|| drop(receiver))).is_err());
    assert!(sender.try_send(Bomb(false, Rc::clone(&alive))).is_err());
    assert_eq!(Rc::strong_count(&alive), 1);
}

#[test]
fn unread_messages_are_dropped_one_by_one_in_their_order() {
    struct Noted<'a>(usize, &'a std::cell::RefCell<Vec<usize>>);
    impl Drop for Noted<'_> {
        fn drop(&mut self) {
            self.1.borrow_mut().push(self.0);
        }
    }
    let dropped = std::cell::RefCell::default();
    let (mut sender, mut receiver) = channel::bounded(4);
    for number in 0..6 {
        assert!(sender.try_send(Noted(number, &dropped)).is_ok());
        (number < 2).then(|| receiver.recv());
    }
    drop(receiver);
    assert!(sender.try_send(Noted(6, &dropped)).is_err());
    assert_eq!(*dropped.borrow(), Vec::from_iter(0..7));
}

#[test]
fn the_ends_report_each_other_gone() {
    let (mut sender, mut receiver) = channel::bounded(2);
    sender.send(1).unwrap();
    assert_eq!(Vec::from_iter(receiver.try_iter()), [1]);
    sender.send(2).unwrap();
    drop(sender);
    assert_eq!(Vec::from_iter(&mut receiver), [2]);
    assert_eq!(receiver.try_recv(), Err(TryRecvError::Disconnected));
    let (mut sender, _) = channel::bounded(1);
    assert_eq!(sender.send(3), Err(SendError(3)));
}

#[test]
#[should_panic = "capacity of at least 1"]
fn a_rendezvous_is_refused() {
    _ = channel::bounded::<u8>(0);
}
