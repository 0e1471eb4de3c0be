//! A strategy with a name, ready to take a seat.

use std::fmt;
use std::sync::Arc;

use super::error::Error;
use super::roster::Roster;
use super::strategy::{Reflex, Searcher, Strategy};

/// A named strategy: a built-in one, or your own.
#[derive(Clone)]
pub struct Entrant {
    name: String,
    pub(super) mind: Mind,
    slow: bool,
}

#[derive(Clone)]
pub(super) enum Mind {
    Reflex(Reflex),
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
            mind: Mind::Factory(Arc::new(move || Box::new(make()))),
            slow: false,
        }
    }

    /// A built-in strategy by name, in any letter case: `random`, `sleepy`, `malicious`, `eager`,
    /// `tactician` or `searcher`, or the Polish name of one of the first three.
    ///
    /// # Errors
    ///
    /// If there is no such strategy.
    pub fn builtin(name: &str) -> Result<Self, Error> {
        Roster::default().find(name).cloned()
    }

    /// The name that results are shown under.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it takes milliseconds for a round, where the others take a microsecond.
    pub(crate) fn is_slow(&self) -> bool {
        self.slow
    }

    pub(super) fn builtins() -> Vec<Self> {
        let reflex = |name: &str, reflex| Self {
            name: name.to_owned(),
            mind: Mind::Reflex(reflex),
            slow: false,
        };
        vec![
            reflex("random", Reflex::Random),
            reflex("sleepy", Reflex::Sleepy),
            reflex("malicious", Reflex::Malicious),
            reflex("eager", Reflex::Eager),
            reflex("tactician", Reflex::Tactician),
            Self {
                slow: true,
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
