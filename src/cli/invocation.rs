//! The words that this process was started with, and commands to suggest in their place.

use crate::report::command::Command;
use std::env;
use std::ffi::OsString;
use std::path::Path;

/// The process's arguments, with a flag's list rejoined where the shell split it after a comma.
pub(super) fn arguments() -> Vec<OsString> {
    rejoin_lists(env::args_os())
}

fn rejoin_lists(words: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let is_flag = |word: &OsString| word.as_encoded_bytes().starts_with(b"--");
    let mut joined: Vec<OsString> = Vec::new();
    let mut literal = false;
    for word in words {
        literal |= word == "--";
        match &mut joined[..] {
            [.., before, list]
                if !literal
                    && !is_flag(&word)
                    && (is_flag(before) || is_flag(list))
                    && list.as_encoded_bytes().ends_with(b",") =>
            {
                list.push(word);
            }
            _ => joined.push(word),
        }
    }
    joined
}

/// Words as one line that a shell reads back unchanged.
pub(super) fn quoted<S: AsRef<str>>(words: &[S]) -> String {
    let words = words.iter().map(AsRef::as_ref);
    Command::default().with(words).to_string()
}

/// This program as it was called, for commands that a message suggests.
pub(super) fn program() -> String {
    let program = env::args_os().next().unwrap_or_default();
    program.to_string_lossy().into_owned()
}

/// The command line for a record, without the program's folder, which is private to the machine.
pub(super) fn command_line() -> String {
    let mut words = Vec::from_iter(arguments().iter().map(|word| word.display().to_string()));
    if let Some(program) = words.first_mut() {
        let name = Path::new(program).file_name().unwrap_or_default();
        *program = name.display().to_string();
    }
    Command(words).saved()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_may_have_spaces_even_unquoted() {
        let words = "x --threads 2, 4, 7 --load=0, 2 --pin -- a, b"
            .split(' ')
            .map(OsString::from);
        assert_eq!(
            rejoin_lists(words),
            [
                "x",
                "--threads",
                "2,4,7",
                "--load=0,2",
                "--pin",
                "--",
                "a,",
                "b"
            ]
        );
    }
}
