//! Results go to standard output; notes, warnings and progress to standard error.

use crate::report::document::{Document, printable};
use crate::report::render::terminal;
use anyhow::Context;
use indicatif::{ProgressBar, ProgressStyle};
use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::FileTypeExt;

/// Prints a result. A closed pipe is no error, so that the exit status still tells what was found.
pub(super) fn print(text: &str) -> anyhow::Result<()> {
    match stream(text) {
        Err(error) if is_closed_pipe(&error) || is_lost_terminal(&error) => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// Prints part of a longer output. A closed pipe is an error, which ends the command quietly.
pub(super) fn stream(text: &str) -> io::Result<()> {
    let mut out = anstream::stdout().lock();
    out.write_all(text.as_bytes())?;
    out.flush()
}

pub(super) fn is_closed_pipe(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::BrokenPipe
}

/// A terminal that has hung up fails every write with EIO, and no longer admits to being one.
fn is_lost_terminal(error: &io::Error) -> bool {
    error.raw_os_error() == Some(libc::EIO)
        && fs::metadata("/proc/self/fd/1").is_ok_and(|out| out.file_type().is_char_device())
}

/// Writes a line to standard error. If that fails, there is nowhere left to say so.
pub(super) fn tell(line: &str) {
    _ = writeln!(io::stderr(), "{line}");
}

pub(super) fn note(text: &str) {
    tell(&format!("note: {}", printable(text)));
}

/// Prints a document, and then its warnings.
pub(super) fn show(document: &Document) -> anyhow::Result<()> {
    print(&terminal::render(document))?;
    warn(document);
    Ok(())
}

pub(super) fn warn(document: &Document) {
    for warning in &document.warnings {
        tell(&format!("warning: {}", printable(warning)));
    }
}

/// A bar that shows only on a terminal. It has no thread: it is drawn when it is advanced.
pub(super) fn progress(steps: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:30} {percent:>3}%  {eta} left  {wide_msg}");
    ProgressBar::new(steps)
        .with_style(style.expect("the template is valid"))
        .with_finish(indicatif::ProgressFinish::AndClear)
}
