//! Spreads a range of deals over threads.

use super::in_lanes::{FEWEST_DEALS, InLanes};
use super::ledger::Ledger;
use super::monitor::{Failure, Monitor};
use super::referee::Referee;
use super::schedule::Schedule;
use super::totals::Totals;
use super::transcripts::{TranscriptSink, TranscriptWriter};
use super::workers::{News, Workers};
use crate::duo::{Agent, Entrant, Tracker};
use crate::sys::cpu::Vectors;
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
/// Lanes fall idle at the end of each batch, so theirs are longer.
const LANES_BATCH_TIME: Duration = Duration::from_millis(50);

/// The first deals of a range, up to any stop or failure.
pub(super) struct Played {
    pub(super) totals: Totals,
    pub(super) time: Duration,
    pub(super) failure: Option<Failure>,
}

/// With the number of its deal.
type Failed = (u64, Failure);

/// Plays `deals`, or a prefix of them if `monitor` stops the run or a strategy fails.
///
/// Batches are claimed in order, and only a stop gives up on one. So of several misplays it is the
/// earliest that is reported, and every deal before it is kept.
pub(super) fn play(
    schedule: &Schedule,
    deals: Range<u64>,
    threads: usize,
    transcripts: Option<Arc<dyn TranscriptSink>>,
    monitor: &impl Monitor,
) -> Played {
    let threads = (threads as u64).min(deals.end - deals.start) as usize;
    let job = Arc::new(Job::new(schedule, &deals, threads, transcripts));
    let mut workers = Workers::new();
    let has_own_strategy = schedule.entrants.iter().any(Entrant::is_own);
    let spawned = (0..threads).try_for_each(|index| {
        let (job, tracker) = (Arc::clone(&job), has_own_strategy.then(Arc::default));
        workers.spawn(tracker, move |tracker| job.work(index, tracker))
    });
    match spawned {
        Ok(()) => job.lobby.start(),
        Err(_) => job.lobby.stop(),
    }

    let mut failures: Vec<Failed> = Vec::new();
    loop {
        let stopping = monitor.should_stop();
        if stopping {
            job.queue.close();
            schedule.agents().for_each(Agent::stop);
        }
        let news = workers.news(stopping);
        monitor.advance(job.unreported.swap(0, Relaxed) * schedule.seats());
        match news {
            News::Tick => {}
            News::Slow(stall) => monitor.warn(&schedule.blame(stall)),
            News::Finished(result) => failures.extend(result.err()),
            News::Over(stall) => {
                if let Some(misplay) = stall.map(|stall| schedule.blame(stall)) {
                    let (deal, _) = schedule.deal_and_rotation(misplay.contest);
                    failures.push((deal, Failure::Misplay(misplay.into())));
                }
                break;
            }
        }
        // Once all before a misplay is in, a thread that is stuck beyond it no longer matters.
        let earliest = failures.iter().map(|&(deal, _)| deal).min();
        if earliest.is_some_and(|deal| deal == deals.start + job.prefix(deals.start).deals) {
            break;
        }
    }
    let earliest = failures.into_iter().min_by_key(|&(deal, _)| deal);
    Played {
        totals: job.prefix(deals.start),
        time: workers.elapsed(),
        failure: (earliest.map(|(_, failure)| failure)).or(spawned.err().map(Failure::Spawn)),
    }
}

/// What the threads share. They own it too, since one may be left behind.
struct Job {
    schedule: Schedule,
    /// Holds the threads until all exist, since the first would slow down the starting of the rest.
    lobby: Lobby,
    queue: CachePadded<Queue>,
    writer: Option<TranscriptWriter>,
    in_lanes: Option<InLanes>,
    ledger: Mutex<Ledger>,
    /// For each thread, the first deal of its batch and what it has played of that batch.
    in_hand: Vec<CachePadded<Mutex<(u64, Totals)>>>,
    /// Deals that the monitor has not heard of. Relaxed: it guards no other data.
    unreported: AtomicU64,
}

impl Job {
    fn new(
        schedule: &Schedule,
        deals: &Range<u64>,
        threads: usize,
        transcripts: Option<Arc<dyn TranscriptSink>>,
    ) -> Self {
        Self {
            schedule: schedule.clone(),
            lobby: Lobby::default(),
            queue: CachePadded::new(Queue {
                next: AtomicU64::new(deals.start),
                end: deals.end,
            }),
            in_lanes: Vectors::chosen()
                .filter(|_| transcripts.is_none())
                .and_then(|vectors| InLanes::new(vectors, &schedule.entrants)),
            writer: transcripts.map(|sink| TranscriptWriter::new(sink, deals.start)),
            ledger: Mutex::default(),
            in_hand: (0..threads).map(|_| CachePadded::default()).collect(),
            unreported: AtomicU64::new(0),
        }
    }

    fn work(&self, thread: usize, tracker: Option<&Tracker>) -> Result<(), Failed> {
        if !self.lobby.wait_for_start() {
            return Ok(());
        }
        let in_hand = &self.in_hand[thread];
        let mut referee = Referee {
            schedule: &self.schedule,
            worker: thread,
            tracker,
            sink: self.writer.as_ref().map(|writer| &*writer.sink),
            text: Vec::new(),
        };
        let batch_time = self
            .in_lanes
            .as_ref()
            .map_or(BATCH_TIME, |_| LANES_BATCH_TIME);
        let mut size = 1;
        while let Some(batch) = self.queue.claim(size) {
            let start = Instant::now();
            lock(in_hand).0 = batch.start;
            // Any deal of a user's strategy may be the last, so each is put within reach at once.
            let step = if tracker.is_some() { 1 } else { size };
            for first in batch.clone().step_by(step as usize) {
                let Some(totals) = self.play(first..batch.end.min(first + step), &mut referee)?
                else {
                    return Ok(());
                };
                lock(in_hand).1 += &totals;
            }
            let totals = mem::take(&mut lock(in_hand).1);
            self.unreported.fetch_add(totals.deals, Relaxed);
            lock(&self.ledger).add(batch.start, totals);
            // Strategies differ ten-thousandfold in speed, so the size is found by trial. Transcripts
            // are written in order, so with those the threads take deal after deal in turn.
            size = if start.elapsed() < batch_time && self.writer.is_none() {
                size * 2
            } else {
                size.div_ceil(2)
            };
            // Batches shrink towards the end, so that the threads end together.
            let share = self.queue.left() / (2 * self.in_hand.len() as u64);
            size = size.min(share.max(4 * FEWEST_DEALS));
        }
        Ok(())
    }

    /// None if a stop has made a player give up.
    fn play(&self, deals: Range<u64>, referee: &mut Referee<'_>) -> Result<Option<Totals>, Failed> {
        if let Some(in_lanes) = &self.in_lanes
            && in_lanes.pays_for(&deals)
        {
            return Ok(Some(in_lanes.play(&self.schedule, deals)));
        }
        let mut totals = Totals::default();
        for deal in deals {
            let failure = match (referee.play_deal(deal, &mut totals), &self.writer) {
                (Ok(()), None) => continue,
                (Ok(()), Some(writer)) => match writer.write(deal, &referee.text) {
                    Ok(()) => continue,
                    Err(error) => Some(Failure::Transcripts(error)),
                },
                (Err(error), _) if error.is_stop() => None,
                (Err(error), _) => Some(Failure::Misplay(self.schedule.misplay(error).into())),
            };
            self.queue.close();
            self.writer
                .iter()
                .for_each(|writer| writer.end_before(deal));
            return failure.map_or(Ok(None), |failure| Err((deal, failure)));
        }
        Ok(Some(totals))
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

    fn left(&self) -> u64 {
        // Relaxed: as in `claim`.
        self.end.saturating_sub(self.next.load(Relaxed))
    }

    fn close(&self) {
        // Relaxed: as in `claim`.
        self.next.fetch_max(self.end, Relaxed);
    }
}
