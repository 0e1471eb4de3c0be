//! A program's command line, as the user gave it.

use std::ffi::OsString;
use std::process::Command;
use std::str::FromStr;

#[derive(Clone, Debug, Default)]
pub(crate) struct Job {
    pub(crate) variables: Vec<(OsString, OsString)>,
    /// The program and its arguments. There is always a program.
    pub(crate) words: Vec<OsString>,
    /// A shell's command to run before each run.
    pub(crate) prepare: Option<OsString>,
}

impl Job {
    pub(super) fn preparation(&self) -> Option<Command> {
        let mut command = Command::new("/bin/sh");
        command.arg("-c").arg(self.prepare.as_ref()?);
        Some(command)
    }

    /// Its words, after its variables as a shell takes them.
    pub(super) fn shown(&self) -> Vec<String> {
        let variable = |(name, value): &(OsString, OsString)| {
            format!("{}={}", name.display(), value.display())
        };
        let words = self.words.iter().map(|it| it.display().to_string());
        self.variables.iter().map(variable).chain(words).collect()
    }
}

/// Split as a shell would, with leading `VARIABLE=value` words.
impl FromStr for Job {
    type Err = String;

    fn from_str(line: &str) -> Result<Self, String> {
        let words = shlex::split(line).ok_or("its quotes do not balance")?;
        // The line can be cut only where no quote or backslash is open.
        let mut operators = line.match_indices(['<', '>', '|', '&', ';']);
        if let Some((_, sign)) = operators.find(|&(at, _)| shlex::split(&line[..at]).is_some()) {
            return Err(format!(
                "it runs without a shell, so {sign} would be an argument; put it in sh -c \"…\""
            ));
        }
        let assignment = |word: &String| {
            let (name, value) = word.split_once('=')?;
            is_name(name).then(|| (name.into(), value.into()))
        };
        let variables = Vec::from_iter(words.iter().map_while(assignment));
        match &words[variables.len()..] {
            [] => Err("it names no program".to_owned()),
            words => Ok(Self {
                variables,
                words: words.iter().map(OsString::from).collect(),
                prepare: None,
            }),
        }
    }
}

/// Whether a shell takes it for a variable's name.
pub(super) fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_split_as_a_shell_would() {
        let job: Job = "A=1 B='x y' ./a=b C=2 'p | q' '|' \\;".parse().unwrap();
        assert_eq!(
            job.variables,
            [("A".into(), "1".into()), ("B".into(), "x y".into())]
        );
        assert_eq!(job.words, ["./a=b", "C=2", "p | q", "|", ";"]);
    }

    #[test]
    fn what_needs_a_shell_is_refused() {
        for line in [
            "a | b", "a>out", "a 2>&1", "a && b", "a ; b", "a <in", "A=1", "", "a 'b",
        ] {
            assert!(line.parse::<Job>().is_err(), "{line}");
        }
    }
}
