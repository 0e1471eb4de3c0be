//! A strategy with a name, ready to take a seat.

use std::fmt;
use std::sync::Arc;

use crate::duo::strategy::{Searcher, Stateless, Strategy};

/// A named strategy: a built-in one, or your own.
#[derive(Clone)]
pub struct Entrant {
    name: String,
    pub(crate) kind: Kind,
    slow: bool,
    own: bool,
}

#[derive(Clone)]
pub(crate) enum Kind {
    Stateless(Stateless),
    /// Makes the strategy afresh for each round.
    Factory(Arc<dyn Fn() -> Box<dyn Strategy> + Send + Sync>),
}

impl Entrant {
    /// Your own strategy. `make` is called for each seat that it takes in each round.
    pub fn new<S: Strategy + 'static>(
        name: &str,
        make: impl Fn() -> S + Send + Sync + 'static,
    ) -> Self {
        Self {
            name: name.to_owned(),
            kind: Kind::Factory(Arc::new(move || Box::new(make()))),
            slow: false,
            own: true,
        }
    }

    /// The name that results are shown under.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it takes milliseconds for a round, where the others take a microsecond.
    pub(crate) fn is_slow(&self) -> bool {
        self.slow
    }

    /// Whether it is a user's, and so might never return.
    pub(crate) fn is_own(&self) -> bool {
        self.own
    }

    pub(crate) fn builtins() -> Vec<Self> {
        let stateless = |name: &str, stateless| Self {
            name: name.to_owned(),
            kind: Kind::Stateless(stateless),
            slow: false,
            own: false,
        };
        vec![
            stateless("random", Stateless::Random),
            stateless("sleepy", Stateless::Sleepy),
            stateless("malicious", Stateless::Malicious),
            stateless("eager", Stateless::Eager),
            stateless("tactician", Stateless::Tactician),
            Self {
                slow: true,
                own: false,
                ..Self::new("searcher", Searcher::default)
            },
        ]
    }
}

impl fmt::Debug for Entrant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Entrant").field(&self.name).finish()
    }
}
