//! Who the words of a command line enter: strategies by name, bots by command or path, and a person.

use super::human;
use crate::cli::status::usage;
use crate::duo::{Entrant, Origin, Roster, is_plain_name};
use crate::tournament::bot;
use std::env;
use std::path::Path;
use std::time::Duration;

pub(super) struct Reader<'a> {
    pub(super) roster: &'a Roster,
    pub(super) move_time: Duration,
}

impl Reader<'_> {
    /// Names may also be apart by commas.
    pub(super) fn all(&self, words: &[String]) -> anyhow::Result<Vec<Entrant>> {
        let mut entrants = Vec::new();
        let words = words.iter().map(|word| word.trim());
        for word in words.filter(|&word| word != ",") {
            match word.trim_end_matches(',') {
                word if word.contains(['=', '/']) => entrants.push(self.one(word)?),
                names => {
                    for name in names.split(',') {
                        entrants.push(self.one(name)?);
                    }
                }
            }
        }
        Ok(entrants)
    }

    pub(super) fn one(&self, word: &str) -> anyhow::Result<Entrant> {
        let word = word.trim();
        match word.split_once('=').filter(|(name, _)| !name.contains('/')) {
            Some((name, command)) => self.named_bot(word, name.trim(), command.trim()),
            None if word.contains('/') && Path::new(word).is_dir() => Err(usage(format!(
                "{word:?} is a folder, and a bot is a program or NAME=COMMAND"
            ))),
            None if word.contains('/') && word.contains(' ') && !exists(word) => {
                Err(usage(format!(
                    "there is no program {word:?}. A command with arguments is entered as NAME=COMMAND"
                )))
            }
            None if word.contains('/') => {
                let stem = Path::new(word).file_stem().unwrap_or_default();
                let command = shlex::try_quote(word).map_err(usage)?;
                self.bot(word, &stem.to_string_lossy(), &command)
            }
            None => match self.roster.find(word) {
                Ok(entrant) => Ok(entrant.clone()),
                Err(_) if word.eq_ignore_ascii_case(human::NAME) => Ok(human::entrant()),
                Err(error) if word.contains(' ') || Path::new(word).is_file() => {
                    Err(usage(format!(
                        "{error}. A bot is entered as NAME=COMMAND, or by a path with a / in it"
                    )))
                }
                Err(error) => Err(usage(error)),
            },
        }
    }

    fn named_bot(&self, word: &str, label: &str, command: &str) -> anyhow::Result<Entrant> {
        let (name, version) = match label.split_once('@') {
            Some((name, version)) => (name, Some(version)),
            None => (label, None),
        };
        if !is_plain_name(name) || version == Some("") {
            return Err(usage(format!(
                "{word:?} must start with NAME= or NAME@VERSION=, where NAME is a letter or digit, \
                 then any of those and -_."
            )));
        }
        let bot = self.bot(word, name, command)?;
        Ok(version.into_iter().fold(bot, Entrant::with_version))
    }

    fn bot(&self, argument: &str, name: &str, command: &str) -> anyhow::Result<Entrant> {
        let refuse = |problem: &str| Err(usage(format!("bot {argument:?} {problem}")));
        let words = match shlex::split(command) {
            None => return refuse("has a quote that is not closed"),
            Some(words) if words.is_empty() => return refuse("has no command"),
            Some(words) if !exists(&words[0]) => {
                return refuse(&format!("cannot run: there is no program {}", words[0]));
            }
            Some(words) => words,
        };
        let origin = Origin::Bot {
            command: command.to_owned(),
            argument: argument.to_owned(),
        };
        Ok(bot::entrant(name, origin, words, self.move_time))
    }
}

/// A mistyped command is refused at once, and does not forfeit a league.
fn exists(program: &str) -> bool {
    let folders = env::var_os("PATH").unwrap_or_else(|| "/bin:/usr/bin".into());
    match program.contains('/') {
        true => Path::new(program).is_file(),
        false => env::split_paths(&folders).any(|folder| folder.join(program).is_file()),
    }
}

/// Results are shown by name, so two different entrants cannot share one.
pub(super) fn check_names(entrants: &[Entrant]) -> anyhow::Result<()> {
    for (index, entrant) in entrants.iter().enumerate() {
        let is_namesake = |other: &&Entrant| {
            other.name().to_lowercase() == entrant.name().to_lowercase()
                && (other.command(), other.version()) != (entrant.command(), entrant.version())
        };
        if let Some(other) = entrants[..index].iter().find(is_namesake) {
            return Err(usage(format!(
                "{:?} and {:?} are both called {}; give each a name of its own, as NAME=COMMAND",
                other.argument(),
                entrant.argument(),
                entrant.name()
            )));
        }
    }
    Ok(())
}

/// Ends the bots' processes when it is dropped, and whatever they have started.
pub(super) struct Bots(Vec<Entrant>);

impl Bots {
    pub(super) fn among(entrants: &[Entrant]) -> Self {
        let bots = entrants.iter().filter(|it| it.command().is_some());
        Self(bots.cloned().collect())
    }
}

impl Drop for Bots {
    fn drop(&mut self) {
        for agent in self.0.iter().filter_map(Entrant::agent) {
            agent.stop();
            agent.leave_table();
        }
    }
}
