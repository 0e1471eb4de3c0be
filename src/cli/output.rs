//! Results go to standard output; notes, warnings and progress to standard error.

use super::invocation;
use crate::report::command::Command;
use crate::report::document::{Document, printable};
use crate::report::render::terminal::{Terminal, Width};
use anyhow::Context;
use indicatif::{ProgressBar, ProgressStyle};
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::FileTypeExt;
use std::{env, fs};

/// The `--verbose` flag.
#[derive(Clone, Copy, clap::Args)]
pub(super) struct VerboseArg {
    /// Show every table and column, however narrow the terminal
    #[arg(long, short)]
    verbose: bool,
}

/// The width of the stream's terminal, or else `COLUMNS`.
pub(super) fn width(stream: impl AsFd) -> Width {
    let measured = terminal_size::terminal_size_of(stream).map(|(width, _)| width.0);
    let columns = measured.or_else(|| env::var("COLUMNS").ok()?.parse().ok());
    let columns = columns.filter(|&columns| columns > 0);
    columns.map_or(Width::UNLIMITED, |columns| Width(columns.into()))
}

/// One message, wrapped. If it ends in a command for this program, that can still be pasted.
pub(super) fn fitted(message: &str, width: Width) -> String {
    let wrapped = width.item(&printable(message));
    let program = Command::default().with([invocation::program()]);
    let split = message.rfind(&format!(": {program} "));
    let split = split.and_then(|at| Some((&message[..=at], Command::parse(&message[at + 1..])?)));
    match split.filter(|_| wrapped.contains('\n')) {
        Some((words, command)) => width.item(&printable(words)) + "\n" + &width.command(&command),
        None => wrapped,
    }
}

/// Prints a result. A closed pipe is no error, so that the exit status still tells what was found.
pub(super) fn print(text: &str) -> anyhow::Result<()> {
    match stream(text) {
        Err(error) if is_closed_pipe(&error) || has_stdout_hung_up(&error) => Ok(()),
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

/// Whether this is how a terminal that has hung up answers a write.
pub(super) fn is_lost_terminal(error: &io::Error) -> bool {
    error.raw_os_error() == Some(libc::EIO)
}

/// A terminal that has hung up fails every write with EIO, and no longer admits to being one.
fn has_stdout_hung_up(error: &io::Error) -> bool {
    is_lost_terminal(error)
        && fs::metadata("/proc/self/fd/1").is_ok_and(|out| out.file_type().is_char_device())
}

/// Writes a message to standard error. If that fails, there is nowhere left to say so.
pub(super) fn tell(message: &str) {
    _ = writeln!(io::stderr(), "{}", fitted(message, width(io::stderr())));
}

pub(super) fn note(text: &str) {
    tell(&format!("note: {text}"));
}

/// Another program's line, on standard error. It is not wrapped, so that a traceback keeps its shape.
pub(super) fn quote(line: &str) {
    _ = writeln!(io::stderr(), "  | {}", printable(line));
}

/// Prints documents. The warnings of each come last, or just before an answer.
pub(super) fn show(
    documents: &[Document],
    VerboseArg { verbose }: VerboseArg,
) -> anyhow::Result<()> {
    let terminal = Terminal {
        width: width(io::stdout()),
        verbose,
        program: invocation::program(),
    };
    for (index, document) in documents.iter().enumerate() {
        print(if index > 0 { "\n" } else { "" })?;
        print(&terminal.details(document))?;
        warn(document);
        print(&terminal.conclusion(document))?;
    }
    Ok(())
}

pub(super) fn warn(document: &Document) {
    for warning in &document.warnings {
        tell(&format!("warning: {warning}"));
    }
}

/// A bar that shows only on a terminal. It has no thread: it is drawn when it is advanced.
pub(super) fn progress(steps: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:30} {percent:>3}%  {eta} left  {wide_msg}");
    ProgressBar::new(steps)
        .with_style(style.expect("the template is valid"))
        .with_finish(indicatif::ProgressFinish::AndClear)
}
