//! Running under `chrt`, where a thread that never waits can keep all others off its core.

use crate::sys::scheduling::{self, Policy, RealTime};
use std::sync::OnceLock;
use std::time::Duration;

/// Set once the main thread's priority is above it.
static WORKERS_PRIORITY: OnceLock<i32> = OnceLock::new();

/// Why a run would never end under SCHED_FIFO.
#[derive(Debug, thiserror::Error)]
#[error(
    "under the real-time policy SCHED_FIFO {0}, or run it under `chrt --rr` or `chrt --other 0`"
)]
pub(crate) struct Refusal(String);

fn is_fifo() -> bool {
    RealTime::inherited().is_some_and(|own| own.policy == Policy::Fifo)
}

/// `remedy` says how to do without them.
pub(crate) fn admit_busy_threads(remedy: &str) -> Result<(), Refusal> {
    if is_fifo() {
        let cause = "a busy thread never gives its core back";
        return Err(Refusal(format!("{cause}; {remedy}")));
    }
    Ok(())
}

/// For a backend whose waiters only spin.
pub(crate) fn admit_spinning(name: &str, threads: usize, cpus: usize) -> Result<(), Refusal> {
    if is_fifo() && threads > cpus {
        return Err(Refusal(format!(
            "{name}, which only spins, never gives its core back; give it {threads} CPUs"
        )));
    }
    Ok(())
}

/// Puts the main thread one priority above the workers, so that it and the signal thread can always
/// end a run. Call it before starting any thread, and [`become_worker`] in each worker.
pub(crate) fn outrank_workers(workers: usize, cpus: usize) -> Result<(), Refusal> {
    let Some(RealTime { policy, priority }) = RealTime::inherited() else {
        return Ok(());
    };
    // The workers keep the priority that was asked for, unless there is no higher one to be had.
    if scheduling::set_priority(priority + 1).is_ok() {
        _ = WORKERS_PRIORITY.set(priority);
    } else if priority > 1 {
        _ = WORKERS_PRIORITY.set(priority - 1);
    } else if policy == Policy::Fifo && workers >= cpus {
        let cause = "at priority 1 the workers could keep every core, and nothing would stop them";
        return Err(Refusal(format!("{cause}; give priority 2 or more")));
    }
    Ok(())
}

/// Takes the calling thread, and those that it starts, below the main thread.
pub(crate) fn become_worker() {
    if let Some(&priority) = WORKERS_PRIORITY.get() {
        scheduling::set_priority(priority).expect("a thread may always lower its priority");
    }
}

/// How long each thread on a core may keep the others waiting, where the policy fixes that.
pub(super) fn time_slice() -> Option<Duration> {
    let takes_turns = RealTime::inherited()?.policy == Policy::RoundRobin;
    takes_turns.then(scheduling::time_slice)
}
