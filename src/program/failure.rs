//! Why a program's race has no result, or no more.

use super::library;
use crate::last_lines::LastLines;
use std::io;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error("interrupted")]
    Interrupted,
    #[error("cannot start {0}: {1}")]
    Start(String, io::Error),
    /// The program's own doing.
    #[error("{what}")]
    Run { what: String, last_lines: LastLines },
    #[error(
        "with the profiler preloaded, the program hung or crawled, and was stopped after {0} s"
    )]
    ProfileStopped(u64),
    #[error("nothing to race: {0}")]
    NothingToRace(String),
    #[error("standard input {0}; save it to a file, and give that with <")]
    Input(&'static str),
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
            Self::Run { last_lines, .. } => Some(last_lines),
            _ => None,
        }
    }
}
