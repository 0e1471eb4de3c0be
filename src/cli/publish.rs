//! Saving a command's record and showing it.

use super::destination::Destination;
use super::output::{show, warn};
use crate::record::Record;
use crate::report;
use std::path::PathBuf;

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
