//! The ways in which one thread can wake another.
//!
//! Words are stored with Release and loaded with Acquire, as they would be to hand data over.

use crate::sys::any_signal::AnySignal;
use crate::sys::signal::SignalSet;
use crossbeam::utils::CachePadded;
use rustix::event::{EventfdFlags, eventfd};
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{self, Mutex, OnceLock};
use std::{hint, thread};

#[derive(Clone, Copy)]
pub(super) enum Side {
    Caller,
    Answerer,
}

/// Carries turns between two threads. Turns count up from 0, and wrap.
pub(super) trait Way: Send + Sync + Sized + 'static {
    fn new(seed: u64) -> io::Result<Self>;

    /// Each side calls it on its own thread, before anything is sent.
    fn take(&self, _: Side) -> io::Result<()> {
        Ok(())
    }

    fn send(&self, to: Side, turn: u32) -> io::Result<()>;

    /// Waits for a turn that is later than `sent`.
    fn receive(&self, own: Side, sent: u32) -> io::Result<u32>;
}

fn is_later(turn: u32, sent: u32) -> bool {
    turn.wrapping_sub(sent).cast_signed() > 0
}

/// A word on a cache line of its own.
struct Word {
    lines: Vec<CachePadded<AtomicU32>>,
    chosen: usize,
}

impl Word {
    /// An address decides which slice of the shared cache a line goes through, so each trial draws another.
    fn new(seed: u64) -> Self {
        const LINES: usize = 64;
        Self {
            lines: (0..LINES).map(|_| CachePadded::default()).collect(),
            chosen: seed as usize % LINES,
        }
    }

    #[inline]
    fn get(&self) -> &AtomicU32 {
        &self.lines[self.chosen]
    }

    /// Calls `wait` with each turn that is too early.
    #[inline]
    fn later_than(&self, sent: u32, wait: impl Fn(u32)) -> u32 {
        let word = self.get();
        loop {
            match word.load(Acquire) {
                turn if is_later(turn, sent) => return turn,
                turn => wait(turn),
            }
        }
    }
}

pub(super) struct Polled<const YIELDS: bool>(Word);

pub(super) type Spin = Polled<false>;
pub(super) type Yield = Polled<true>;

impl<const YIELDS: bool> Way for Polled<YIELDS> {
    fn new(seed: u64) -> io::Result<Self> {
        Ok(Self(Word::new(seed)))
    }

    #[inline]
    fn send(&self, _: Side, turn: u32) -> io::Result<()> {
        self.0.get().store(turn, Release);
        Ok(())
    }

    #[inline]
    fn receive(&self, _: Side, sent: u32) -> io::Result<u32> {
        Ok(self.0.later_than(sent, |_| match YIELDS {
            true => thread::yield_now(),
            false => hint::spin_loop(),
        }))
    }
}

pub(super) struct Futex(Word);

impl Way for Futex {
    fn new(seed: u64) -> io::Result<Self> {
        Ok(Self(Word::new(seed)))
    }

    fn send(&self, _: Side, turn: u32) -> io::Result<()> {
        self.0.get().store(turn, Release);
        atomic_wait::wake_one(self.0.get());
        Ok(())
    }

    fn receive(&self, _: Side, sent: u32) -> io::Result<u32> {
        let sleep = |turn| atomic_wait::wait(self.0.get(), turn);
        Ok(self.0.later_than(sent, sleep))
    }
}

#[derive(Default)]
pub(super) struct Condvar(Mutex<u32>, sync::Condvar);

const UNPOISONED: &str = "nothing panics under the lock";

impl Way for Condvar {
    fn new(_: u64) -> io::Result<Self> {
        Ok(Self::default())
    }

    /// It unlocks first, or the woken thread could sleep again on the mutex.
    fn send(&self, _: Side, turn: u32) -> io::Result<()> {
        *self.0.lock().expect(UNPOISONED) = turn;
        self.1.notify_one();
        Ok(())
    }

    fn receive(&self, _: Side, sent: u32) -> io::Result<u32> {
        let turn = self.0.lock().expect(UNPOISONED);
        let turn = self.1.wait_while(turn, |turn| !is_later(*turn, sent));
        Ok(*turn.expect(UNPOISONED))
    }
}

/// For each side, where it reads and where the other writes.
pub(super) struct Descriptors<const ARE_PIPES: bool>([[File; 2]; 2]);

pub(super) type EventFd = Descriptors<false>;
pub(super) type Pipe = Descriptors<true>;

impl<const ARE_PIPES: bool> Way for Descriptors<ARE_PIPES> {
    fn new(_: u64) -> io::Result<Self> {
        let ends = || -> io::Result<[File; 2]> {
            let ends: [OwnedFd; 2] = match ARE_PIPES {
                true => io::pipe().map(|(reader, writer)| [reader.into(), writer.into()])?,
                false => {
                    let counter = eventfd(0, EventfdFlags::CLOEXEC)?;
                    [counter.try_clone()?, counter]
                }
            };
            Ok(ends.map(File::from))
        };
        Ok(Self([ends()?, ends()?]))
    }

    fn send(&self, to: Side, turn: u32) -> io::Result<()> {
        // A write of 0 wakes nobody on an eventfd.
        let message = 1 << 32 | u64::from(turn);
        (&self.0[to as usize][1]).write_all(&message.to_ne_bytes())
    }

    fn receive(&self, own: Side, _: u32) -> io::Result<u32> {
        let mut message = [0; 8];
        (&self.0[own as usize][0]).read_exact(&mut message)?;
        Ok(u64::from_ne_bytes(message) as u32)
    }
}

/// Taken by `sigwait`. The signal thread does not wait for this one.
pub(super) struct Signal {
    word: Word,
    /// Each side's thread, and what it waits for.
    sides: [OnceLock<(libc::pid_t, SignalSet)>; 2],
}

impl Signal {
    fn side(&self, side: Side) -> &(libc::pid_t, SignalSet) {
        self.sides[side as usize].get().expect("it was taken")
    }
}

impl Way for Signal {
    fn new(seed: u64) -> io::Result<Self> {
        Ok(Self {
            word: Word::new(seed),
            sides: Default::default(),
        })
    }

    fn take(&self, side: Side) -> io::Result<()> {
        let thread = rustix::thread::gettid().as_raw_pid();
        _ = self.sides[side as usize].set((thread, SignalSet::block(&[AnySignal::USR2])?));
        Ok(())
    }

    fn send(&self, to: Side, turn: u32) -> io::Result<()> {
        self.word.get().store(turn, Release);
        AnySignal::USR2.send_to_task(self.side(to).0)
    }

    /// It takes each signal, even if the word has changed already.
    fn receive(&self, own: Side, sent: u32) -> io::Result<u32> {
        let signals = &self.side(own).1;
        signals.wait();
        Ok(self.word.later_than(sent, |_| _ = signals.wait()))
    }
}
