//! The backends that the commands can name. Each entry holds the loops compiled for its backend.

use super::args::{Selection, selection};
use super::status::usage;
use crate::backend::{self, Backend, Exchange, Mailboxes, Visitor};
use crate::bench::Contender;
use crate::ship::Seater;
use crate::stress::Subject;

/// The backends that only the peers' script has, which a test checks against it.
const PEERS: [&str; 5] = ["hurdles", "spin", "libstdc++", "libgomp", "libomp"];

pub(super) struct Entry {
    pub(super) contender: Contender,
    pub(super) seater: Seater,
    pub(super) subject: Subject,
}

pub(super) struct Registry(Vec<Entry>);

impl Default for Registry {
    fn default() -> Self {
        let mut registry = Self(Vec::new());
        backend::built_in(&mut registry);
        registry
    }
}

impl Visitor for Registry {
    #[track_caller]
    fn barrier<B: Backend>(&mut self, name: &str) {
        self.add(Entry {
            contender: Contender::barrier::<B>(name),
            seater: Seater::over::<Mailboxes<B>>(),
            subject: Subject::barrier::<B>(),
        });
    }

    fn exchange<E: Exchange>(&mut self, name: &str) {
        let contender = Contender::exchange::<E>(name);
        self.add(Entry {
            subject: Subject::workload(&contender),
            seater: Seater::over::<E>(),
            contender,
        });
    }
}

/// For the help of a flag that names backends.
pub(super) fn choices() -> String {
    format!(
        "{} and those that were registered",
        Registry::default().names()
    )
}

impl Entry {
    pub(super) fn name(&self) -> &str {
        &self.contender.name
    }
}

impl Registry {
    #[track_caller]
    fn add(&mut self, entry: Entry) {
        let name = entry.name();
        let is_word = name.starts_with(|first| first != '-')
            && !name.contains(|c: char| c == ',' || c.is_whitespace() || c.is_control());
        assert!(
            is_word,
            "the backend name {name:?} must be one word, with no comma or leading hyphen"
        );
        assert!(
            self.find(name).is_err(),
            "the backend name {name:?} is taken"
        );
        self.0.push(entry);
    }

    pub(super) fn find(&self, name: &str) -> anyhow::Result<&Entry> {
        let wanted = name.trim().to_lowercase();
        self.0
            .iter()
            .find(|entry| entry.name().to_lowercase() == wanted)
            .ok_or_else(|| {
                let names = self.names();
                let hint = match PEERS.contains(&&*wanted) {
                    true => ". scripts/compare_peers.sh races it, if it is installed",
                    false => "",
                };
                usage(format!(
                    "unknown backend {name:?}; expected one of {names}{hint}"
                ))
            })
    }

    pub(super) fn all(&self) -> &[Entry] {
        &self.0
    }

    fn names(&self) -> String {
        let names: Vec<_> = self.0.iter().map(Entry::name).collect();
        names.join(", ")
    }
}

/// The `--backends` flag.
#[derive(clap::Args)]
pub(super) struct BackendsArg {
    #[arg(help = format!("Any of {}", choices()))]
    #[arg(long, value_name = "LIST", default_value = "all", value_parser = selection(|name: &str| Ok(name.to_lowercase())))]
    backends: Selection<String>,
}

impl BackendsArg {
    /// None for all.
    pub(super) fn names(&self) -> Option<&[String]> {
        self.backends.0.as_deref()
    }

    pub(super) fn select<'a>(&self, registry: &'a Registry) -> anyhow::Result<Vec<&'a Entry>> {
        match &self.backends.0 {
            Some(names) => names.iter().map(|name| registry.find(name)).collect(),
            None => Ok(registry.0.iter().collect()),
        }
    }
}
