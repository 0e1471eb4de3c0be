//! Backends as people name them.

use super::args::{Selection, names};
use super::status::usage;
use crate::grouping::distinct;
use crate::kinds::{Entry, Harness};

/// The backends that only the peers' script has, which a test checks against it.
const PEERS: [&str; 11] = [
    "hurdles",
    "spin",
    "libstdc++",
    "libgomp",
    "libomp",
    "flume",
    "kanal",
    "concurrent-queue",
    "scc",
    "skiplist-entry",
    "crossbeam-skiplist",
];

/// Which of the backends a command can use.
#[derive(Clone, Copy)]
pub(super) enum Scope {
    All,
    Ship,
}

impl Scope {
    fn has(self, entry: &Entry) -> bool {
        matches!(self, Self::All) || entry.seater.is_some()
    }

    fn names(self, harness: &Harness) -> String {
        let usable = harness.entries.iter().filter(|entry| self.has(entry));
        distinct(usable.map(Entry::name)).join(", ")
    }

    /// For the help of a flag that names backends.
    pub(super) fn choices(self) -> String {
        let names = self.names(&Harness::new());
        format!("{names} and those that were registered")
    }

    /// At least one entry, and at most one of each kind.
    pub(super) fn find<'a>(
        self,
        harness: &'a Harness,
        name: &str,
    ) -> anyhow::Result<Vec<&'a Entry>> {
        let (found, unusable): (Vec<_>, Vec<_>) =
            harness.find(name).into_iter().partition(|it| self.has(it));
        let problem = match (&found[..], &unusable[..]) {
            ([], []) => format!("unknown backend {name:?}"),
            ([], _) => format!("backend {name:?} cannot play the ship"),
            _ => return Ok(found),
        };
        let hint = match &*name.trim().to_lowercase() {
            name if PEERS.contains(&name) => {
                ". scripts/compare_peers.sh races it, if it is installed".to_owned()
            }
            name if harness.workloads().iter().any(|it| it.name == name) => {
                format!(". For the workload, give --workloads {name}")
            }
            _ => String::new(),
        };
        let names = self.names(harness);
        Err(usage(format!("{problem}; expected one of {names}{hint}")))
    }
}

/// The `--backends` flag.
#[derive(clap::Args)]
pub(super) struct BackendsArg {
    #[arg(help = help(Scope::All))]
    #[arg(long, value_name = "LIST", value_parser = names())]
    backends: Option<Selection<String>>,
}

/// Of `--backends`.
pub(super) fn help(scope: Scope) -> String {
    format!("Any of {}, or all", scope.choices())
}

impl BackendsArg {
    pub(super) fn is_given(&self) -> bool {
        self.backends.is_some()
    }

    /// None for all.
    pub(super) fn names(&self) -> Option<&[String]> {
        self.backends.as_ref()?.0.as_deref()
    }

    pub(super) fn select<'a>(
        &self,
        harness: &'a Harness,
        scope: Scope,
    ) -> anyhow::Result<Vec<&'a Entry>> {
        let Some(names) = self.names() else {
            return Ok(harness.entries.iter().filter(|it| scope.has(it)).collect());
        };
        let found = names.iter().map(|name| scope.find(harness, name));
        Ok(found.collect::<anyhow::Result<Vec<_>>>()?.concat())
    }
}
