//! The life of a process that the storm starts itself, from its start to its exit status.

use super::sender::Sender;
use super::{Failure, Plan};
use crate::signals::Clock;
use crate::storm::record::{Exit, Target};
use crate::sys::any_signal::AnySignal;
use crate::sys::process::{Child, Job};
use crate::sys::terminal::Terminal;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};
use std::time::Instant;

/// Starts `command`, lets `storm` send it signals, and stops it. It is gone when this returns.
pub(super) fn run(
    mut command: Command,
    terminal: Option<&Terminal>,
    plan: &Plan,
    target: &mut Target,
    storm: impl FnOnce(&Sender, &mut Target) -> Result<(), Failure>,
) -> Result<(), Failure> {
    command.stdin(Stdio::null());
    let job = terminal.map_or(Job::Background, Job::Foreground);
    let child = Child::start(command, job).map_err(Failure::Start)?;
    let sender = Sender::new(plan, child.pid(), child.watch().map_err(Failure::Start)?);
    let outcome = storm(&sender, target).and_then(|()| stop(&child, &sender, target));
    let status = child.end()?.status;
    let exit = match (&outcome, status.code()) {
        (Ok(()) | Err(Failure::Died), Some(code)) => Exit::Status(code),
        (Ok(()) | Err(Failure::Died), None) => {
            Exit::Signal(AnySignal::numbered(status.signal().unwrap_or_default()))
        }
        (Err(Failure::Hung(..) | Failure::NotAnswering(..) | Failure::StuckInHandler(..)), _) => {
            Exit::Hung
        }
        // The storm gave up, so the exit says nothing about the process.
        (Err(_), _) => return outcome,
    };
    // Only the storm sends this signal, so it was fatal even if the exit was seen late.
    let fatal = exit == Exit::Signal(plan.settings.signal());
    let survived = !fatal && !matches!(outcome, Err(Failure::Died));
    (target.exit, target.survived) = (Some(exit), Some(survived));
    if survived {
        return outcome;
    }
    target.stop_ns = None;
    Err(Failure::Died)
}

fn stop(child: &Child, sender: &Sender, target: &mut Target) -> Result<(), Failure> {
    let Sender { plan, waiter, .. } = sender;
    let signal = plan.settings.stop_signal();
    target.peak_memory_bytes = sender.status()?.vmhwm.map(|kilobytes| 1024 * kilobytes);
    let (mut clock, sent) = (Clock::start(), Instant::now());
    child.signal_group(signal)?;
    let what = format!("exit after {signal}");
    let exited = waiter.receive(&waiter.exited, &what, plan.timeout)?;
    if exited < sent {
        return Err(Failure::Died);
    }
    let took = clock.is_unbroken().then(|| exited - sent);
    target.stop_ns = took.map(|took| took.as_nanos() as u64);
    Ok(())
}
