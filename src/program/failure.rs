//! Why a program's race has no result, or no more.

use super::library;
use super::output::Output;
use crate::last_lines::LastLines;
use crate::units::time;
use humantime::format_duration;
use std::io;
use std::time::Duration;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error("interrupted")]
    Interrupted,
    #[error("cannot start {0}: {1}")]
    Start(String, io::Error),
    /// The program's own doing.
    #[error("{what}")]
    Run { what: String, last_lines: LastLines },
    #[error("{what}")]
    Preparation { what: String, last_lines: LastLines },
    #[error(
        "{name} skips its work when it is run again: the first run took {}, and no later one over {}. \
        Clear its cache or its output before each run with --prepare, or run this again if it was only warming up",
        time(first.as_nanos() as f64), time(later.as_nanos() as f64)
    )]
    SkipsWork {
        name: String,
        first: Duration,
        later: Duration,
    },
    #[error("the baseline has no rival{}", String::from_iter(.0.iter().map(|it| format!("; {it}"))))]
    NoRival(Vec<String>),
    #[error("{0}; save the input to a file, and give the program that")]
    Input(String),
    #[error("the program's input had not ended after {}; save it to a file, and give the program that", format_duration(*.0))]
    EndlessInput(Duration),
    #[error(transparent)]
    Library(#[from] library::Error),
    #[error("cannot use the temporary folder, which TMPDIR names: {0}")]
    Scratch(io::Error),
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl Failure {
    pub(crate) fn last_lines(&self) -> Option<&LastLines> {
        match self {
            Self::Run { last_lines, .. } | Self::Preparation { last_lines, .. } => Some(last_lines),
            _ => None,
        }
    }
}

impl Failure {
    /// With the end of what the run printed.
    pub(super) fn of_run(what: String, output: &Output) -> Self {
        output
            .last_lines()
            .map_or_else(Self::from, |last_lines| Self::Run { what, last_lines })
    }
}
