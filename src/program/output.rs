//! What one run printed. It goes to files, since a thread that read a pipe would compete for the cores.

use crate::last_lines::LastLines;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::process::Command;

/// The most that a run may print, or be given through a pipe.
pub(super) const MOST_BYTES: u64 = 1_000_000_000;

/// Where the last lines are looked for.
const TAIL_BYTES: u64 = 1 << 16;

pub(super) struct Output {
    stdout: File,
    stderr: File,
}

impl Output {
    pub(super) fn capture(command: &mut Command) -> io::Result<Self> {
        let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
        command
            .stdout(stdout.try_clone()?)
            .stderr(stderr.try_clone()?);
        Ok(Self { stdout, stderr })
    }

    pub(super) fn is_too_long(&self) -> io::Result<bool> {
        Ok(self.stdout.metadata()?.len() + self.stderr.metadata()?.len() > MOST_BYTES)
    }

    pub(super) fn last_lines(&self) -> io::Result<LastLines> {
        Ok(LastLines {
            stdout: tail(&self.stdout)?,
            stderr: tail(&self.stderr)?,
        })
    }

    /// Where its standard output first differs from `first`'s, in words.
    pub(super) fn difference(&self, first: &Self) -> io::Result<Option<String>> {
        let (mut ours, mut theirs) = (from(&self.stdout, 0)?, from(&first.stdout, 0)?);
        let (mut number, mut line, mut expected) = (0, Vec::new(), Vec::new());
        while line == expected {
            number += 1;
            line.clear();
            expected.clear();
            if ours.read_until(b'\n', &mut line)? + theirs.read_until(b'\n', &mut expected)? == 0 {
                return Ok(None);
            }
        }
        let [line, expected] = [line, expected].map(|line| match &line[..] {
            [] => "missing".to_owned(),
            line => format!("{:?}", LastLines::text(line)),
        });
        Ok(Some(format!(
            "line {number} is {line}, and was {expected} in the first run"
        )))
    }
}

fn from(mut file: &File, start: u64) -> io::Result<BufReader<&File>> {
    file.seek(SeekFrom::Start(start))?;
    Ok(BufReader::new(file))
}

fn tail(file: &File) -> io::Result<Vec<String>> {
    let mut bytes = Vec::new();
    from(file, file.metadata()?.len().saturating_sub(TAIL_BYTES))?.read_to_end(&mut bytes)?;
    let lines = Vec::from_iter(bytes.split_inclusive(|&byte| byte == b'\n'));
    let last = &lines[lines.len().saturating_sub(LastLines::LINES)..];
    Ok(last.iter().map(|line| LastLines::text(line)).collect())
}
