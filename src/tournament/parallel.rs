//! Spreads a range of deals over threads.

use super::schedule::Schedule;
use super::totals::Totals;
use crate::duo;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};
use std::{io, panic, thread};

/// How long a batch of deals should take: long enough that claiming it costs nothing, and short
/// enough that threads end together and a stop is prompt.
const BATCH_TIME: Duration = Duration::from_millis(1);

/// Watches a run, from every thread.
pub(crate) trait Monitor: Sync {
    /// A table is about to play up to `rounds` rounds.
    fn begin(&self, names: &[&str], rounds: u64);
    fn advance(&self, rounds: u64);
    fn should_stop(&self) -> bool;
}

#[derive(Debug)]
pub(super) enum Error {
    Misplay(duo::Error),
    Spawn(io::Error),
}

/// Plays `deals`, or a prefix of them if `monitor` stops the run.
///
/// Batches are claimed in order and a claimed batch is always finished. So the deals played never
/// have a gap, and of several misplays it is the earliest that is reported.
pub(super) fn play(
    schedule: &Schedule<'_>,
    deals: Range<u64>,
    threads: usize,
    monitor: &impl Monitor,
) -> Result<Totals, Error> {
    let helpers = (threads as u64).min(deals.end - deals.start);
    let queue = Queue {
        next: AtomicU64::new(deals.start),
        end: deals.end,
    };
    let work = || work(schedule, &queue, monitor);
    let shares = thread::scope(|scope| {
        let helpers: Vec<_> = (1..helpers)
            .map(|_| thread::Builder::new().spawn_scoped(scope, work))
            .collect::<io::Result<_>>()
            .inspect_err(|_| queue.close())?;
        let mut shares = vec![work()];
        for helper in helpers {
            shares.push(helper.join().unwrap_or_else(|p| panic::resume_unwind(p)));
        }
        Ok(shares)
    })
    .map_err(Error::Spawn)?;

    let mut totals = Totals::default();
    let mut misplays = Vec::new();
    for share in shares {
        match share {
            Ok(share) => totals += &share,
            Err(misplay) => misplays.push(misplay),
        }
    }
    match misplays.into_iter().min_by_key(|&(deal, _)| deal) {
        Some((_, error)) => Err(Error::Misplay(error)),
        None => Ok(totals),
    }
}

/// One thread's share. An error comes with the number of its deal.
fn work(
    schedule: &Schedule<'_>,
    queue: &Queue,
    monitor: &impl Monitor,
) -> Result<Totals, (u64, duo::Error)> {
    let mut totals = Totals::default();
    let mut size = 1;
    while !monitor.should_stop()
        && let Some(batch) = queue.claim(size)
    {
        let start = Instant::now();
        for deal in batch.clone() {
            if let Err(error) = schedule.play_deal(deal, &mut totals) {
                queue.close();
                return Err((deal, error));
            }
        }
        monitor.advance((batch.end - batch.start) * schedule.seats());
        // Strategies differ ten-thousandfold in speed, so the size is found by trial.
        size = if start.elapsed() < BATCH_TIME {
            size * 2
        } else {
            size.div_ceil(2)
        };
    }
    Ok(totals)
}

struct Queue {
    /// The first unclaimed deal; at or past `end` once none is left.
    next: AtomicU64,
    end: u64,
}

impl Queue {
    fn claim(&self, size: u64) -> Option<Range<u64>> {
        // Relaxed: the counter only hands out numbers. Results come back through `join`.
        let start = self.next.fetch_add(size, Relaxed);
        (start < self.end).then(|| start..self.end.min(start + size))
    }

    fn close(&self) {
        // Relaxed: as in `claim`.
        self.next.fetch_max(self.end, Relaxed);
    }
}
