//! The saved form of every result: versioned JSON, described in `docs/records.md`.

pub(crate) mod bench;
mod host;
mod last_lines;
mod load;
pub(crate) mod program;
pub(crate) mod storm;
pub(crate) mod tournament;

pub(crate) use host::Host;
pub(crate) use last_lines::LastLines;
pub(crate) use load::{load, resembles};

use serde::{Deserialize, Serialize};

/// The format that this version writes, and the newest that it reads.
const FORMAT: u64 = 1;

/// One run of one command.
#[derive(Debug, Serialize)]
pub(crate) struct Record {
    format: u64,
    #[serde(flatten)]
    pub(crate) run: Run,
    #[serde(flatten)]
    pub(crate) body: Body,
}

/// What every record says about the run that made it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Run {
    /// False if the run was cut short.
    pub(crate) complete: bool,
    #[serde(default)]
    pub(crate) version: String,
    /// The command line, quoted for a shell.
    #[serde(default)]
    pub(crate) command: String,
    #[serde(default)]
    pub(crate) host: Option<Host>,
}

/// The results themselves.
#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub(crate) enum Body {
    Bench(bench::Bench),
    Program(program::Program),
    Storm(storm::Storm),
    DuoTournament(tournament::Tournament),
}

impl Body {
    /// The record's `"kind"`.
    pub(crate) fn kind(&self) -> &'static str {
        match self {
            Self::Bench(_) => "bench",
            Self::Program(_) => "program",
            Self::Storm(_) => "storm",
            Self::DuoTournament(_) => "duo-tournament",
        }
    }
}

impl Record {
    /// A record of this process's run on this machine.
    pub(crate) fn new(body: Body, complete: bool, command: String) -> Self {
        let version = env!("CARGO_PKG_VERSION").to_owned();
        let run = Run {
            complete,
            version,
            command,
            host: Some(Host::current()),
        };
        Self {
            format: FORMAT,
            run,
            body,
        }
    }
}
