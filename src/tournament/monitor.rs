//! What a run tells whoever started it: its progress, and why it failed.

use crate::duo;
use crate::sys::limits::CannotStartThread;
use std::io;

/// Watches a run, from the thread that started it.
pub(crate) trait Monitor {
    /// A table is about to play.
    fn begin(&self, names: &[&str]);
    fn advance(&self, rounds: u64);
    /// A strategy is taking long over one call, and is still waited for.
    fn warn(&self, stall: &Misplay);
    fn should_stop(&self) -> bool;
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error("{}", .0.error)]
    Misplay(Box<Misplay>),
    #[error("{0}; or try fewer --threads")]
    Spawn(CannotStartThread),
    #[error("cannot write the transcripts: {0}")]
    Transcripts(io::Error),
}

/// A strategy's fault, with what it takes to replay it.
#[derive(Debug)]
pub(crate) struct Misplay {
    pub(crate) error: duo::Error,
    /// The entrants of the table, as the command line enters them.
    pub(crate) table: Vec<String>,
    /// The number of its round or game at that table.
    pub(crate) contest: u64,
}
