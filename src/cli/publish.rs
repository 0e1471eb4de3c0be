//! Saving a command's record and showing it.

use super::destination::Destination;
use super::output::{VerboseArg, show, warn};
use super::rescue;
use crate::record::Record;
use crate::report;
use anyhow::bail;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// The `--json` and `--verbose` flags.
#[derive(clap::Args)]
pub(super) struct PublishArgs {
    /// Save the record to FILE, or with `-` print it in place of the tables
    #[arg(long, value_name = "FILE")]
    pub(super) json: Option<PathBuf>,
    #[command(flatten)]
    verbose: VerboseArg,
}

/// Where a command's record will go.
pub(super) struct Publisher(Option<Destination>, VerboseArg);

impl PublishArgs {
    /// Checks the destination. Call it before the work starts.
    pub(super) fn check(&self) -> anyhow::Result<Publisher> {
        let destination = self
            .json
            .as_deref()
            .map(|path| Destination::check("--json", path));
        Ok(Publisher(destination.transpose()?, self.verbose))
    }
}

impl Publisher {
    /// The existing file that the record will replace.
    pub(super) fn replaces(&self) -> Option<&Path> {
        self.0.as_ref()?.replaces()
    }

    pub(super) fn saves_to(&self, other: &Destination) -> bool {
        self.0.as_ref().is_some_and(|own| own.is_same_as(other))
    }

    pub(super) fn prints_the_record(&self) -> bool {
        self.0.as_ref().is_some_and(Destination::is_stdout)
    }

    /// For when standard output holds something else.
    pub(super) fn save(&self, record: &Record) -> anyhow::Result<()> {
        let text = serde_json::to_string(record)? + "\n";
        self.0.iter().try_for_each(|it| save(it, &text))
    }

    /// Saves the record and shows it. If either fails the other is still done, so nothing is lost.
    pub(super) fn publish(&self, record: &Record) -> anyhow::Result<()> {
        let document = report::document(record);
        let Some(destination) = &self.0 else {
            return show(&document, self.1);
        };
        let text = serde_json::to_string(record)? + "\n";
        // Whichever cannot be held up goes first.
        let (saved, shown);
        if destination.is_stdout() {
            saved = save(destination, &text);
            warn(&document);
            shown = Ok(());
        } else if destination.may_wait() {
            shown = show(&document, self.1);
            saved = save(destination, &text);
        } else {
            saved = save(destination, &text);
            shown = show(&document, self.1);
        }
        saved.and(shown)
    }
}

/// If it fails, the error says where the record is instead.
fn save(destination: &Destination, record: &str) -> anyhow::Result<()> {
    let mut copy = None;
    let written = destination.write(record, || {
        // The wait may end in a signal, so the record is made safe first.
        copy = rescue::keep(record);
        copy.clone()
    });
    let Err(error) = written else {
        // The record has arrived, so a copy that cannot be removed does no harm.
        _ = copy.map(fs::remove_file);
        return Ok(());
    };
    match copy.or_else(|| rescue::keep(record)) {
        Some(path) => bail!("{error}; the record is in {}", path.display()),
        None => {
            _ = io::stderr().write_all(record.as_bytes());
            bail!("{error}; no folder would take the record, so it is above, on standard error")
        }
    }
}
