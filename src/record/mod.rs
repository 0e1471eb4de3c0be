//! The saved form of every result: versioned JSON, described in `docs/records.md`.

mod bench;
mod cells;
mod load;
mod older;
mod program;
mod validate;

pub(crate) use load::{load, resembles};

use crate::freeze::record::Freeze;
use crate::host::{Host, Run};
use crate::machine::Survey;
use crate::program::record::Program;
use crate::race::Results;
use crate::storm::record::Storm;
use crate::tournament::record::Tournament;
use serde::Serialize;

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

/// The results themselves.
#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[allow(clippy::large_enum_variant, reason = "a run has one")]
pub(crate) enum Body {
    Bench(#[serde(serialize_with = "bench::save")] Results),
    Program(#[serde(serialize_with = "program::save")] Program),
    Machine(#[serde(serialize_with = "bench::save_survey")] Survey),
    Freeze(Freeze),
    Storm(Storm),
    DuoTournament(Tournament),
}

impl Body {
    /// If it is a race.
    pub(crate) fn results(&self) -> Option<&Results> {
        match self {
            Self::Bench(results)
            | Self::Program(Program { results, .. })
            | Self::Machine(Survey { results, .. }) => Some(results),
            Self::Freeze(_) | Self::Storm(_) | Self::DuoTournament(_) => None,
        }
    }

    pub(crate) fn results_mut(&mut self) -> Option<&mut Results> {
        match self {
            Self::Bench(results)
            | Self::Program(Program { results, .. })
            | Self::Machine(Survey { results, .. }) => Some(results),
            Self::Freeze(_) | Self::Storm(_) | Self::DuoTournament(_) => None,
        }
    }

    /// The record's `"kind"`.
    pub(crate) fn kind(&self) -> &'static str {
        match self {
            Self::Bench(_) => "bench",
            Self::Program(_) => "program",
            Self::Machine(_) => "machine",
            Self::Freeze(_) => "freeze",
            Self::Storm(_) => "storm",
            Self::DuoTournament(_) => "duo-tournament",
        }
    }
}

impl Record {
    /// Whether its run ended before it had measured or found anything.
    pub(crate) fn is_blank(&self) -> bool {
        match &self.body {
            _ if self.run.complete => false,
            Body::Freeze(freeze) => freeze.cells.is_empty(),
            Body::Storm(storm) => storm.targets.iter().all(|it| it.interrupted),
            Body::DuoTournament(it) => it.is_empty(),
            race => (race.results()).is_some_and(|it| it.cells.is_empty() && it.faulty.is_empty()),
        }
    }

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

/// For tests: a saved race, by its path from the root of the checkout.
#[cfg(test)]
pub(crate) fn saved_race(path: impl AsRef<std::path::Path>) -> Results {
    let file = std::fs::File::open(std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(path));
    std::mem::take(load(&file.unwrap()).unwrap().body.results_mut().unwrap())
}
