//! Signal storms, against our own tables or any other process.

mod child;
mod handlers;
mod output;
mod program;
mod queue;
pub(crate) mod record;
mod running;
mod sender;
mod table;
mod verdict;
mod waiter;

pub(crate) use program::{Program, storm_program};
pub(crate) use running::storm_pid;
pub(crate) use table::storm_table;
pub(crate) use verdict::failure;

use crate::signals::Latch;
use crate::storm::record::{Storm, Target};
use crate::sys::any_signal::AnySignal;
use std::io;
use std::time::Duration;

/// Whoever stops the storm and its target together may reach the target this much sooner.
const INTERRUPTION_LAG: Duration = Duration::from_millis(250);

/// What to send, and how long to wait.
pub(crate) struct Plan<'a> {
    pub(crate) settings: &'a Storm,
    /// How long a process may take over one signal, or to stop.
    pub(crate) timeout: Duration,
    pub(crate) interrupt: &'a Latch,
}

/// Why a storm ended otherwise than planned.
#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error("hung: it did not {0} within {1:?}")]
    Hung(String, Duration),
    #[error(
        "it stopped answering: {0} was still pending after {1:?} in which it took none; if it is \
         only slow, raise --timeout"
    )]
    NotAnswering(AnySignal, Duration),
    #[error("its handler for {0} did not return within {1:?}; if it is only slow, raise --timeout")]
    StuckInHandler(AnySignal, Duration),
    #[error(
        "no line matched --ready within {0:?}; it must flush that line, as its output is a pipe, \
         and --timeout gives it longer"
    )]
    NotReady(Duration),
    #[error("it ended before it was told to stop")]
    Died,
    #[error("it did not give its accounts")]
    NoAccounts,
    #[error("its accounts differ from the lines that it printed")]
    Misreported,
    #[error("cannot start it: {0}")]
    Start(io::Error),
    #[error("cannot open a terminal for it through /dev/ptmx: {0}")]
    Terminal(io::Error),
    #[error("cannot signal it: {0}")]
    Signal(#[from] io::Error),
    #[error(
        "cannot signal it: it has nothing pending, but its user's queue is full, with {queued} \
         signals against a limit of {limit}; see ulimit -i"
    )]
    QueueFull { queued: u64, limit: u64 },
    #[error("interrupted")]
    Interrupted,
}

/// Fills in a target's record and judges it, keeping whatever `storm` had noted before a failure.
fn recorded(
    name: String,
    plan: &Plan,
    storm: impl FnOnce(&mut Target) -> Result<(), Failure>,
) -> Target {
    let mut target = Target {
        name,
        ..Default::default()
    };
    let outcome = storm(&mut target);
    // The record has more to say of these than the failure has.
    let derived = verdict::derived(plan.settings, &target);
    target.failure = match outcome {
        Ok(()) => derived,
        Err(failure @ (Failure::Died | Failure::NoAccounts)) => {
            derived.or(Some(failure.to_string()))
        }
        Err(failure) => Some(failure.to_string()),
    };
    if target.failure.is_some() {
        _ = plan.interrupt.raised().recv_timeout(INTERRUPTION_LAG);
        if plan.interrupt.is_raised() {
            return Target {
                name: target.name,
                sent: target.sent,
                burst_ns: target.burst_ns,
                matches: target.matches,
                interrupted: true,
                ..Default::default()
            };
        }
    }
    target
}
