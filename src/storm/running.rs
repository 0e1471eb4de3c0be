//! Storming a process that is already running, whose output and exit status cannot be seen.

use super::sender::Sender;
use super::{Failure, Plan, recorded};
use crate::storm::record::Target;
use crate::sys::process;
use crossbeam::channel;
use rustix::process::Pid;

pub(crate) fn storm_pid(pid: Pid, plan: &Plan, stop: bool) -> Target {
    recorded(format!("pid {pid}"), plan, |target| {
        let sender = Sender::new(plan, pid, channel::never());
        // Whoever suspended it does not expect an answer.
        let outcome = if sender.status()?.state.starts_with(['T', 't']) {
            sender.send_bursts(target)
        } else {
            sender.send_bursts_and_await(target)
        };
        // `kill` succeeds on a process that has ended, until its parent reaps it.
        if sender.status().is_err() {
            target.survived = Some(false);
            return Err(Failure::Died);
        }
        if stop
            && matches!(
                outcome,
                Ok(()) | Err(Failure::NotAnswering(..) | Failure::StuckInHandler(..))
            )
        {
            process::send(pid, plan.settings.stop_signal())?;
        }
        outcome
    })
}
