//! What one run printed. It goes to files, since a thread that read a pipe would compete for the cores.

mod digest;
mod expected;
mod lines;
#[cfg(test)]
mod tests;

pub(super) use expected::Expected;

use crate::last_lines::LastLines;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::process::Command;

/// The most that a run may print, or be given through a pipe.
pub(super) const MOST_BYTES: u64 = 1_000_000_000;

const BUFFER_BYTES: usize = 1 << 16;

/// How much of a long line a message quotes.
const QUOTED_BYTES: u64 = 100;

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
        let at = self.first_difference(first)?;
        at.map(|at| self.contrast(at, first, at)).transpose()
    }

    /// As an offset.
    fn first_difference(&self, other: &Self) -> io::Result<Option<u64>> {
        let (mut ours, mut theirs) = (from(&self.stdout, 0)?, from(&other.stdout, 0)?);
        let mut offset = 0;
        loop {
            let (a, b) = (ours.fill_buf()?, theirs.fill_buf()?);
            let shared = a.len().min(b.len());
            if shared == 0 || a[..shared] != b[..shared] {
                let same = a.iter().zip(b).take_while(|(a, b)| a == b).count();
                return Ok((a != b).then_some(offset + same as u64));
            }
            ours.consume(shared);
            theirs.consume(shared);
            offset += shared as u64;
        }
    }

    /// The line at one offset, against the first run's at another.
    fn contrast(&self, at: u64, first: &Self, was_at: u64) -> io::Result<String> {
        let ((number, line), (_, was)) = (self.line_at(at)?, first.line_at(was_at)?);
        Ok(format!(
            "line {number} is {line}, and was {was} in the first run"
        ))
    }

    /// The number of the line that holds `offset`, and the line in quotes.
    fn line_at(&self, offset: u64) -> io::Result<(u64, String)> {
        let mut before = from(&self.stdout, 0)?.take(offset);
        let (mut number, mut start, mut read) = (1, 0, 0);
        while let bytes @ [_, ..] = before.fill_buf()? {
            for (index, _) in bytes.iter().enumerate().filter(|it| *it.1 == b'\n') {
                (number, start) = (number + 1, read + index as u64 + 1);
            }
            let length = bytes.len();
            read += length as u64;
            before.consume(length);
        }
        let quoted_from = start.max(offset.saturating_sub(QUOTED_BYTES / 2));
        let mut line = Vec::new();
        (from(&self.stdout, quoted_from)?.take(QUOTED_BYTES)).read_until(b'\n', &mut line)?;
        let cut = if quoted_from > start { "…" } else { "" };
        Ok(match &line[..] {
            [] => (number, "missing".to_owned()),
            line => (number, format!("{cut}{:?}", LastLines::text(line))),
        })
    }
}

fn from(mut file: &File, start: u64) -> io::Result<BufReader<&File>> {
    file.seek(SeekFrom::Start(start))?;
    Ok(BufReader::with_capacity(BUFFER_BYTES, file))
}

fn tail(file: &File) -> io::Result<Vec<String>> {
    let mut bytes = Vec::new();
    let start = file.metadata()?.len().saturating_sub(BUFFER_BYTES as u64);
    from(file, start)?.read_to_end(&mut bytes)?;
    let lines = Vec::from_iter(bytes.split_inclusive(|&byte| byte == b'\n'));
    let last = &lines[lines.len().saturating_sub(LastLines::LINES)..];
    Ok(last.iter().map(|line| LastLines::text(line)).collect())
}
