//! Results go to standard output; notes, warnings and progress to standard error.

use super::destination::Destination;
use super::status::is_closed_pipe;
use crate::record::Record;
use crate::report::document::{Document, printable};
use crate::report::{self, terminal};
use anyhow::Context;
use indicatif::{ProgressBar, ProgressStyle};
use std::io::{self, Write};
use std::path::PathBuf;

/// Prints a result. A closed pipe is no error, so that the exit status still tells what was found.
pub(super) fn print(text: &str) -> anyhow::Result<()> {
    match stream(text) {
        Err(error) if is_closed_pipe(&error) => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// Prints part of a longer output. A closed pipe is an error, which ends the command quietly.
pub(super) fn stream(text: &str) -> io::Result<()> {
    let mut out = anstream::stdout().lock();
    out.write_all(text.as_bytes())?;
    out.flush()
}

/// Writes a line to standard error. If that fails, there is nowhere left to say so.
pub(super) fn tell(line: &str) {
    _ = writeln!(io::stderr(), "{line}");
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

/// The `--json` flag.
#[derive(clap::Args)]
pub(super) struct JsonArg {
    /// Save the record to FILE, or with `-` print it in place of the tables
    #[arg(long, value_name = "FILE")]
    pub(super) json: Option<PathBuf>,
}

/// Where a command's record will go.
pub(super) struct Publisher(Option<Destination>);

impl JsonArg {
    /// Checks the destination. Call it before the work starts.
    pub(super) fn check(&self) -> anyhow::Result<Publisher> {
        let destination = self
            .json
            .as_deref()
            .map(|path| Destination::check("--json", path));
        destination.transpose().map(Publisher)
    }
}

impl Publisher {
    /// Saves the record and shows it. If either fails the other is still done, so nothing is lost.
    pub(super) fn publish(&self, record: &Record) -> anyhow::Result<()> {
        let document = report::document(record);
        let Some(destination) = &self.0 else {
            return show(&document);
        };
        let saved = destination.write(&(serde_json::to_string(record)? + "\n"));
        match destination {
            Destination::Stdout => warn(&document),
            _ => show(&document)?,
        }
        saved
    }
}
