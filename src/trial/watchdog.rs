//! Runs a team's workers for a set time, under a watchdog.
//!
//! Threads that are stuck in a faulty backend can be neither joined nor ended. So a supervisor thread
//! owns them, and the caller, who only listens for news, can report the fault and leave them behind.

use super::{Conditions, Failure, Fault, Launch, real_time};
use crate::signals::{Clock, Latch};
use crate::sys::affinity;
use crate::sys::limits::CannotStartThread;
use crossbeam::channel::{self, Receiver, Sender, select_biased};
use crossbeam::utils::CachePadded;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

/// How often the watchdog looks, while the workers start or stop.
const TICK: Duration = Duration::from_millis(250);

/// What the workers of one trial share with the caller.
pub(crate) struct Control {
    /// Relaxed: it carries no data, and the workers agree among themselves on the last round.
    over: CachePadded<AtomicBool>,
    news: Sender<News>,
}

enum News {
    Started,
    Failed(Failure),
    Finished,
}

impl Control {
    /// Starts the clock, or starts it afresh. One worker calls this, once the whole team has met.
    pub(crate) fn start(&self) {
        self.tell(News::Started);
    }

    #[inline]
    pub(crate) fn is_over(&self) -> bool {
        self.over.load(Relaxed)
    }

    /// Before the time is up.
    pub(crate) fn end(&self) {
        self.over.store(true, Relaxed);
    }

    /// On the supervisor: gives each handle to a thread that runs `work`, and returns their results in order.
    pub(crate) fn run_team<H: Send, T: Send>(
        &self,
        conditions: &Conditions,
        handles: Vec<H>,
        launch: Launch,
        work: impl Fn(usize, H) -> Result<T, Failure> + Sync,
    ) -> Result<Vec<T>, Failure> {
        if handles.len() != conditions.threads {
            return Err(Fault::TEAM.into());
        }
        let results = supervise(handles, launch, self, |index, handle| {
            if let Some(&cpu) = conditions.pins.iter().cycle().nth(index) {
                affinity::confine_to(&[cpu]).map_err(Failure::of_pinning)?;
            }
            work(index, handle)
        });
        Ok(results.ok_or(Fault::TEAM)?)
    }

    fn tell(&self, news: News) {
        // After a first failure nobody listens.
        _ = self.news.send(news);
    }
}

/// Makes a team, and [runs](Control::run_team) it.
pub(crate) fn run<H: Send + 'static, T: Send + 'static>(
    conditions: &Conditions,
    interrupt: &Latch,
    (team, launch): (impl FnOnce(usize) -> Vec<H>, Launch),
    work: impl Fn(usize, H, &Control) -> Result<T, Failure> + Send + Sync + 'static,
) -> Result<Vec<T>, Failure> {
    let handles = caught(|| Ok(team(conditions.threads)))?;
    let own = conditions.clone();
    run_alone(conditions, interrupt, move |control| {
        control.run_team(&own, handles, launch, |index, handle| {
            work(index, handle, control)
        })
    })
}

/// Runs `work` on the supervisor itself, for a contender that starts its own threads, or has chores that could hang.
pub(crate) fn run_alone<T: Send + 'static>(
    conditions: &Conditions,
    interrupt: &Latch,
    work: impl FnOnce(&Control) -> Result<T, Failure> + Send + 'static,
) -> Result<T, Failure> {
    let (news, heard) = channel::unbounded();
    let control = Arc::new(Control {
        over: CachePadded::default(),
        news,
    });
    let shared = Arc::clone(&control);
    let run = move || {
        real_time::become_worker();
        let result = caught(|| work(&shared));
        shared.tell(News::Finished);
        result
    };
    let builder = thread::Builder::new().name("supervisor".into());
    let supervisor = builder.spawn(run).map_err(CannotStartThread)?;
    let watched = watch(conditions, &control, &heard, interrupt);
    control.end();
    watched?;
    supervisor.join().map_err(|_| Fault::PANIC)?
}

fn caught<T>(attempt: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
    panic::catch_unwind(AssertUnwindSafe(attempt)).unwrap_or(Err(Fault::PANIC.into()))
}

/// None unless every worker returned a result.
fn supervise<H: Send, T: Send>(
    handles: Vec<H>,
    launch: Launch,
    control: &Control,
    work: impl Fn(usize, H) -> Result<T, Failure> + Sync,
) -> Option<Vec<T>> {
    let slot = |handle| Mutex::new((Some(handle), None));
    let slots = Vec::from_iter(handles.into_iter().map(slot));
    let worker = |index: usize| {
        let attempt = || {
            let mut slot = slots[index].lock().map_err(|_| Fault::PANIC)?;
            slot.1 = Some(work(index, slot.0.take().ok_or(Fault::TEAM)?)?);
            Ok(())
        };
        if let Err(failure) = caught(attempt) {
            control.tell(News::Failed(failure));
        }
    };
    if let Err(error) = launch(slots.len(), &worker) {
        control.tell(News::Failed(CannotStartThread(error).into()));
    }
    let results = slots.into_iter().map(|slot| slot.into_inner().ok()?.1);
    results.collect()
}

/// Sleeps through the trial, so that nothing but the workers runs during it.
fn watch(
    conditions: &Conditions,
    control: &Control,
    heard: &Receiver<News>,
    interrupt: &Latch,
) -> Result<(), Failure> {
    let (mut running, mut timeout, mut waited) = (false, TICK, Clock::ticking(TICK));
    loop {
        select_biased! {
            recv(interrupt.raised()) -> _ => return Err(Failure::Interrupted),
            recv(heard) -> news => match news.expect("the control keeps a sender") {
                News::Started => (running, timeout) = (true, conditions.time),
                News::Failed(failure) => return Err(failure),
                News::Finished => return Ok(()),
            },
            default(timeout) => if running {
                control.end();
                (running, timeout, waited) = (false, TICK, Clock::ticking(TICK));
            } else if waited.elapsed() > conditions.patience() {
                return Err(Fault::HANG.into());
            },
        }
    }
}
