//! The backends that the commands can name. Each entry holds the loops compiled for its backend.

use super::args::{Selection, selection};
use super::status::usage;
use crate::backend::{
    self, Backend, ChannelBackend, Exchange, ForkJoinBackend, LockBackend, Mailboxes, Visitor,
};
use crate::bench::Contender;
use crate::grouping::grouped_by;
use crate::record::bench::Role;
use crate::ship::Seater;
use crate::stress::Subject;

/// The backends that only the peers' script has, which a test checks against it.
const PEERS: [&str; 7] = [
    "hurdles",
    "spin",
    "libstdc++",
    "libgomp",
    "libomp",
    "flume",
    "kanal",
];

/// One name's backend of one kind.
pub(super) struct Entry {
    pub(super) contender: Contender,
    /// If it can play the ship.
    pub(super) seater: Option<Seater>,
    /// What `stress` tries on it.
    pub(super) subjects: Vec<Subject>,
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
        // Programs registered barriers under these names before the ship had such backends.
        (self.0).retain(|entry| !(entry.is_named(name) && entry.is_ship_over_channels()));
        self.add(Entry {
            contender: Contender::barrier::<B>(name),
            seater: Some(Seater::over::<Mailboxes<B>>()),
            subjects: vec![Subject::barrier::<B>()],
        });
    }

    fn exchange<E: Exchange>(&mut self, name: &str) {
        self.add(Entry {
            seater: Some(Seater::over::<E>()),
            ..Contender::exchange::<E>(name).into()
        });
    }

    #[track_caller]
    fn channel<C: ChannelBackend>(&mut self, name: &str) {
        self.add(Contender::channel::<C>(name).into());
    }

    #[track_caller]
    fn fork_join<F: ForkJoinBackend>(&mut self, name: &str) {
        self.add(Contender::fork_join::<F>(name).into());
    }

    #[track_caller]
    fn lock<L: LockBackend>(&mut self, name: &str) {
        self.add(Contender::lock::<L>(name).into());
    }
}

impl From<Contender> for Entry {
    fn from(contender: Contender) -> Self {
        Self {
            seater: None,
            subjects: contender.workloads().map(Subject::workload).collect(),
            contender,
        }
    }
}

impl Entry {
    pub(super) fn name(&self) -> &str {
        &self.contender.name
    }

    fn is_named(&self, name: &str) -> bool {
        self.name().to_lowercase() == name.trim().to_lowercase()
    }

    fn is_ship_over_channels(&self) -> bool {
        self.contender.role == Role::Ring && !self.contender.is_in_default_run
    }
}

/// Which of the backends a command can use.
#[derive(Clone, Copy)]
pub(super) enum Scope {
    All,
    Ship,
}

impl Scope {
    /// For the help of a flag that names backends.
    pub(super) fn choices(self) -> String {
        let names = Registry::default().names(self);
        format!("{names} and those that were registered")
    }
}

impl Registry {
    #[track_caller]
    fn add(&mut self, entry: Entry) {
        let (name, kind) = (entry.name(), entry.contender.kind());
        let is_word = name.starts_with(|first| first != '-')
            && !name.contains(|c: char| c == ',' || c.is_whitespace() || c.is_control());
        assert!(
            is_word,
            "the backend name {name:?} must be one word, with no comma or leading hyphen"
        );
        let is_taken = |old: &Entry| old.is_named(name) && old.contender.kind() == kind;
        assert!(
            !self.0.iter().any(is_taken),
            "the backend name {name:?} is taken by another {}",
            kind.noun()
        );
        self.0.push(entry);
    }

    pub(super) fn all(&self, scope: Scope) -> impl Iterator<Item = &Entry> {
        let is_usable = move |entry: &&Entry| matches!(scope, Scope::All) || entry.seater.is_some();
        self.0.iter().filter(is_usable)
    }

    /// At least one entry, and at most one of each kind.
    pub(super) fn find(&self, name: &str, scope: Scope) -> anyhow::Result<Vec<&Entry>> {
        let found = Vec::from_iter(self.all(scope).filter(|entry| entry.is_named(name)));
        if !found.is_empty() {
            return Ok(found);
        }
        let problem = match self.0.iter().any(|entry| entry.is_named(name)) {
            true => format!("backend {name:?} cannot play the ship"),
            false => format!("unknown backend {name:?}"),
        };
        let hint = match PEERS.contains(&&*name.trim().to_lowercase()) {
            true => ". scripts/compare_peers.sh races it, if it is installed",
            false => "",
        };
        let names = self.names(scope);
        Err(usage(format!("{problem}; expected one of {names}{hint}")))
    }

    fn names(&self, scope: Scope) -> String {
        let names = grouped_by(self.all(scope), Entry::name);
        Vec::from_iter(names.iter().map(|own| own[0].name())).join(", ")
    }
}

/// The `--backends` flag.
#[derive(clap::Args)]
pub(super) struct BackendsArg {
    #[arg(help = help(Scope::All))]
    #[arg(long, value_name = "LIST", value_parser = selection(|name: &str| Ok(name.to_lowercase())))]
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
        registry: &'a Registry,
        scope: Scope,
    ) -> anyhow::Result<Vec<&'a Entry>> {
        let Some(names) = self.names() else {
            return Ok(registry.all(scope).collect());
        };
        let found = names.iter().map(|name| registry.find(name, scope));
        Ok(found.collect::<anyhow::Result<Vec<_>>>()?.concat())
    }
}
