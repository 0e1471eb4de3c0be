//! The backends and strategies that the commands can name.

use super::Entry;
use crate::duo::Roster;
use crate::grouping::distinct;
use crate::race::{Kind, THREADS, Workload};

/// The whole `croupier` command line, to which a program can add its own backends and strategies.
#[must_use]
pub struct Harness {
    pub(crate) entries: Vec<Entry>,
    pub(crate) roster: Roster,
}

impl Harness {
    /// A harness with the built-in backends and strategies.
    pub fn new() -> Self {
        Self::default()
    }

    pub(super) fn of_built_ins(kinds: &[fn(Self) -> Self]) -> Self {
        let empty = Self {
            entries: Vec::new(),
            roster: Roster::default(),
        };
        let mut harness = kinds.iter().fold(empty, |harness, add| add(harness));
        (harness.entries.iter_mut()).for_each(|entry| entry.is_built_in = true);
        harness
    }

    /// A built-in backend or workload gives way, so that one which a later release adds breaks no program.
    #[track_caller]
    pub(super) fn with(mut self, entry: Entry) -> Self {
        let (name, noun) = (entry.name(), entry.kind.noun);
        assert_is_word("backend", name);
        let is_namesake = |old: &Entry| old.kind == entry.kind && old.is_named(name);
        self.entries
            .retain(|old| !(old.is_built_in && is_namesake(old)));
        assert!(
            !self.entries.iter().any(is_namesake),
            "the backend name {name:?} is taken by another {noun}"
        );
        let is_kept = |it: &Workload| entry.kind.workload(it.name).is_none();
        for old in self.entries.iter_mut().filter(|it| it.kind != entry.kind) {
            old.runners.retain(|it| is_kept(it.0));
            old.checks.retain(|it| is_kept(it.0));
            old.freezers.retain(|it| is_kept(it.0));
        }
        self.entries.push(entry);
        self
    }

    /// The built-in ones, and then those of the user's own workloads.
    pub(super) fn kinds(&self) -> Vec<&'static Kind> {
        distinct(
            super::ALL
                .iter()
                .copied()
                .chain(self.entries.iter().map(|it| it.kind)),
        )
    }

    pub(crate) fn workloads(&self) -> Vec<&'static Workload> {
        let runners = || self.entries.iter().flat_map(|it| &it.runners);
        let all = self
            .kinds()
            .into_iter()
            .flat_map(|it| it.workloads)
            .copied();
        all.filter(|&workload| runners().any(|it| it.0 == workload))
            .collect()
    }

    pub(super) fn able_to_run(&self, workload: &str) -> impl Iterator<Item = &Entry> {
        (self.entries.iter()).filter(move |entry| entry.runner(workload).is_some())
    }

    /// The backends that can run `workload` with so many threads. Public for this package's benchmarks; no part of the API.
    #[doc(hidden)]
    pub fn backends_of(&self, workload: &str, threads: usize) -> Vec<&str> {
        let fits = |entry: &&Entry| (entry.lacks)(workload, &THREADS, threads as f64).is_none();
        let able = self.able_to_run(workload).filter(fits);
        able.map(Entry::name).collect()
    }

    /// The backends of that name, at most one of each kind. An alias serves a kind that has none.
    pub(crate) fn find(&self, name: &str) -> Vec<&Entry> {
        let named = || self.entries.iter().filter(|it| it.is_named(name));
        let has_own = |kind| named().any(|it| it.kind == kind);
        let is_alias = |alias: &str| alias.eq_ignore_ascii_case(name.trim());
        let is_meant =
            |it: &&Entry| it.is_named(name) || it.alias.is_some_and(is_alias) && !has_own(it.kind);
        self.entries.iter().filter(is_meant).collect()
    }
}

#[track_caller]
pub(super) fn assert_is_word(what: &str, name: &str) {
    let is_word = name.starts_with(|first| first != '-')
        && !name.contains(|c: char| c == ',' || c.is_whitespace() || c.is_control());
    assert!(
        is_word,
        "the {what} name {name:?} must be one word, with no comma or leading hyphen"
    );
}
