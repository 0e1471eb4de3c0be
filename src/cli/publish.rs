//! Showing a command's results, and writing its record and exports.

use super::destination::Destination;
use super::output::{self, VerboseArg};
use super::overwrite::{Form, Inputs};
use super::rescue;
use super::status::usage;
use crate::record::Record;
use crate::report;
use crate::report::document::Document;
use crate::report::render::{csv, html, markdown};
use anyhow::bail;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// The flags of a command that makes a record.
#[derive(clap::Args)]
pub(super) struct PublishArgs {
    /// Save the record to FILE, or with `-` print it in place of the tables
    #[arg(long, value_name = "FILE")]
    pub(super) json: Option<PathBuf>,

    #[command(flatten)]
    exports: ExportArgs,
}

#[derive(clap::Args)]
pub(super) struct ExportArgs {
    /// Write one page with the advice and charts, which needs no network (- prints it)
    #[arg(long, value_name = "OUT")]
    html: Option<PathBuf>,

    /// Write the figures unrounded, a row to each thing measured (- prints them)
    #[arg(long, value_name = "OUT")]
    csv: Option<PathBuf>,

    /// Write the verdicts and tables (- prints them)
    #[arg(long, value_name = "OUT")]
    markdown: Option<PathBuf>,

    #[command(flatten)]
    verbose: VerboseArg,
}

/// Where a command's results will go. No output takes the place of another.
pub(super) struct Publisher {
    outputs: Vec<(Form, Destination)>,
    inputs: Inputs,
    verbose: VerboseArg,
}

impl PublishArgs {
    /// Call it before the work starts.
    pub(super) fn check(&self, inputs: Inputs) -> anyhow::Result<Publisher> {
        self.exports.check(&self.json, inputs)
    }
}

impl ExportArgs {
    pub(super) fn check(
        &self,
        json: &Option<PathBuf>,
        inputs: Inputs,
    ) -> anyhow::Result<Publisher> {
        let asked = [
            (Form::Json, json),
            (Form::Html, &self.html),
            (Form::Csv, &self.csv),
            (Form::Markdown, &self.markdown),
        ];
        Publisher::check(&asked, inputs, self.verbose)
    }
}

impl Publisher {
    pub(super) fn check(
        asked: &[(Form, &Option<PathBuf>)],
        inputs: Inputs,
        verbose: VerboseArg,
    ) -> anyhow::Result<Self> {
        let mut publisher = Self {
            outputs: Vec::new(),
            inputs,
            verbose,
        };
        for &(form, path) in asked {
            let Some(path) = path else { continue };
            let destination = publisher.beside(form, path)?;
            publisher.outputs.push((form, destination));
        }
        Ok(publisher)
    }

    /// The destination of a further output.
    pub(super) fn beside(&self, form: Form, path: &Path) -> anyhow::Result<Destination> {
        let flag = form.flag();
        let destination = Destination::check(flag, path)?;
        if let Some((other, _)) = self.outputs.iter().find(|it| it.1.is_same_as(&destination)) {
            let (other, name) = (other.flag(), destination.name());
            return Err(usage(format!(
                "{other} and {flag} both write to {name}; give each its own"
            )));
        }
        form.check(&destination, &self.inputs)?;
        Ok(destination)
    }

    /// Whether an output is printed in place of the tables.
    pub(super) fn takes_stdout(&self) -> bool {
        self.outputs.iter().any(|it| it.1.is_stdout())
    }

    pub(super) fn publish(&self, record: &Record) -> anyhow::Result<()> {
        self.publish_one(record, true)
    }

    /// Without the tables, for when standard output holds something else.
    pub(super) fn save(&self, record: &Record) -> anyhow::Result<()> {
        self.publish_one(record, false)
    }

    fn publish_one(&self, record: &Record, shows: bool) -> anyhow::Result<()> {
        let json = self.outputs.iter().find(|it| it.0 == Form::Json);
        let file = json.and_then(|it| it.1.file_name());
        let records = [(file.unwrap_or_default(), record)];
        self.write(&[report::document(record)], &records, shows)
    }

    /// `records` are those that the documents show, with their files' names. Whatever fails, the rest
    /// is still done.
    pub(super) fn write(
        &self,
        documents: &[Document],
        records: &[(String, &Record)],
        shows: bool,
    ) -> anyhow::Result<()> {
        let is_blank = matches!(records, [(_, only)] if only.is_blank());
        let rows = || records.iter().flat_map(|it| report::rows(&it.0, it.1));
        let write = |(form, destination): &(Form, Destination)| {
            if is_blank && destination.replaces().is_some() {
                let name = destination.name();
                output::note(&format!(
                    "nothing was measured, so {name} is left as it was"
                ));
                return Ok(());
            }
            let text = match form {
                Form::Json => return save(destination, records[0].1),
                Form::Html => html::render(documents)?,
                Form::Csv => csv::render(&Vec::from_iter(rows()))?,
                Form::Markdown => markdown::render(documents),
                Form::Transcripts => unreachable!("they are written as they come"),
            };
            // A record may have been saved there meanwhile.
            form.check(destination, &self.inputs)?;
            destination.write(&text, || None)
        };
        // Whatever cannot be held up goes first.
        let (late, early): (Vec<_>, Vec<_>) = self.outputs.iter().partition(|it| it.1.may_wait());
        let mut outcomes = Vec::from_iter(early.into_iter().map(write));
        match (shows, self.takes_stdout()) {
            (false, _) => {}
            (true, true) => documents.iter().for_each(output::warn),
            (true, false) => outcomes.push(output::show(documents, self.verbose)),
        }
        outcomes.extend(late.into_iter().map(write));
        let errors = outcomes.into_iter().filter_map(Result::err);
        let all = errors.reduce(|first, next| anyhow::anyhow!("{first:#}; {next:#}"));
        all.map_or(Ok(()), Err)
    }
}

/// If it fails, the error says where the record is instead.
fn save(destination: &Destination, record: &Record) -> anyhow::Result<()> {
    let record = &(serde_json::to_string(record)? + "\n");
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
    if let Some(path) = copy.or_else(|| rescue::keep(record)) {
        bail!("{error}; the record is in {}", path.display());
    }
    _ = io::stderr().write_all(record.as_bytes());
    bail!("{error}; no folder would take the record, so it is above, on standard error")
}
