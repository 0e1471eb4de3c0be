//! Finds strategies by name.

use super::{Entrant, Error};

/// The original game's names, and what they are called here.
const POLISH: [(&str, &str); 4] = [
    ("losowy", "random"),
    ("senny", "sleepy"),
    ("złośliwy", "malicious"),
    ("zlosliwy", "malicious"),
];

/// The built-in strategies, followed by the user's.
pub(crate) struct Roster {
    entrants: Vec<Entrant>,
}

impl Default for Roster {
    fn default() -> Self {
        Self {
            entrants: Entrant::builtins(),
        }
    }
}

impl Entrant {
    /// A built-in strategy by name, in any letter case: `random`, `sleepy`, `malicious`, `eager`,
    /// `tactician` or `searcher`, or the Polish name of one of the first three.
    ///
    /// # Errors
    ///
    /// If there is no such strategy.
    pub fn builtin(name: &str) -> Result<Self, Error> {
        Roster::default().find(name).cloned()
    }
}

pub(crate) fn is_plain_name(name: &str) -> bool {
    name.starts_with(char::is_alphanumeric)
        && name
            .chars()
            .all(|c| c.is_alphanumeric() || "-_.".contains(c))
}

impl Roster {
    /// Panics if the name is taken or could not be typed as an argument: a mistake in the program.
    #[track_caller]
    pub(crate) fn add(&mut self, entrant: Entrant) {
        let name = entrant.name();
        assert!(
            is_plain_name(name),
            "a strategy's name is a letter or digit, then any of those and -_. but {name:?} is not"
        );
        assert!(
            self.find(name).is_err(),
            "there is already a strategy called {name:?}"
        );
        self.entrants.push(entrant);
    }

    pub(crate) fn all(&self) -> &[Entrant] {
        &self.entrants
    }

    pub(crate) fn find(&self, name: &str) -> Result<&Entrant, Error> {
        // Some keyboards and file systems spell ś as s and a combining accent.
        let typed = name.trim().to_lowercase().replace("s\u{301}", "ś");
        let wanted = POLISH
            .iter()
            .find(|(polish, _)| *polish == typed)
            .map_or(typed.as_str(), |(_, english)| english);
        self.entrants
            .iter()
            .find(|entrant| entrant.name().to_lowercase() == wanted)
            .ok_or_else(|| Error::UnknownStrategy {
                name: name.to_owned(),
                nearest: self.nearest(&typed).map(str::to_owned),
                known: self.names().map(str::to_owned).collect(),
            })
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.entrants.iter().map(Entrant::name)
    }

    fn nearest(&self, typed: &str) -> Option<&str> {
        self.names()
            .chain(POLISH.map(|(polish, _)| polish))
            .map(|name| (strsim::jaro(typed, &name.to_lowercase()), name))
            .filter(|(likeness, _)| *likeness > 0.7)
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, name)| name)
    }
}
