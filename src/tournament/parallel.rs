//! Spreads a range of deals over threads.

use super::ledger::Ledger;
use super::schedule::Schedule;
use super::totals::Totals;
use super::workers::{News, Workers};
use crate::duo::{self, Tracker};
use crate::sys::limits::CannotStartThread;
use crate::trial::Lobby;
use crossbeam::utils::CachePadded;
use std::mem;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

/// How long a batch of deals should take: long enough that claiming it costs nothing, and short
/// enough that threads end together and a stop is prompt.
const BATCH_TIME: Duration = Duration::from_millis(1);

/// Watches a run, from the thread that started it.
pub(crate) trait Monitor {
    /// A table is about to play up to `rounds` rounds.
    fn begin(&self, names: &[&str], rounds: u64);
    fn advance(&self, rounds: u64);
    /// A strategy is taking long over one call, and is still waited for.
    fn warn(&self, stall: &Failure);
    fn should_stop(&self) -> bool;
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error("{error}")]
    Misplay {
        error: duo::Error,
        /// The entrants of the table, in their order. With them the round can be replayed.
        table: Vec<String>,
    },
    #[error("{0}; or try fewer --threads")]
    Spawn(CannotStartThread),
}

/// The first deals of a range, up to any stop or failure.
pub(super) struct Played {
    pub(super) totals: Totals,
    pub(super) time: Duration,
    pub(super) failure: Option<Failure>,
}

/// A strategy's error, with the number of its deal.
type Misplay = (u64, duo::Error);

/// Plays `deals`, or a prefix of them if `monitor` stops the run or a strategy fails.
///
/// Batches are claimed in order, and only a stop gives up on one. So of several misplays it is the
/// earliest that is reported, and every deal before it is kept.
pub(super) fn play(
    schedule: &Schedule,
    deals: Range<u64>,
    threads: usize,
    monitor: &impl Monitor,
) -> Played {
    let threads = (threads as u64).min(deals.end - deals.start) as usize;
    let job = Arc::new(Job::new(schedule, &deals, threads));
    let mut workers = Workers::new();
    let spawned = (0..threads).try_for_each(|index| {
        let (job, tracker) = (
            Arc::clone(&job),
            schedule.has_own_strategy().then(Arc::default),
        );
        workers.spawn(tracker, move |tracker| job.work(index, tracker))
    });
    match spawned {
        Ok(()) => job.lobby.start(),
        Err(_) => job.lobby.stop(),
    }
    let failure = |error| Failure::Misplay {
        error,
        table: schedule.names().into_iter().map(str::to_owned).collect(),
    };

    let mut misplays: Vec<Misplay> = Vec::new();
    loop {
        let stopping = monitor.should_stop();
        if stopping {
            job.queue.close();
        }
        let news = workers.news(stopping);
        monitor.advance(job.unreported.swap(0, Relaxed) * schedule.seats());
        match news {
            News::Tick => {}
            News::Slow(stall) => monitor.warn(&failure(schedule.blame(stall))),
            News::Finished(result) => misplays.extend(result.err()),
            News::Over(stall) => {
                misplays.extend(stall.map(|stall| {
                    let (deal, _) = schedule.deal_and_rotation(stall.call.round);
                    (deal, schedule.blame(stall))
                }));
                break;
            }
        }
        // Once all before a misplay is in, a thread that is stuck beyond it no longer matters.
        let earliest = misplays.iter().map(|&(deal, _)| deal).min();
        if earliest.is_some_and(|deal| deal == deals.start + job.prefix(deals.start).deals) {
            break;
        }
    }
    let earliest = misplays.into_iter().min_by_key(|&(deal, _)| deal);
    Played {
        totals: job.prefix(deals.start),
        time: workers.elapsed(),
        failure: (earliest.map(|(_, error)| failure(error))).or(spawned.err().map(Failure::Spawn)),
    }
}

/// What the threads share. They own it too, since one may be left behind.
struct Job {
    schedule: Schedule,
    /// Holds the threads until all exist, since the first would slow down the starting of the rest.
    lobby: Lobby,
    queue: CachePadded<Queue>,
    ledger: Mutex<Ledger>,
    /// For each thread, the first deal of its batch and what it has played of that batch.
    in_hand: Vec<CachePadded<Mutex<(u64, Totals)>>>,
    /// Deals that the monitor has not heard of. Relaxed: it guards no other data.
    unreported: AtomicU64,
}

impl Job {
    fn new(schedule: &Schedule, deals: &Range<u64>, threads: usize) -> Self {
        Self {
            schedule: schedule.clone(),
            lobby: Lobby::default(),
            queue: CachePadded::new(Queue {
                next: AtomicU64::new(deals.start),
                end: deals.end,
            }),
            ledger: Mutex::default(),
            in_hand: (0..threads).map(|_| CachePadded::default()).collect(),
            unreported: AtomicU64::new(0),
        }
    }

    fn work(&self, thread: usize, tracker: Option<&Tracker>) -> Result<(), Misplay> {
        if !self.lobby.wait_for_start() {
            return Ok(());
        }
        let in_hand = &self.in_hand[thread];
        let mut size = 1;
        while let Some(batch) = self.queue.claim(size) {
            let start = Instant::now();
            lock(in_hand).0 = batch.start;
            // Any deal of a user's strategy may be the last, so each is put within reach at once.
            let step = if tracker.is_some() { 1 } else { size };
            for first in batch.clone().step_by(step as usize) {
                let totals = self.play(first..batch.end.min(first + step), tracker)?;
                lock(in_hand).1 += &totals;
            }
            let totals = mem::take(&mut lock(in_hand).1);
            self.unreported.fetch_add(totals.deals, Relaxed);
            lock(&self.ledger).add(batch.start, totals);
            // Strategies differ ten-thousandfold in speed, so the size is found by trial.
            size = if start.elapsed() < BATCH_TIME {
                size * 2
            } else {
                size.div_ceil(2)
            };
        }
        Ok(())
    }

    fn play(&self, deals: Range<u64>, tracker: Option<&Tracker>) -> Result<Totals, Misplay> {
        let mut totals = Totals::default();
        for deal in deals {
            if let Err(error) = self.schedule.play_deal(deal, &mut totals, tracker) {
                self.queue.close();
                return Err((deal, error));
            }
        }
        Ok(totals)
    }

    /// The finished deals from `first` up to the first gap.
    fn prefix(&self, first: u64) -> Totals {
        // The ledger is read first, so a batch that moves into it meanwhile is never counted twice.
        let mut ledger = lock(&self.ledger).clone();
        for in_hand in &self.in_hand {
            let (start, totals) = lock(in_hand).clone();
            ledger.add(start, totals);
        }
        ledger.stretch(first)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no strategy runs under a lock")
}

struct Queue {
    /// The first unclaimed deal; at or past `end` once none is left.
    next: AtomicU64,
    end: u64,
}

impl Queue {
    fn claim(&self, size: u64) -> Option<Range<u64>> {
        // Relaxed: the counter only hands out numbers. Results come back under locks.
        let start = self.next.fetch_add(size, Relaxed);
        (start < self.end).then(|| start..self.end.min(start + size))
    }

    fn close(&self) {
        // Relaxed: as in `claim`.
        self.next.fetch_max(self.end, Relaxed);
    }
}
