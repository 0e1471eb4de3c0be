//! Threads that run strategies, under a watchdog.
//!
//! A thread that is stuck in a strategy can be neither joined nor ended, so the caller only listens
//! for news, and can leave it behind. Only a stop does that: a strategy may be merely slow.

use crate::duo::{Call, Offence, Tracker};
use crate::signals::Clock;
use crate::sys::limits::{self, CannotStartThread};
use crate::trial::real_time;
use crossbeam::channel::{self, Receiver, Sender};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

/// How often the workers are looked at.
const TICK: Duration = Duration::from_millis(20);
/// On a crowded machine, a look may come this late.
const SLOWEST_TICK: Duration = Duration::from_millis(125);
/// A call is reported after this long, and the next report takes twice as long.
const FIRST_REPORT: Duration = Duration::from_secs(5);
/// How long after a stop the workers may take to finish what they have in hand.
const GRACE: Duration = Duration::from_millis(500);
/// A call that a stop cuts off is blamed only if it has lasted this long.
const STUCK: Duration = Duration::from_secs(1);

const THREAD_NAME: &str = "strategies";

/// Whether the calling thread is one that runs strategies.
pub(crate) fn is_worker() -> bool {
    thread::current().name() == Some(THREAD_NAME)
}

/// A call that has not returned.
#[derive(Clone, Copy)]
pub(crate) struct Stall {
    pub(crate) call: Call,
    lasted: Duration,
}

impl Stall {
    pub(crate) fn offence(self) -> Offence {
        Offence::Stalled {
            entry: self.call.entry.name(),
            seconds: self.lasted.as_secs(),
        }
    }
}

pub(crate) enum News<T> {
    Tick,
    /// A call is taking long. It is still waited for.
    Slow(Stall),
    /// One worker's result.
    Finished(T),
    /// All have finished, or a stop has left the rest behind, perhaps stuck in this call.
    Over(Option<Stall>),
}

struct Worker {
    thread: JoinHandle<()>,
    tracker: Option<Arc<Tracker>>,
    /// The call that it was in at the last tick.
    stall: Option<Stall>,
}

pub(crate) struct Workers<T> {
    /// None once it has finished.
    workers: Vec<Option<Worker>>,
    finish: Sender<(usize, thread::Result<T>)>,
    finished: Receiver<(usize, thread::Result<T>)>,
    next_report: Duration,
    since_stop: Option<Duration>,
    /// The run's time.
    clock: Clock,
    /// What is held against a strategy.
    ticks: Clock,
}

impl<T: Send + 'static> Workers<T> {
    pub(crate) fn new() -> Self {
        let (finish, finished) = channel::unbounded();
        Self {
            workers: Vec::new(),
            finish,
            finished,
            next_report: FIRST_REPORT,
            since_stop: None,
            clock: Clock::start(),
            ticks: Clock::ticking(SLOWEST_TICK),
        }
    }

    /// `work` gets the tracker, of which there is none if only built-in strategies play.
    pub(crate) fn spawn(
        &mut self,
        tracker: Option<Arc<Tracker>>,
        work: impl FnOnce(Option<&Tracker>) -> T + Send + 'static,
    ) -> Result<(), CannotStartThread> {
        let mut builder = thread::Builder::new().name(THREAD_NAME.into());
        if tracker.is_some() {
            // A user's search may recurse as deeply as it could on the main thread.
            builder = builder.stack_size(limits::main_stack_size());
        }
        let (index, finish, own) = (self.workers.len(), self.finish.clone(), tracker.clone());
        let thread = builder.spawn(move || {
            real_time::become_worker();
            let result = panic::catch_unwind(AssertUnwindSafe(|| work(own.as_deref())));
            // Nobody listens to a worker that was left behind.
            _ = finish.send((index, result));
        });
        self.workers.push(Some(Worker {
            thread: thread.map_err(CannotStartThread)?,
            tracker,
            stall: None,
        }));
        Ok(())
    }

    /// Waits for at most a tick. `stopping` says that the run is to end.
    pub(crate) fn news(&mut self, stopping: bool) -> News<T> {
        if self.workers.iter().all(Option::is_none) {
            return News::Over(None);
        }
        let heard = self.finished.recv_timeout(TICK);
        self.clock.lap();
        let lap = self.ticks.lap().unwrap_or_default();
        let Ok((index, result)) = heard else {
            return self.tick(lap, stopping);
        };
        let worker = self.workers[index].take().expect("it finishes once");
        // Joining frees its place under `ulimit -u`, but a user's thread-locals may never let it end.
        if worker.tracker.is_none() {
            _ = worker.thread.join();
        }
        News::Finished(result.unwrap_or_else(|payload| panic::resume_unwind(payload)))
    }

    /// The time so far, without any spent suspended.
    pub(crate) fn elapsed(&mut self) -> Duration {
        self.clock.elapsed()
    }

    fn tick(&mut self, lap: Duration, stopping: bool) -> News<T> {
        for worker in self.workers.iter_mut().flatten() {
            let call = worker.tracker.as_deref().and_then(Tracker::call);
            worker.stall = call.map(|call| {
                let same = worker.stall.filter(|stall| stall.call == call);
                let lasted = same.map_or(Duration::ZERO, |stall| stall.lasted + lap);
                Stall { call, lasted }
            });
        }
        if stopping {
            let since_stop = self.since_stop.map_or(Duration::ZERO, |since| since + lap);
            self.since_stop = Some(since_stop);
            // A call from before the stop is given the time to show whether it is stuck.
            let in_doubt = |stall: Stall| (since_stop..STUCK).contains(&stall.lasted);
            if since_stop >= GRACE && !self.stalls().any(in_doubt) {
                return News::Over(self.earliest_stall(STUCK));
            }
        } else if let Some(stall) = self.earliest_stall(self.next_report) {
            self.next_report *= 2;
            return News::Slow(stall);
        }
        News::Tick
    }

    fn stalls(&self) -> impl Iterator<Item = Stall> {
        self.workers.iter().flatten().filter_map(|it| it.stall)
    }

    fn earliest_stall(&self, least: Duration) -> Option<Stall> {
        let long = self.stalls().filter(|stall| stall.lasted >= least);
        long.min_by_key(|stall| stall.call.round)
    }
}
