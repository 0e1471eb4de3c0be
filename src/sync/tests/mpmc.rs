//! The channel with many ends, alone against std's and on real threads.

use crate::mpmc::{self, Receiver, RecvTimeoutError, SendError, SendTimeoutError, Sender};
use crate::testing::contract::dawdle;
use crate::testing::watched;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use std::sync::{Arc, Barrier, mpsc};
use std::thread;
use std::time::{Duration, Instant};

const CAPACITIES: [Option<usize>; 5] = [Some(0), Some(1), Some(3), Some(1000), None];

fn channel<T>(capacity: Option<usize>) -> (Sender<T>, Receiver<T>) {
    capacity.map_or_else(mpmc::unbounded, mpmc::bounded)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// The messages are so large that a segment has two.
    #[test]
    fn it_answers_and_drops_as_std_s_does(capacity in 0..8_usize, steps in prop::collection::vec(0..60_u8, 0..90)) {
        let (ours, theirs) = (mpmc::bounded(capacity), mpsc::sync_channel(capacity));
        let (mut senders, mut receivers) = (vec![(ours.0, theirs.0)], Some((ours.1, theirs.1)));
        let alive = [Rc::new(()), Rc::new(())];
        for (number, step) in steps.into_iter().enumerate() {
            let message = |side: usize| ([number; 200], Rc::clone(&alive[side]));
            match (step, senders.last(), &receivers) {
                (0, ..) => receivers = None,
                (1 | 2, ..) => drop(senders.pop()),
                (3, Some(both), _) => senders.push(both.clone()),
                (4..34, Some((ours, theirs)), _) => {
                    prop_assert_eq!(ours.try_send(message(0)), theirs.try_send(message(1)));
                }
                (34.., _, Some((ours, theirs))) => prop_assert_eq!(ours.clone().try_recv(), theirs.try_recv()),
                _ => {}
            }
            let held = Rc::strong_count(&alive[1]) - 1;
            prop_assert_eq!(Rc::strong_count(&alive[0]) - 1, held);
            prop_assert!(senders.iter().all(|it| (it.0.len(), it.0.is_full()) == (held, held == capacity)));
        }
        drop((senders, receivers));
        prop_assert_eq!(Rc::strong_count(&alive[0]), 1);
    }
}

/// The messages are on the heap, so that ThreadSanitizer can judge the channel.
#[test]
fn messages_arrive_once_and_in_their_sender_s_order_whoever_sleeps() {
    watched(|| {
        for capacity in CAPACITIES {
            let (sender, receiver) = channel(capacity);
            let send = |index: usize| {
                let sender = sender.clone();
                thread::spawn(move || {
                    for number in 0..700 {
                        dawdle(index, number);
                        sender.send(Box::new((index, number))).unwrap();
                    }
                })
            };
            let senders = [0, 1, 2].map(send);
            drop(sender);
            let receive = |index| {
                let messages = receiver.iter().map(|it| *it);
                Vec::from_iter(messages.inspect(|it| dawdle(index, it.1)))
            };
            let received = thread::scope(|scope| {
                let threads = [4, 5, 6].map(|index| scope.spawn(move || receive(index)));
                threads.map(|it| it.join().unwrap())
            });
            senders.into_iter().for_each(|it| it.join().unwrap());
            for (own, index) in received
                .iter()
                .flat_map(|own| [(own, 0), (own, 1), (own, 2)])
            {
                assert!(own.iter().filter(|it| it.0 == index).is_sorted());
            }
            let mut all = received.concat();
            all.sort_unstable();
            assert!(
                all.into_iter()
                    .eq((0..3).flat_map(|it| (0..700).map(move |n| (it, n))))
            );
        }
    });
}

/// Each job ends only once all are being done, so each must have woken a worker of its own.
#[test]
fn a_burst_of_jobs_wakes_as_many_workers() {
    watched(|| {
        for capacity in CAPACITIES {
            let ((jobs, queue), meeting) = (channel(capacity), Barrier::new(9));
            thread::scope(|scope| {
                for _ in 0..8 {
                    scope.spawn(|| queue.iter().for_each(|()| _ = meeting.wait()));
                }
                for round in 0..200 {
                    dawdle(0, 97 * (round / 2) + round % 2);
                    (0..8).for_each(|_| jobs.send(()).unwrap());
                    meeting.wait();
                }
                drop(jobs);
            });
        }
    });
}

#[test]
fn every_sender_gets_its_turn_at_a_full_channel() {
    watched(|| {
        for capacity in [0, 1, 64] {
            let (sender, receiver) = mpmc::bounded(capacity);
            thread::scope(|scope| {
                let sender = &sender;
                for index in 0..8 {
                    scope.spawn(move || while sender.send(index).is_ok() {});
                }
                let mut counts = [0; 8];
                while counts.iter().any(|&it| it < 3000) {
                    counts[receiver.recv().unwrap()] += 1;
                }
                drop(receiver);
            });
        }
    });
}

#[test]
fn receivers_that_leave_at_any_moment_leave_no_message_behind() {
    watched(|| {
        for (taken, capacity) in (0..200).zip(CAPACITIES.into_iter().cycle()) {
            let (message, (sender, receiver)) = (Arc::new(()), channel(capacity));
            thread::scope(|scope| {
                for _ in 0..2 {
                    scope.spawn(|| while sender.send(Arc::clone(&message)).is_ok() {});
                }
                assert_eq!(receiver.iter().take(taken).count(), taken);
                drop(receiver);
            });
            assert_eq!(Arc::strong_count(&message), 1);
        }
    });
}

#[test]
fn timeouts_run_their_length_and_any_length_is_valid() {
    watched(|| {
        for capacity in [0, 1] {
            let (sender, receiver) = mpmc::bounded(capacity);
            for timeout in [Duration::ZERO, Duration::from_millis(3)] {
                let start = Instant::now();
                let timed_out = Err(RecvTimeoutError::Timeout);
                assert_eq!(receiver.recv_timeout(timeout), timed_out);
                assert_eq!(receiver.recv_deadline(start), timed_out);
                (0..capacity).for_each(|_| sender.send(1).unwrap());
                assert_eq!(
                    sender.send_timeout(2, timeout),
                    Err(SendTimeoutError::Timeout(2))
                );
                assert_eq!(
                    sender.send_deadline(3, start),
                    Err(SendTimeoutError::Timeout(3))
                );
                assert!(start.elapsed() >= 2 * timeout);
                assert_eq!(receiver.try_iter().count(), capacity);
            }
            let sending =
                thread::spawn(move || [4, 5].map(|it| sender.send_timeout(it, Duration::MAX)));
            let answers = [(); 3].map(|()| receiver.recv_timeout(Duration::MAX));
            assert_eq!(answers, [Ok(4), Ok(5), Err(RecvTimeoutError::Disconnected)]);
            assert_eq!(sending.join().unwrap(), [Ok(()); 2]);
        }
    });
}

#[test]
fn a_rendezvous_meets_a_try_on_either_side_and_holds_nothing() {
    watched(|| {
        let (sender, receiver) = mpmc::bounded(0);
        thread::scope(|scope| {
            let waiting = [(); 3].map(|()| scope.spawn(|| receiver.recv().unwrap()));
            for number in 1..=3 {
                while sender.try_send(number).is_err() {
                    thread::yield_now();
                }
            }
            assert_eq!(waiting.map(|it| it.join().unwrap()).iter().sum::<u8>(), 6);
            assert_eq!(sender.try_send(4), Err(mpmc::TrySendError::Full(4)));
            scope.spawn(|| sender.send(5).unwrap());
            while receiver.try_recv() != Ok(5) {
                thread::yield_now();
            }
        });
        drop(receiver);
        assert_eq!(sender.send(6), Err(SendError(6)));
    });
}

#[test]
fn destructors_that_panic_still_leave_the_channel_closed_and_empty() {
    struct Bomb(
        usize,
        #[allow(dead_code, reason = "it is only counted")] Rc<()>,
    );
    impl Drop for Bomb {
        fn drop(&mut self) {
            assert!(self.0 % 400 != 300, "a planted panic");
        }
    }
    for capacity in [Some(1000), None] {
        let (alive, (sender, receiver)) = (Rc::new(()), channel(capacity));
        (0..1000).for_each(|number| sender.try_send(Bomb(number, Rc::clone(&alive))).unwrap());
        assert!(panic::catch_unwind(AssertUnwindSafe(|| drop(receiver))).is_err());
        assert!(sender.try_send(Bomb(0, Rc::clone(&alive))).is_err());
        assert_eq!(Rc::strong_count(&alive), 1);
    }
}

#[test]
fn messages_of_any_size_and_alignment_pass() {
    #[derive(Clone, Copy, Debug, PartialEq)]
    #[repr(align(512))]
    struct Aligned([u8; 9000]);
    fn pass<T: Copy + PartialEq + std::fmt::Debug>(message: T) {
        let (sender, receiver) = mpmc::unbounded();
        (0..5000).for_each(|_| sender.send(message).unwrap());
        assert_eq!(
            receiver.try_iter().filter(|it| *it == message).count(),
            5000
        );
    }
    pass(());
    pass(7_u8);
    pass(Aligned([7; _]));
}

#[test]
fn a_capacity_that_cannot_be_had_is_a_panic_that_says_so() {
    let huge: [fn(); 2] = [
        || _ = mpmc::bounded::<()>(usize::MAX),
        || _ = mpmc::bounded::<[u8; 1 << 28]>(1 << 30),
    ];
    for make in huge {
        let payload = panic::catch_unwind(make).unwrap_err();
        assert!(
            payload
                .downcast_ref::<String>()
                .unwrap()
                .contains("cannot have room for")
        );
    }
}

#[test]
fn a_large_message_is_not_copied_all_over_the_stack() {
    for capacity in CAPACITIES {
        let (sender, receiver) = channel(capacity);
        let small = || thread::Builder::new().stack_size(1 << 20);
        let sending = small().spawn(move || (0..3).all(|it| sender.send([it; 1 << 15]).is_ok()));
        let receiving = small().spawn(move || receiver.iter().map(|it: [u8; _]| it[9]).eq(0..3));
        assert!(
            [sending, receiving]
                .into_iter()
                .all(|it| it.unwrap().join().unwrap())
        );
    }
}
