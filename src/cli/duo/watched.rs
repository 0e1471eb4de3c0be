//! Printing rounds in which a user's strategy might never return.

use super::shared;
use crate::cli::status::{Status, allow_for_hangup, tell_error, usage};
use crate::duo::{self, Entrant, Tracker, Transcript};
use crate::report::transcript::TranscriptWriter;
use crate::signals::Interrupt;
use crate::sys::affinity;
use crate::tournament::{News, Stall, Workers};
use crate::trial::real_time;
use std::sync::{Arc, Mutex, MutexGuard};

/// The output, which the main thread takes over from a worker that is stuck.
pub(super) struct Printer(Mutex<Box<dyn TranscriptWriter + Send>>);

impl Printer {
    pub(super) fn writer(&self) -> MutexGuard<'_, Box<dyn TranscriptWriter + Send>> {
        self.0.lock().expect("no strategy runs under the lock")
    }
}

/// Calls `play`, on a watched thread if any of the `entrants` is a user's. `explain` words a stalled round.
pub(super) fn run(
    entrants: &[Entrant],
    writer: Box<dyn TranscriptWriter + Send>,
    explain: impl Fn(&Transcript, &duo::Error) -> anyhow::Error,
    play: impl FnOnce(Option<&Tracker>, &Printer) -> anyhow::Result<()> + Send + 'static,
) -> anyhow::Result<Status> {
    let printer = Arc::new(Printer(Mutex::new(writer)));
    if !entrants.iter().any(Entrant::is_own) {
        return play(None, &printer).map(|()| Status::Done);
    }
    real_time::outrank_workers(1, affinity::main_thread_cpus()?.len()).map_err(usage)?;
    let interrupt = Interrupt::listen()?;
    let (tracker, mut workers) = (Arc::<Tracker>::default(), Workers::new());
    workers.spawn(Some(Arc::clone(&tracker)), {
        let printer = Arc::clone(&printer);
        move |tracker| play(tracker, &printer)
    })?;
    // None if the call has returned meanwhile, and another round has begun.
    let so_far = |stall: Stall| {
        let mut draft = tracker.draft().filter(|d| d.round == stall.call.round)?;
        let (seat, name) = (stall.call.seat, &draft.names[stall.call.seat]);
        let error = duo::Error::misplay(name, seat, stall.offence(), draft.seed, draft.round);
        draft.outcome = Err(error.clone());
        Some((explain(&draft, &error), draft))
    };
    loop {
        let stopping = interrupt.signal().is_some();
        if stopping {
            entrants
                .iter()
                .filter_map(Entrant::agent)
                .for_each(|agent| agent.stop());
        }
        match workers.news(stopping) {
            News::Tick => {}
            News::Slow(stall) => {
                if let Some((error, _)) = so_far(stall) {
                    shared::warn_of_stall(&error);
                }
            }
            News::Finished(played) => {
                let signal = interrupt.signal();
                let is_stop =
                    |error: &anyhow::Error| error.downcast_ref().is_some_and(duo::Error::is_stop);
                let played = played.or_else(|error| is_stop(&error).then_some(()).ok_or(error));
                return allow_for_hangup(played, signal).map(|()| signal.into());
            }
            News::Over(stall) => {
                // The lock is taken only if the call has returned after all, and is being printed.
                let writer = printer.0.try_lock();
                if let Some((error, draft)) = stall.and_then(so_far) {
                    // The stall outranks a failure to print it.
                    _ = writer.map(|mut writer| writer.round(&draft));
                    tell_error(&error);
                }
                return Ok(interrupt.signal().into());
            }
        }
    }
}
