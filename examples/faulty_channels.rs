//! A channel with many ends of one's own, sound and with planted faults for `stress`, `freeze` and `bench` to find:
//! `cargo run --release --example faulty_channels -- stress --backends sleepy`.

use croupier::{Harness, MpmcBackend};
use std::collections::VecDeque;
use std::process::ExitCode;
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::thread;
use std::time::{Duration, Instant};

const SOUND: u8 = 0;
/// It drops its 50th message.
const LOSSY: u8 = 1;
/// It delivers that one twice.
const REPEATING: u8 = 2;
/// The newest message comes out first.
const STACKED: u8 = 3;
/// A receiver looks, lets go of the lock, and sleeps without looking again.
const SLEEPY: u8 = 4;
/// The first end that is dropped disconnects the channel.
const TOUCHY: u8 = 5;
/// A timeout gives up after half its time.
const HASTY: u8 = 6;
/// `try_recv` says empty if the lock is taken.
const SHY: u8 = 7;
/// No fault, but its 50th send takes `STALL`.
const STALLING: u8 = 8;
/// No fault either, but every send takes a millisecond.
const SLOW: u8 = 9;

const STALL: Duration = Duration::from_millis(100);
const FOR_EVER: Duration = Duration::from_hours(1);

const SENDERS: usize = 0;
const RECEIVERS: usize = 1;

#[derive(Default)]
struct State {
    messages: VecDeque<u64>,
    capacity: usize,
    sent: u64,
    ends: [usize; 2],
}

struct End<const FAULT: u8> {
    shared: Arc<(Mutex<State>, Condvar)>,
    side: usize,
}

impl<const FAULT: u8> End<FAULT> {
    fn new(shared: &Arc<(Mutex<State>, Condvar)>, side: usize) -> Self {
        shared.0.lock().unwrap().ends[side] += 1;
        let shared = Arc::clone(shared);
        Self { shared, side }
    }

    /// Until `is_ready`, or the other side is gone, or the time is up.
    fn wait(&self, timeout: Duration, is_ready: fn(&State) -> bool) -> MutexGuard<'_, State> {
        let ((lock, changed), start) = (&*self.shared, Instant::now());
        let mut state = lock.lock().unwrap();
        while !is_ready(&state) && state.ends[1 - self.side] > 0 && start.elapsed() < timeout {
            if FAULT == SLEEPY {
                drop(state);
                thread::yield_now();
                state = lock.lock().unwrap();
            }
            let left = timeout.saturating_sub(start.elapsed());
            state = changed.wait_timeout(state, left).unwrap().0;
        }
        state
    }
}

impl<const FAULT: u8> Clone for End<FAULT> {
    fn clone(&self) -> Self {
        Self::new(&self.shared, self.side)
    }
}

impl<const FAULT: u8> Drop for End<FAULT> {
    fn drop(&mut self) {
        let ends = &mut self.shared.0.lock().unwrap().ends[self.side];
        *ends = if FAULT == TOUCHY && self.side == SENDERS {
            0
        } else {
            *ends - 1
        };
        self.shared.1.notify_all();
    }
}

impl<const FAULT: u8> MpmcBackend for End<FAULT> {
    type Sender = Self;
    type Receiver = Self;
    const CLONE_RECEIVER: Option<fn(&Self) -> Self> = Some(Clone::clone);

    fn bounded(capacity: usize) -> (Self, Self) {
        let state = State {
            capacity,
            ..State::default()
        };
        let shared = Arc::new((Mutex::new(state), Condvar::new()));
        (Self::new(&shared, SENDERS), Self::new(&shared, RECEIVERS))
    }

    fn send(sender: &Self, message: u64) -> bool {
        Self::send_timeout(sender, message, FOR_EVER)
    }

    fn try_send(sender: &Self, message: u64) -> bool {
        Self::send_timeout(sender, message, Duration::ZERO)
    }

    fn send_timeout(sender: &Self, message: u64, timeout: Duration) -> bool {
        let has_room = |state: &State| state.messages.len() < state.capacity;
        let mut state = sender.wait(timeout, has_room);
        if !has_room(&state) || state.ends[RECEIVERS] == 0 {
            return false;
        }
        state.sent += 1;
        match (FAULT, state.sent) {
            (LOSSY, 50) => return true,
            (REPEATING, 50) => state.messages.push_back(message),
            (STALLING, 50) => thread::sleep(STALL),
            (SLOW, _) => thread::sleep(Duration::from_millis(1)),
            _ => {}
        }
        state.messages.push_back(message);
        sender.shared.1.notify_all();
        true
    }

    fn recv(receiver: &Self) -> Option<u64> {
        Self::recv_timeout(receiver, FOR_EVER)
    }

    fn try_recv(receiver: &Self) -> Option<u64> {
        let is_shy = FAULT == SHY && receiver.shared.0.try_lock().is_err();
        (!is_shy).then(|| Self::recv_timeout(receiver, Duration::ZERO))?
    }

    fn recv_timeout(receiver: &Self, timeout: Duration) -> Option<u64> {
        let timeout = if FAULT == HASTY { timeout / 2 } else { timeout };
        let mut state = receiver.wait(timeout, |state| !state.messages.is_empty());
        let message = match FAULT {
            STACKED => state.messages.pop_back(),
            _ => state.messages.pop_front(),
        };
        message.inspect(|_| receiver.shared.1.notify_all())
    }
}

fn main() -> ExitCode {
    Harness::new()
        .mpmc::<End<SOUND>>("sound")
        .mpmc::<End<LOSSY>>("lossy")
        .mpmc::<End<REPEATING>>("repeating")
        .mpmc::<End<STACKED>>("stacked")
        .mpmc::<End<SLEEPY>>("sleepy")
        .mpmc::<End<TOUCHY>>("touchy")
        .mpmc::<End<HASTY>>("hasty")
        .mpmc::<End<SHY>>("shy")
        .mpmc::<End<STALLING>>("stalling")
        .mpmc::<End<SLOW>>("slow")
        .run()
}
