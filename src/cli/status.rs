//! How a command ends: its exit status, and its error in one line.

use super::output::{self, is_closed_pipe, is_lost_terminal};
use crate::race::Results;
use crate::race::judge::gate::{Finding, Verdict};
use crate::signals::StopSignal;
use clap::error::ErrorKind;
use std::process::ExitCode;

/// The end of a command that has said all that it has to say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Status {
    Done,
    Failed,
    Regression,
    Interrupted(StopSignal),
    /// `exec` could not become the program. These two have a shell's statuses.
    NotRunnable,
    NotFound,
}

impl From<Option<StopSignal>> for Status {
    fn from(interruption: Option<StopSignal>) -> Self {
        interruption.map_or(Self::Done, Self::Interrupted)
    }
}

impl Status {
    pub(super) fn of_race(results: &Results, signal: Option<StopSignal>) -> Self {
        match Verdict::of(results).map(|verdict| verdict.finding) {
            _ if results.cut_short && results.failure.is_none() && signal.is_some() => {
                signal.into()
            }
            Some(Finding::Slower) => Self::Regression,
            Some(Finding::Unjudged) => Self::Failed,
            _ if results.failure.is_some() => Self::Failed,
            _ => Self::Done,
        }
    }

    /// A regression decides the status, even if its report could not be written.
    pub(super) fn despite(self, published: anyhow::Result<()>) -> anyhow::Result<Self> {
        match published {
            Err(error) if self == Self::Regression => tell_error(&error),
            published => published?,
        }
        Ok(self)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Usage(String);

/// An error in how the command was called, which exits with 2 where any other exits with 1.
pub(super) fn usage(message: impl ToString) -> anyhow::Error {
    Usage(message.to_string()).into()
}

/// After SIGHUP there may be no terminal to show results on, which is no failure of the run.
pub(super) fn allow_for_hangup(
    shown: anyhow::Result<()>,
    signal: Option<StopSignal>,
) -> anyhow::Result<()> {
    let hung_up = signal == Some(StopSignal::Hangup);
    match shown {
        Err(error) if hung_up && error.downcast_ref().is_some_and(is_lost_terminal) => {
            tell_error(&error);
            Ok(())
        }
        shown => shown,
    }
}

pub(super) fn tell_error(error: &anyhow::Error) {
    output::tell(&format!("error: {error:#}"));
}

/// Shows help as clap lays it out, and folds its errors into one line.
pub(super) fn of_parse_error(error: &clap::Error) -> anyhow::Result<Status> {
    match error.kind() {
        ErrorKind::DisplayHelp | ErrorKind::DisplayVersion => {
            error.print()?;
            Ok(Status::Done)
        }
        ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => {
            error.print()?;
            Err(usage("name one of these commands"))
        }
        _ => {
            let text = error.to_string();
            let lines = text.trim_start_matches("error: ").lines().map(str::trim);
            let cause = lines
                .take_while(|line| !line.starts_with("Usage:") && !line.starts_with("For more"))
                .filter(|line| !line.is_empty());
            let cause = Vec::from_iter(cause).join(" ");
            Err(usage(cause.replace(" tip:", ";")))
        }
    }
}

pub(super) fn conclude(result: anyhow::Result<Status>) -> ExitCode {
    ExitCode::from(match result {
        Ok(Status::Done) => 0,
        Ok(Status::Failed) => 1,
        Ok(Status::Regression) => 3,
        Ok(Status::NotRunnable) => 126,
        Ok(Status::NotFound) => 127,
        Ok(Status::Interrupted(signal)) => signal.exit_status(),
        Err(error) if error.downcast_ref().is_some_and(is_closed_pipe) => 0,
        Err(error) => {
            tell_error(&error);
            if error.is::<Usage>() { 2 } else { 1 }
        }
    })
}
