//! The backends that the commands can name. Each entry holds the loops compiled for its backend.

use super::args::List;
use super::status::usage;
use crate::bench::Contender;
use crate::ship::Seater;
use crate::stress::Subject;
use crate::sync::mailbox::Mailboxes;
use crate::sync::ring::Ring;
use crate::sync::{Backend, FutexBarrier, Handle};
use crate::sys::pthread::PthreadBarrier;

pub(super) struct Entry {
    pub(super) contender: Contender,
    pub(super) seater: Seater,
    pub(super) subject: Subject,
}

pub(super) struct Registry(Vec<Entry>);

impl Default for Registry {
    fn default() -> Self {
        Self(vec![
            Entry::barrier::<Handle<std::sync::Barrier>>("std"),
            Entry::barrier::<Handle<PthreadBarrier>>("pthread"),
            Entry::barrier::<Handle<FutexBarrier>>("futex"),
            Entry::barrier::<Handle<crate::Barrier>>("adaptive"),
            Entry::ring("ring"),
        ])
    }
}

impl Entry {
    pub(super) fn barrier<B: Backend>(name: &str) -> Self {
        Self {
            contender: Contender::barrier::<B>(name),
            seater: Seater::over::<Mailboxes<B>>(),
            subject: Subject::barrier::<B>(),
        }
    }

    fn ring(name: &str) -> Self {
        let contender = Contender::ring::<Ring>(name);
        Self {
            subject: Subject::Ship(contender.clone()),
            seater: Seater::over::<Ring>(),
            contender,
        }
    }

    pub(super) fn name(&self) -> &str {
        &self.contender.name
    }
}

impl Registry {
    #[track_caller]
    pub(super) fn add(&mut self, entry: Entry) {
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
                let names: Vec<_> = self.0.iter().map(Entry::name).collect();
                usage(format!(
                    "unknown backend {name:?}; expected one of {}",
                    names.join(", ")
                ))
            })
    }
}

/// The `--backends` flag.
#[derive(clap::Args)]
pub(super) struct BackendsArg {
    /// Any of std, pthread, futex, adaptive, ring and those that were registered [default: all]
    #[arg(long, value_name = "LIST", value_parser = super::args::list(|name: &str| Ok(name.to_lowercase())))]
    backends: Option<List<String>>,
}

impl BackendsArg {
    pub(super) fn select<'a>(&self, registry: &'a Registry) -> anyhow::Result<Vec<&'a Entry>> {
        match &self.backends {
            Some(List(names)) => names.iter().map(|name| registry.find(name)).collect(),
            None => Ok(registry.0.iter().collect()),
        }
    }
}
