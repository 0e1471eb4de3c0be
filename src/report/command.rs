//! A command for the user to run.

use crate::host::Run;
use std::fmt;

/// Its words, the program first.
#[derive(Clone, Debug, Default)]
pub(crate) struct Command(pub(crate) Vec<String>);

impl Command {
    /// None if the line's quotes do not balance.
    pub(crate) fn parse(line: &str) -> Option<Self> {
        shlex::split(line).map(Self)
    }

    /// The command that made a race's record. It has at least a program.
    pub(crate) fn of_run(run: &Run) -> Self {
        let own = Self::parse(&run.command).filter(|own| !own.0.is_empty());
        own.unwrap_or_else(|| Self::default().with(["croupier", "bench"]))
    }

    pub(crate) fn with(mut self, words: impl IntoIterator<Item = impl ToString>) -> Self {
        let words = words.into_iter().map(|word| word.to_string());
        self.0.extend(words);
        self
    }

    /// Another subcommand of the same program.
    pub(super) fn sibling(&self, subcommand: &str) -> Self {
        Self::default().with([&self.0[0], subcommand])
    }

    /// With `--flag VALUE`, if there is a value.
    pub(super) fn with_flag(self, flag: &str, value: Option<&str>) -> Self {
        self.with(value.into_iter().flat_map(|value| [flag, value]))
    }

    /// The value of `--flag VALUE` or `--flag=VALUE`.
    pub(crate) fn value_of(&self, flag: &str) -> Option<&str> {
        let mut words = self.0.iter().take_while(|word| *word != "--");
        loop {
            match words.next()?.strip_prefix(flag) {
                Some("") => return words.next().map(String::as_str),
                Some(rest) if rest.starts_with('=') => return Some(&rest[1..]),
                _ => {}
            }
        }
    }

    /// Without `--flag VALUE` or `--flag=VALUE`.
    pub(crate) fn without(mut self, flag: &str) -> Self {
        let mut own = self.0.iter().take_while(|word| *word != "--");
        if let Some(at) = own.position(|word| word.split('=').next() == Some(flag)) {
            let end = at + if self.0[at] == flag { 2 } else { 1 };
            self.0.drain(at..end.min(self.0.len()));
        }
        self
    }

    /// Each word as a shell reads it back unchanged.
    pub(crate) fn quoted_words(&self) -> impl Iterator<Item = String> {
        let quoter = shlex::Quoter::new().allow_nul(true);
        self.0.iter().enumerate().map(move |(index, word)| {
            let quote = |word| quoter.quote(word).expect("only a NUL is ever refused");
            // shlex quotes every `,` and `=`, but they matter only in braces and in a first word.
            let is_separator = |c| c == ',' || c == '=' && index > 0;
            let is_plain_list = word.split(is_separator).all(|item| quote(item) == item);
            if is_plain_list {
                word.clone()
            } else {
                quote(word).into_owned()
            }
        })
    }
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Vec::from_iter(self.quoted_words()).join(" "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_stay_text_and_lists_stay_plain() {
        let command =
            Command::default().with(["x", "--a=2", "--ab", "1,2", "{a,b}", "$(id); b", ""]);
        assert_eq!(
            command.to_string(),
            "x --a=2 --ab 1,2 '{a,b}' '$(id); b' ''"
        );
        assert_eq!(Command::parse(&command.to_string()).unwrap().0, command.0);
        let values = ["--a", "--ab", "--b"].map(|flag| command.value_of(flag));
        assert_eq!(values, [Some("2"), Some("1,2"), None]);
    }
}
