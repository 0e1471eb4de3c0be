//! A channel, a pool, a loop and two kinds of lock of one's own, each sound and with planted faults for `stress` and
//! `bench` to catch: `cargo run --release --example faulty_primitives -- stress --backends lossy`.

use croupier::{ChannelBackend, ForkJoinBackend, Harness, LockBackend, LoopBackend, RwLockBackend};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::{io, process::ExitCode, thread};

const SOUND: u8 = 0;
/// The channel drops its fifth message.
const LOSSY: u8 = 1;
/// It sends that one twice.
const REPEATING: u8 = 2;
/// The pool does not wait for its threads.
const NO_JOIN: u8 = 3;
/// It runs the last index twice, and as a loop does its first item twice.
const TWICE: u8 = 4;
/// The lock is tested and then set, in two steps.
const RACY: u8 = 5;
/// A writer does not wait for the readers to leave.
const BARGING: u8 = 6;
/// The loop leaves out its first item.
const SKIPPING: u8 = 7;

struct Planted<const FAULT: u8>;

impl<const FAULT: u8> ChannelBackend for Planted<FAULT> {
    type Sender = SyncSender<u64>;
    type Receiver = Receiver<u64>;

    fn bounded(capacity: usize) -> (Self::Sender, Self::Receiver) {
        sync_channel(capacity)
    }

    fn send(sender: &mut Self::Sender, message: u64) {
        let copies = match (FAULT, message) {
            (LOSSY, 5) => 0,
            (REPEATING, 5) => 2,
            _ => 1,
        };
        (0..copies).for_each(|_| sender.send(message).unwrap());
    }

    fn recv(receiver: &mut Self::Receiver) -> u64 {
        receiver.recv().unwrap()
    }
}

/// It starts a thread for each index of each job.
struct Pool<const FAULT: u8>(usize);

impl<const FAULT: u8> ForkJoinBackend for Pool<FAULT> {
    fn new(threads: usize) -> io::Result<Self> {
        Ok(Self(threads))
    }

    fn run(&mut self, job: &(impl Fn(usize) + Clone + Send + Sync + 'static)) -> io::Result<()> {
        let start = |index| {
            let job = job.clone();
            thread::Builder::new().spawn(move || job(index))
        };
        let indexes = (0..self.0).chain((FAULT == TWICE).then_some(self.0 - 1));
        let threads = indexes.map(start).collect::<io::Result<Vec<_>>>()?;
        if FAULT != NO_JOIN {
            threads
                .into_iter()
                .for_each(|thread| thread.join().unwrap());
        }
        Ok(())
    }
}

impl<const FAULT: u8> LoopBackend for Pool<FAULT> {
    fn for_each(&mut self, items: &mut [u64], job: &(impl Fn(usize, &mut u64) + Sync)) {
        if FAULT == TWICE {
            job(0, &mut items[0]);
        }
        let items = items.iter_mut().enumerate();
        (items.skip(usize::from(FAULT == SKIPPING))).for_each(|(index, item)| job(index, item));
    }
}

struct Lock<const FAULT: u8>(AtomicBool);

impl<const FAULT: u8> LockBackend for Lock<FAULT> {
    fn new() -> Self {
        Self(AtomicBool::new(false))
    }

    /// All is SeqCst, so that it has only the fault that was planted in it.
    fn with<T>(&self, section: impl FnOnce() -> T) -> T {
        while self.0.load(SeqCst) || FAULT != RACY && self.0.swap(true, SeqCst) {
            thread::yield_now();
        }
        self.0.store(true, SeqCst);
        let result = section();
        self.0.store(false, SeqCst);
        result
    }
}

/// Readers pass through the writers' lock, and are counted while they are inside.
struct Counted<const FAULT: u8>(Lock<FAULT>, AtomicUsize);

impl<const FAULT: u8> RwLockBackend for Counted<FAULT> {
    fn new() -> Self {
        Self(Lock::new(), AtomicUsize::new(0))
    }

    fn read<T>(&self, section: impl FnOnce() -> T) -> T {
        self.0.with(|| self.1.fetch_add(1, SeqCst));
        let result = section();
        self.1.fetch_sub(1, SeqCst);
        result
    }

    fn write<T>(&self, section: impl FnOnce() -> T) -> T {
        self.0.with(|| {
            while FAULT != BARGING && self.1.load(SeqCst) > 0 {
                thread::yield_now();
            }
            section()
        })
    }
}

fn main() -> ExitCode {
    Harness::new()
        .channel::<Planted<SOUND>>("sound")
        .channel::<Planted<LOSSY>>("lossy")
        .channel::<Planted<REPEATING>>("repeating")
        .fork_join::<Pool<SOUND>>("sound")
        .fork_join::<Pool<NO_JOIN>>("no-join")
        .fork_join::<Pool<TWICE>>("twice")
        .parallel_loop::<Pool<SOUND>>("sound")
        .parallel_loop::<Pool<SKIPPING>>("skipping")
        .parallel_loop::<Pool<TWICE>>("twice")
        .lock::<Lock<SOUND>>("sound")
        .lock::<Lock<RACY>>("racy")
        .rwlock::<Counted<SOUND>>("sound")
        .rwlock::<Counted<RACY>>("racy")
        .rwlock::<Counted<BARGING>>("barging")
        .run()
}
