//! The life of a process that the storm starts itself, from its start to its exit status.

use super::sender::Sender;
use super::{Failure, PATIENCE, Plan};
use crate::record::storm::{Exit, Target};
use crate::sys::process::Child;
use crate::sys::signal::Signal;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// Starts `command`, lets `storm` send it signals, and stops it. It is gone when this returns.
pub(super) fn run(
    mut command: Command,
    plan: &Plan,
    target: &mut Target,
    storm: impl FnOnce(&Sender, &mut Target) -> Result<(), Failure>,
) -> Result<(), Failure> {
    command.stdin(Stdio::null());
    let mut child = Child::start(command).map_err(Failure::Start)?;
    let sender = Sender {
        plan,
        pid: child.pid(),
        exited: child.exited.clone(),
    };
    let outcome = storm(&sender, target).and_then(|()| stop(&sender, target));
    let status = child.end()?;
    let exit = match (&outcome, status.code()) {
        (Err(Failure::Interrupted), _) => return outcome,
        (Err(Failure::Hung(..)), _) => Exit::Hung,
        (_, Some(code)) => Exit::Status(code),
        (_, None) => Exit::Signal(status.signal().unwrap_or_default()),
    };
    // Only the storm sends this signal, so it was fatal even if the exit was seen late.
    let fatal = exit == Exit::Signal(plan.signal().number());
    let survived = !fatal && !matches!(outcome, Err(Failure::Died));
    (target.exit, target.survived) = (Some(exit), Some(survived));
    match exit {
        _ if !survived => {
            target.stop_ns = None;
            Err(Failure::Died)
        }
        Exit::Signal(signal) if signal != Signal::Int.number() => {
            outcome.and(Err(Failure::Crashed))
        }
        _ => outcome,
    }
}

fn stop(sender: &Sender, target: &mut Target) -> Result<(), Failure> {
    sender.rest(Duration::ZERO)?;
    target.peak_memory_bytes = sender.pid.peak_memory_bytes();
    let sent = Instant::now();
    sender.pid.send(Signal::Int)?;
    let exited = sender.receive(&sender.exited, "exit after SIGINT", PATIENCE)?;
    let took = exited.checked_duration_since(sent).ok_or(Failure::Died)?;
    target.stop_ns = Some(took.as_nanos() as u64);
    Ok(())
}
