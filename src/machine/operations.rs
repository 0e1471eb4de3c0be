//! Workloads in which each pinned thread repeats one operation. A round is one operation of an average thread.
//!
//! The words are Relaxed: they carry no data, and joining the threads orders the check after them.

use crate::race::{MAX_THREADS, Workload};
use crate::signals::Latch;
use crate::trial::{Conditions, Control, Failure, Fault, Measurement, Meter, Runner};
use crate::trial::{launch_threads, watchdog};
use std::hint::{black_box, spin_loop};
use std::os::unix::process::parent_id;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU64, AtomicUsize, fence};
use std::sync::{Arc, Barrier};

const CHECKED: &str = "that no increment is lost";
const LOST_UPDATE: Fault = Fault("lost update: the words do not add up to the increments");

pub(crate) static ATOMIC: Workload = Workload::new("atomic", 1..=MAX_THREADS, CHECKED);
pub(crate) static FALSE_SHARING: Workload = Workload::new("false-sharing", 2..=2, CHECKED);
/// What a waiter does between two looks, which the simulation needs to know.
pub(super) static CALL: Workload = Workload::new("call", 1..=1, CHECKED);

pub(super) const ATOMICS: [(&str, Runner); 5] = [
    ("load", trial::<Load, 0>),
    ("store", trial::<Store, 0>),
    ("fetch-add", trial::<FetchAdd, 0>),
    ("compare-exchange", trial::<CompareExchange, 0>),
    ("fence", trial::<Fence, 0>),
];

pub(super) const DISTANCES: [(&str, Runner); 3] = [
    ("8", trial::<FetchAdd, 8>),
    ("64", trial::<FetchAdd, 64>),
    ("128", trial::<FetchAdd, 128>),
];

pub(super) const CALLS: [(&str, Runner); 2] = [
    ("pause", trial::<Pause, 0>),
    ("system-call", trial::<SystemCall, 0>),
];

pub(super) trait Operation: Default {
    /// Returns what it has added to the word, which starts at 0.
    fn apply(&mut self, word: &AtomicU64) -> u64;
}

/// Those that keep nothing from one time to the next.
macro_rules! operations {
    ($($name:ident: |$word:pat_param| $effect:expr => $added:expr,)*) => {$(
        #[derive(Default)]
        struct $name;

        impl Operation for $name {
            #[inline(always)]
            fn apply(&mut self, $word: &AtomicU64) -> u64 {
                _ = $effect;
                $added
            }
        }
    )*};
}

operations! {
    Store: |word| word.store(0, Relaxed) => 0,
    FetchAdd: |word| word.fetch_add(1, Relaxed) => 1,
    // SeqCst: on x86 no weaker fence is an instruction.
    Fence: |_| fence(SeqCst) => 0,
    Pause: |_| spin_loop() => 0,
    SystemCall: |_| parent_id() => 0,
}

#[derive(Default)]
struct Load;

impl Operation for Load {
    /// The word stays 0. Its value is used, so that the compiler keeps the load.
    #[inline(always)]
    fn apply(&mut self, word: &AtomicU64) -> u64 {
        word.load(Relaxed)
    }
}

/// One attempt to add 1 to the value that it saw last, whether or not that succeeds.
#[derive(Default)]
struct CompareExchange(u64);

impl Operation for CompareExchange {
    #[inline(always)]
    fn apply(&mut self, word: &AtomicU64) -> u64 {
        let outcome = word.compare_exchange(self.0, self.0 + 1, Relaxed, Relaxed);
        self.0 = outcome.map_or_else(|found| found, |old| old + 1);
        outcome.is_ok().into()
    }
}

/// Aligned for the longest line of any machine, so that only the distance decides what is shared.
#[derive(Default)]
#[repr(align(256))]
struct Words([AtomicU64; 32]);

/// Each thread's word lies `DISTANCE` bytes after the last one's.
pub(super) fn trial<O: Operation, const DISTANCE: usize>(
    conditions: &Conditions,
    interrupt: &Latch,
) -> Result<Measurement, Failure> {
    let (words, threads) = (Arc::new(Words::default()), conditions.threads);
    let (shared, meeting, running) = (
        conditions.clone(),
        Barrier::new(threads),
        AtomicUsize::new(0),
    );
    let work = move |worker: usize, words: Arc<Words>, control: &Control| {
        // Threads leave a sleeping barrier one by one, and the first would meet no contention.
        let meet = || {
            meeting.wait();
            running.fetch_add(1, Relaxed);
            while running.load(Relaxed) < threads {
                spin_loop();
            }
            worker == 0
        };
        let meter = Meter::start(&shared, worker, control, meet);
        let word = &words.0[worker * DISTANCE / size_of::<AtomicU64>()];
        let counts = repeat::<O>(word, control);
        Ok((meter.read(), counts))
    };
    let team = |threads| vec![Arc::clone(&words); threads];
    let seen = watchdog::run(conditions, interrupt, (team, launch_threads), work)?;
    let (readings, (done, added)): (Vec<_>, (Vec<u64>, Vec<u64>)) = seen.into_iter().unzip();
    if words.0.iter().map(|it| it.load(Relaxed)).sum::<u64>() != added.iter().sum::<u64>() {
        return Err(LOST_UPDATE.into());
    }
    let mut measurement = Measurement::of(&readings);
    measurement.trial.rounds = done.iter().sum::<u64>() / threads as u64;
    Ok(measurement)
}

/// Between two looks at the time. A load or a store costs less than the look.
const BATCH: u64 = 64;

/// Returns how many it did, and what they added.
#[inline(never)]
fn repeat<O: Operation>(word: &AtomicU64, control: &Control) -> (u64, u64) {
    let (mut operation, mut done, mut added) = (O::default(), 0, 0);
    loop {
        for _ in 0..BATCH {
            added += operation.apply(word);
            // The compiler merges fences that stand in a row.
            black_box(());
        }
        done += BATCH;
        if control.is_over() {
            return (done, added);
        }
    }
}
