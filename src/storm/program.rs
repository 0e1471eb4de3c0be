//! Starting and storming a program that we know nothing about.

use super::output::Output;
use super::sender::Sender;
use super::waiter::Progress;
use super::{Failure, Plan, child, recorded};
use crate::storm::record::{Exit, Storm, Target};
use crate::sys::any_signal::AnySignal;
use crate::sys::terminal::Terminal;
use regex::bytes::Regex;
use std::process::Command;
use std::time::Duration;

/// Time to act on the last signal before the stop overtakes it, and to die of it if it will.
const LULL: Duration = Duration::from_millis(50);

/// A command, and what to look for in its output.
pub(crate) struct Program {
    pub(crate) name: String,
    pub(crate) command: Command,
    /// The storm starts `settle` after the first line that matches.
    pub(crate) ready: Option<Regex>,
    pub(crate) ready_timeout: Duration,
    pub(crate) settle: Duration,
    pub(crate) count: Option<Regex>,
}

pub(crate) fn storm_program(program: Program, plan: &Plan) -> Target {
    let mut command = program.command;
    let (mut last_lines, mut prepared) = (None, false);
    let mut target = recorded(program.name, plan, |target| {
        let terminal = Terminal::open().map_err(Failure::Terminal)?;
        let output =
            Output::capture(&mut command, program.ready, program.count).map_err(Failure::Start)?;
        let outcome = child::run(command, Some(&terminal), plan, target, |sender, target| {
            await_ready(sender, &output, program.ready_timeout)?;
            sender.waiter.rest(program.settle)?;
            let status = sender.status()?;
            let masks = status.sigcgt | status.sigblk | status.sigign;
            prepared = plan.settings.signal().is_in(masks);
            sender.send_bursts_and_await(target)?;
            await_matches(sender, &output)?;
            sender.waiter.rest(LULL)
        });
        output.await_end();
        target.matches = output.matches();
        last_lines = Some(output.last_lines());
        outcome
    });
    let advice = advice(plan.settings, &target, prepared);
    if let Some(failure) = &mut target.failure {
        failure.push_str(&advice);
        target.last_lines = last_lines;
    }
    target
}

fn await_ready(sender: &Sender, output: &Output, timeout: Duration) -> Result<(), Failure> {
    let look = || Ok(Progress::done_if(output.is_ready()));
    let ready = sender.waiter.poll(timeout, look)?;
    ready.then_some(()).ok_or(Failure::NotReady(timeout))
}

/// An interpreter takes signals at once and answers later, so this waits while the count rises.
/// Running out of time is no failure yet, since the program may print the rest as it stops.
fn await_matches(sender: &Sender, output: &Output) -> Result<(), Failure> {
    let mut before = None;
    let look = || match output.matches() {
        now if now >= sender.plan.settings.expect_count => Ok(Progress::Done),
        now if now > std::mem::replace(&mut before, now) => Ok(Progress::Made),
        _ => Ok(Progress::None),
    };
    sender.waiter.poll(sender.plan.timeout, look).map(drop)
}

/// What to try when the fault may lie in how the storm was asked for.
fn advice(settings: &Storm, target: &Target, prepared: bool) -> String {
    let killed = target.exit == Some(Exit::Signal(settings.signal()));
    // More bursts may go out before a death is seen, but the first kills one that was not prepared.
    let at_once = killed && (!prepared || target.sent <= settings.burst_size);
    let left = target.survived == Some(false) && target.exit == Some(Exit::Status(0));
    let mut advice = String::new();
    if at_once {
        advice += "; if it had not yet set up its signals, wait for it with --ready or --settle, \
                   and if it expects another, name that with --signal";
    }
    if killed && settings.signal() == AnySignal::GLIBC_RTMIN {
        advice += "; SIGRTMIN is 34 in glibc, but a program built with musl needs --signal 35";
    }
    if left && target.sent == 0 {
        advice += "; it must stay in the foreground, and not end with its input";
    }
    advice
}
