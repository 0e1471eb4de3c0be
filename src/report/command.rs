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

    /// With `words` after its own flags, and so before any program that it races.
    pub(super) fn with_own(mut self, words: &[&str]) -> Self {
        let end = self.0.iter().take_while(|word| *word != "--").count();
        self.0
            .splice(end..end, words.iter().map(|&it| it.to_owned()));
        self
    }

    /// With this value for `flag`, in place of any that it had.
    pub(super) fn setting(self, flag: &str, value: &str) -> Self {
        self.without(flag).with_own(&[flag, value])
    }

    /// With `--until-decided`, once.
    pub(super) fn until_decided(self) -> Self {
        const FLAG: &str = "--until-decided";
        let mut own = self.0.iter().take_while(|word| *word != "--");
        match own.any(|word| word == FLAG) {
            true => self.without("--trials"),
            false => self.without("--trials").with_own(&[FLAG]),
        }
    }

    /// As [`parse`](Self::parse) reads it back, with any control characters as they are.
    pub(crate) fn saved(&self) -> String {
        let words = self.0.iter().enumerate();
        Vec::from_iter(words.map(|(index, word)| quoted(word, index))).join(" ")
    }

    /// Each word as a shell reads it back unchanged, in characters that are safe to show.
    pub(crate) fn quoted_words(&self) -> impl Iterator<Item = String> {
        let shown = |(index, word): (usize, &String)| match word.contains(is_unprintable) {
            true => escaped(word),
            false => quoted(word, index),
        };
        self.0.iter().enumerate().map(shown)
    }
}

/// A terminal's wrapping turns a no-break space into a plain one.
fn is_unprintable(c: char) -> bool {
    c.is_control() || c == '\u{a0}'
}

fn quoted(word: &str, index: usize) -> String {
    let quoter = shlex::Quoter::new().allow_nul(true);
    let quote = |word| quoter.quote(word).expect("only a NUL is ever refused");
    // shlex quotes every `,` and `=`, but they matter only in braces and in a first word.
    let is_separator = |c| c == ',' || c == '=' && index > 0;
    match word.split(is_separator).all(|item| quote(item) == item) {
        true => word.to_owned(),
        false => quote(word).into_owned(),
    }
}

/// In POSIX's dollar-single-quotes.
fn escaped(word: &str) -> String {
    let escape = |c: char| match c {
        '\n' | '\t' | '\r' | '\\' | '\'' => c.escape_default().to_string(),
        _ if is_unprintable(c) => {
            String::from_iter(c.to_string().bytes().map(|it| format!("\\{it:03o}")))
        }
        _ => c.to_string(),
    };
    format!("$'{}'", String::from_iter(word.chars().map(escape)))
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

    #[test]
    fn a_shell_reads_control_characters_back() {
        let word = "it's\n\t\x1b1 \\n\u{a0}é $(id)\n";
        let command = Command::default().with(["printf", "%s", word]);
        let line = command.to_string();
        assert!(!line.contains(is_unprintable), "{line}");
        let bash = std::process::Command::new("bash")
            .args(["-c", &line])
            .output();
        assert_eq!(bash.unwrap().stdout, word.as_bytes());
        assert_eq!(Command::parse(&command.saved()).unwrap().0, command.0);
    }
}
