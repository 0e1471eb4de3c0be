//! Pages, CSV and Markdown, which never take the place of a record or of each other.

use super::destination::Destination;
use super::output::{self, VerboseArg};
use super::status::usage;
use crate::record;
use crate::report::document::Document;
use std::path::Path;

/// The exports that a command was asked for, each in some form `F`.
pub(super) struct Exports<F>(Vec<Export<F>>);

struct Export<F> {
    form: F,
    flag: &'static str,
    destination: Destination,
}

impl<F: Copy> Exports<F> {
    /// From each form with its flag and any path that was given.
    pub(super) fn check(asked: &[(F, &'static str, Option<&Path>)]) -> anyhow::Result<Self> {
        let mut exports: Vec<Export<F>> = Vec::new();
        for &(form, flag, path) in asked {
            let Some(path) = path else { continue };
            let destination = Destination::check(flag, path)?;
            let is_rival = |other: &&Export<F>| other.destination.is_same_as(&destination);
            if let Some(other) = exports.iter().find(is_rival) {
                return Err(usage(format!(
                    "{} and {flag} both write to {}; give another file",
                    other.flag,
                    destination.name()
                )));
            }
            let export = Export {
                form,
                flag,
                destination,
            };
            spare_records(export.flag, &export.destination)?;
            exports.push(export);
        }
        Ok(Self(exports))
    }

    /// Writes the exports and shows the documents, unless an export is printed in their place.
    /// Whatever fails, the rest is still done.
    pub(super) fn publish(
        &self,
        documents: &[Document],
        verbose: VerboseArg,
        render: impl Fn(F) -> anyhow::Result<String>,
    ) -> anyhow::Result<()> {
        let write = |export: &Export<F>| export.write(&render(export.form)?);
        let (late, early): (Vec<_>, Vec<_>) = self.0.iter().partition(|e| e.destination.may_wait());
        let mut outcomes: Vec<_> = early.into_iter().map(write).collect();
        if !self.0.iter().any(|e| e.destination.is_stdout()) {
            outcomes.push(show(documents, verbose));
        }
        outcomes.extend(late.into_iter().map(write));
        let errors = outcomes.into_iter().filter_map(Result::err);
        errors
            .reduce(|first, next| anyhow::anyhow!("{first:#}; {next:#}"))
            .map_or(Ok(()), Err)
    }
}

pub(super) fn spare_records(flag: &str, destination: &Destination) -> anyhow::Result<()> {
    let cause = match destination.replaces().map(record::resembles) {
        None | Some(Ok(false)) => return Ok(()),
        Some(Ok(true)) => "would overwrite a record".to_owned(),
        Some(Err(error)) => format!("might overwrite a record, as it cannot be read: {error}"),
    };
    let name = destination.name();
    Err(usage(format!(
        "{flag} {name} {cause}; give {flag} a file of its own"
    )))
}

impl<F> Export<F> {
    fn write(&self, text: &str) -> anyhow::Result<()> {
        // A record may have been saved there while we waited for standard input.
        spare_records(self.flag, &self.destination)?;
        self.destination.write(text, || None)
    }
}

fn show(documents: &[Document], verbose: VerboseArg) -> anyhow::Result<()> {
    for (index, document) in documents.iter().enumerate() {
        output::print(if index > 0 { "\n" } else { "" })?;
        output::show(document, verbose)?;
    }
    Ok(())
}
