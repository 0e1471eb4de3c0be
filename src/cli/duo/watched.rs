//! Printing rounds in which a user's strategy might never return.

use super::shared;
use super::show::Show;
use crate::cli::status::{Status, allow_for_hangup, tell_error, usage};
use crate::duo::{self, Agent, Entrant, Tracker};
use crate::signals::Interrupt;
use crate::sys::affinity;
use crate::tournament::{News, Stall, Workers};
use crate::trial::real_time;
use std::sync::Arc;

/// Calls `play`, on a watched thread if any of the `entrants` is a user's.
pub(super) fn run(
    entrants: &[Entrant],
    show: Show,
    play: impl FnOnce(Option<&Tracker>, &Show) -> anyhow::Result<()> + Send + 'static,
) -> anyhow::Result<Status> {
    let show = Arc::new(show);
    if !entrants.iter().any(Entrant::is_own) {
        return play(None, &show).map(|()| Status::Done);
    }
    real_time::outrank_workers(1, affinity::main_thread_cpus()?.len()).map_err(usage)?;
    let interrupt = Interrupt::listen()?;
    let (tracker, mut workers) = (Arc::<Tracker>::default(), Workers::new());
    let own = Arc::clone(&show);
    workers.spawn(Some(Arc::clone(&tracker)), move |it| play(it, &own))?;
    // None if the call has returned meanwhile, and another round has begun.
    let so_far = |stall: Stall| {
        let draft = tracker.draft().clone();
        let mut draft = draft.filter(|it| it.round == stall.call.round)?;
        let (seat, name) = (stall.call.seat, &draft.names[stall.call.seat]);
        let error = duo::Error::misplay(name, seat, stall.offence(), draft.seed, draft.round);
        draft.outcome = Err(error.clone());
        Some(((show.explain)(&draft, &error), draft))
    };
    loop {
        let stopping = interrupt.signal().is_some();
        if stopping {
            let agents = entrants.iter().filter_map(Entrant::agent);
            agents.for_each(Agent::stop);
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
                let writer = show.writer.try_lock();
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
