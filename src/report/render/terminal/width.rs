//! Fitting text to a terminal.

use crate::report::command::Command;
use textwrap::core::display_width;
use textwrap::{Options, WordSplitter};

/// Stands for a space at which no line may break.
const TIE: char = '\u{a0}';

/// In columns.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Width(pub(crate) usize);

impl Width {
    /// For a pipe or a file, whose reader may want each message on one line.
    pub(crate) const UNLIMITED: Self = Self(usize::MAX);

    /// `head`, and then `text` in a column beside it.
    pub(crate) fn hanging(self, head: &str, text: &str) -> String {
        self.fill(head, &" ".repeat(display_width(head)), text)
    }

    /// One of a list, whose further lines are indented.
    pub(crate) fn item(self, text: &str) -> String {
        self.fill("", "  ", text)
    }

    /// Indented, and continued with backslashes, so that it can still be pasted.
    pub(crate) fn command(self, command: &Command) -> String {
        let (mut line, mut is_value) = (String::new(), false);
        for word in command.quoted_words() {
            let is_flag = word.starts_with("--");
            line.push(if is_value && !is_flag { TIE } else { ' ' });
            line += &word.replace(' ', &TIE.to_string());
            is_value = is_flag;
        }
        let narrower = Self(self.0.saturating_sub(2));
        let lines = narrower.fill("  ", "    ", line.trim_start());
        lines.replace('\n', " \\\n")
    }

    /// A word that is too long, such as a path, stays whole so that it can be copied.
    fn fill(self, first: &str, further: &str, text: &str) -> String {
        let options = Options::new(self.0)
            .initial_indent(first)
            .subsequent_indent(further)
            .word_splitter(WordSplitter::NoHyphenation)
            .break_words(false);
        textwrap::fill(&tied(text), options).replace(TIE, " ")
    }
}

/// Keeps a time with its unit, and whatever is between backticks together.
fn tied(text: &str) -> String {
    let mut in_code = false;
    let tie = |c| {
        in_code ^= c == '`';
        if in_code && c == ' ' { TIE } else { c }
    };
    // A lone backtick, in somebody's name or message, opens nothing.
    let text = match text.matches('`').count() % 2 {
        0 => text.chars().map(tie).collect(),
        _ => text.to_owned(),
    };
    let units = ["ns", "µs", "ms"].into_iter();
    units.fold(text, |text, unit| {
        text.replace(&format!(" {unit}"), &format!("{TIE}{unit}"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_and_code_are_not_split() {
        let text = "it takes 9.94 µs, so `kill -INT 7` it";
        assert_eq!(
            Width(15).item(text),
            "it takes\n  9.94 µs, so\n  `kill -INT 7`\n  it"
        );
        assert_eq!(Width::UNLIMITED.item(text), text);
    }

    #[test]
    fn a_wrapped_command_is_the_same_command() {
        let command =
            Command::parse("croupier bench --pin --backends 'a  b c' --load 2 x").unwrap();
        let text = Width(26).command(&command);
        assert!(text.lines().count() == 3 && text.lines().all(|line| line.len() <= 26));
        let joined = text.replace("\\\n", "");
        assert_eq!(Command::parse(&joined).unwrap().0, command.0);
    }
}
