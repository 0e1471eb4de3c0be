//! Barriers with the classic faults, for `stress` and `bench` to catch:
//! `cargo run --release --example faulty_barriers -- stress --backends late-reset`.
//!
//! All orderings are SeqCst, so that each barrier has only the fault that was planted in it.

use croupier::{Backend, Harness};
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;
use std::{process::ExitCode, thread};

const SOUND: u8 = 0;
/// The leader wakes one sleeper in place of all.
const MISSING_WAKE: u8 = 1;
/// Waiters watch the count, which the next round may already have raised again.
const NO_GENERATION: u8 = 2;
/// The leader resets the count after the release, and wipes out a quick thread's next arrival.
const LATE_RESET: u8 = 3;
/// The first to arrive calls itself the leader too.
const TWO_LEADERS: u8 = 4;
/// The barrier opens one arrival too soon.
const ONE_SHORT: u8 = 5;
const NO_WAIT: u8 = 6;
const PANICS: u8 = 7;
/// Sound, but it hangs under SCHED_FIFO where threads share a core.
const SPINS: u8 = 8;

#[derive(Default)]
struct State {
    arrived: AtomicU32,
    generation: AtomicU32,
}

struct Planted<const FAULT: u8> {
    state: Arc<State>,
    threads: u32,
}

impl<const FAULT: u8> Backend for Planted<FAULT> {
    const SPINS_ONLY: bool = FAULT == SPINS;

    fn team(threads: usize) -> Vec<Self> {
        let state = Arc::default();
        (0..threads)
            .map(|_| Self {
                state: Arc::clone(&state),
                threads: threads as u32,
            })
            .collect()
    }

    fn wait(&mut self) -> bool {
        let State {
            arrived,
            generation,
        } = &*self.state;
        let round = generation.load(SeqCst);
        assert!(FAULT != PANICS || round < 3, "a planted panic");
        let position = arrived.fetch_add(1, SeqCst) + 1;
        if position + u32::from(FAULT == ONE_SHORT) >= self.threads {
            if FAULT != LATE_RESET {
                arrived.store(0, SeqCst);
            }
            generation.fetch_add(1, SeqCst);
            match FAULT {
                MISSING_WAKE => atomic_wait::wake_one(generation),
                _ => atomic_wait::wake_all(generation),
            }
            if FAULT == LATE_RESET {
                arrived.store(0, SeqCst);
            }
            return true;
        }
        match FAULT {
            NO_WAIT => {}
            SPINS => {
                while generation.load(SeqCst) == round {
                    std::hint::spin_loop();
                }
            }
            NO_GENERATION => {
                while arrived.load(SeqCst) != 0 {
                    thread::yield_now();
                }
            }
            _ => {
                while generation.load(SeqCst) == round {
                    atomic_wait::wait(generation, round);
                }
            }
        }
        FAULT == TWO_LEADERS && position == 1
    }
}

fn main() -> ExitCode {
    Harness::new()
        .backend::<Planted<SOUND>>("sound")
        .backend::<Planted<MISSING_WAKE>>("missing-wake")
        .backend::<Planted<NO_GENERATION>>("no-generation")
        .backend::<Planted<LATE_RESET>>("late-reset")
        .backend::<Planted<TWO_LEADERS>>("two-leaders")
        .backend::<Planted<ONE_SHORT>>("one-short")
        .backend::<Planted<NO_WAIT>>("no-wait")
        .backend::<Planted<PANICS>>("panics")
        .backend::<Planted<SPINS>>("spins")
        .run()
}
