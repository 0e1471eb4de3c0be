//! Recording a short history on real threads.

use super::{Act, Operation, Stamp};
use crate::random::{Quick, Stream};
use crate::signals::Latch;
use crate::trial::{Conditions, Control, Delayer, Failure, jolted, launch_threads, watchdog};
use crossbeam::utils::CachePadded;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU32, AtomicUsize};
use std::thread;

/// A team does 2 to the power of one of these operations. Short lives put a structure's growth to the test.
const LENGTHS: RangeInclusive<usize> = 9..=16;
/// The jolts do most to disturb it. Delays as frequent as a barrier's would keep the threads from meeting.
const CALM: usize = 64;

/// One thread's operations.
pub(crate) struct Log {
    thread: usize,
    clock: Arc<CachePadded<AtomicU32>>,
    pub(crate) operations: Vec<Operation>,
    pub(crate) random: Quick,
}

impl Log {
    /// `call` gets a value, above 0, that no other call gets.
    #[inline]
    pub(crate) fn add(&mut self, key: u64, call: impl FnOnce(u64) -> Act) -> Act {
        let start = self.stamp();
        let act = call(u64::from(start) + 1);
        let (thread, end) = (self.thread, self.stamp());
        self.operations.push(Operation {
            thread,
            start,
            end,
            key,
            act,
        });
        act
    }

    /// SeqCst: an operation that has ended by these stamps has happened before any that starts later. With a
    /// clock or a weaker ordering, a sound structure could be accused.
    #[inline]
    fn stamp(&self) -> Stamp {
        self.clock.fetch_add(1, SeqCst)
    }
}

/// One team of `stress`, under the watchdog. Returns how many operations `check_a_history` has cleared.
pub(crate) fn episode(
    conditions: &Conditions,
    interrupt: &Latch,
    check_a_history: fn(&Conditions, &Control) -> Result<usize, Failure>,
) -> Result<u64, Failure> {
    let length = LENGTHS.start() + Stream::new(conditions.seed, &[0]).below(LENGTHS.count());
    let own = Conditions {
        rounds: 1 << length,
        ..conditions.clone()
    };
    watchdog::run_alone(
        &conditions.with_chores(own.rounds),
        interrupt,
        move |control| Ok(check_a_history(&own, control)? as u64),
    )
}

/// Has each thread `act` on its handle, until it has done its share of the rounds or the time is up.
pub(crate) fn record<H: Send>(
    conditions: &Conditions,
    control: &Control,
    handles: Vec<H>,
    act: impl Fn(usize, &mut H, &mut Log) + Sync,
) -> Result<Vec<(H, Log)>, Failure> {
    let (clock, arrived) = (Arc::default(), AtomicUsize::new(0));
    let share = (conditions.rounds as usize).div_ceil(conditions.threads);
    control.run_team(conditions, handles, launch_threads, |thread, mut handle| {
        let mut delayer = Delayer::new(conditions.delay, conditions.seed, thread).calmer(CALM);
        let mut log = Log {
            thread,
            clock: Arc::clone(&clock),
            operations: Vec::with_capacity(share),
            random: Stream::new(conditions.seed, &[1, thread as u64]).quick(),
        };
        // A short history would be over before a sleeper woke. Relaxed: the count carries no data.
        if arrived.fetch_add(1, Relaxed) + 1 == conditions.threads {
            control.start();
        }
        while arrived.load(Relaxed) < conditions.threads && !control.is_over() {
            thread::yield_now();
        }
        jolted(conditions, thread, || {
            while log.operations.len() < share && !control.is_over() {
                act(thread, &mut handle, &mut log);
                delayer.delay();
            }
        })?;
        Ok((handle, log))
    })
}

/// A queue's whole history, once each handle from `first_taker` on has taken all that it can.
pub(crate) fn drained<H>(
    team: &mut [(H, Log)],
    first_taker: usize,
    take: impl Fn(&mut H) -> Option<u64>,
) -> Vec<Operation> {
    let most: usize = team.iter().map(|it| it.1.operations.len()).sum();
    for (handle, log) in &mut team[first_taker..] {
        // A faulty one may never run dry.
        _ = (0..=most).find(|_| log.add(0, |_| Act::Take(take(handle))) == Act::Take(None));
    }
    Vec::from_iter(team.iter_mut().flat_map(|it| it.1.operations.drain(..)))
}
