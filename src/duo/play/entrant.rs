//! A strategy with a name, ready to take a seat.

use std::fmt;
use std::sync::Arc;

use super::linked_seats::Factory;
use super::player::Agent;
use crate::duo::strategy::{Builtin, Searcher, Strategy};

/// A named strategy: a built-in one, or your own.
#[derive(Clone)]
pub struct Entrant {
    name: String,
    version: Option<String>,
    pub(crate) kind: Kind,
    pub(crate) origin: Origin,
}

#[derive(Clone)]
pub(crate) enum Kind {
    Builtin(Builtin),
    Agent(Arc<dyn Agent>),
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Origin {
    BuiltIn,
    Linked,
    /// `argument` is how the command line enters it.
    Bot {
        command: String,
        argument: String,
    },
    Human,
}

impl Entrant {
    /// Your own strategy. `make` is called for each seat that it takes in each round.
    pub fn new<S: Strategy + 'static>(
        name: &str,
        make: impl Fn() -> S + Send + Sync + 'static,
    ) -> Self {
        Self::of_agent(name, Origin::Linked, Factory(make))
    }

    pub(crate) fn of_agent(name: &str, origin: Origin, agent: impl Agent + 'static) -> Self {
        Self::of_kind(name, origin, Kind::Agent(Arc::new(agent)))
    }

    fn of_kind(name: &str, origin: Origin, kind: Kind) -> Self {
        Self {
            name: name.to_owned(),
            version: None,
            kind,
            origin,
        }
    }

    /// Records say which version played, and `croupier merge` refuses shards in which it differs.
    #[must_use]
    pub fn with_version(mut self, version: &str) -> Self {
        self.version = Some(version.to_owned());
        self
    }

    /// The name that results are shown under.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn version(&self) -> Option<&str> {
        self.version.as_deref()
    }

    pub(crate) fn command(&self) -> Option<&str> {
        match &self.origin {
            Origin::Bot { command, .. } => Some(command),
            _ => None,
        }
    }

    /// What enters it on a command line.
    pub(crate) fn argument(&self) -> &str {
        match &self.origin {
            Origin::Bot { argument, .. } => argument,
            _ => &self.name,
        }
    }

    #[inline]
    pub(crate) fn as_builtin(&self) -> Option<Builtin> {
        match self.kind {
            Kind::Builtin(builtin) => Some(builtin),
            Kind::Agent(_) => None,
        }
    }

    pub(crate) fn agent(&self) -> Option<&dyn Agent> {
        match &self.kind {
            Kind::Agent(agent) => Some(&**agent),
            Kind::Builtin(_) => None,
        }
    }

    /// Whether it takes milliseconds for a round, where the other built-in ones take a microsecond.
    pub(crate) fn is_slow(&self) -> bool {
        self.origin == Origin::BuiltIn && self.agent().is_some()
    }

    /// Whether it is a user's, and so might fail or never return.
    pub(crate) fn is_own(&self) -> bool {
        self.origin != Origin::BuiltIn
    }

    pub(crate) fn builtins() -> Vec<Self> {
        let builtin = |name, builtin| Self::of_kind(name, Origin::BuiltIn, Kind::Builtin(builtin));
        vec![
            builtin("random", Builtin::Random),
            builtin("sleepy", Builtin::Sleepy),
            builtin("malicious", Builtin::Malicious),
            builtin("eager", Builtin::Eager),
            builtin("tactician", Builtin::Tactician),
            Self::of_agent("searcher", Origin::BuiltIn, Factory(Searcher::default)),
        ]
    }
}

impl fmt::Debug for Entrant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Entrant").field(&self.name).finish()
    }
}
