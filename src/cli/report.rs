//! `croupier report`.

use super::destination::Destination;
use super::output;
use super::status::{Status, usage};
use crate::record::{self, Record};
use crate::report;
use crate::report::render::{csv, html, markdown};
use std::fs;
use std::path::{Path, PathBuf};

/// Show saved records again, and export them
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  croupier report old.json new.json --html report.html --csv report.csv"
)]
pub(super) struct Args {
    /// Records of any kind, as saved by --json
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Write one page with charts, which needs no network (- prints it)
    #[arg(long, value_name = "OUT")]
    html: Option<PathBuf>,
    /// Write the figures unrounded, a row to each thing measured (- prints them)
    #[arg(long, value_name = "OUT")]
    csv: Option<PathBuf>,
    /// Write the verdicts and tables (- prints them)
    #[arg(long, value_name = "OUT")]
    markdown: Option<PathBuf>,
}

#[derive(Clone, Copy)]
enum Export {
    Html,
    Csv,
    Markdown,
}

pub(super) fn run(args: &Args) -> anyhow::Result<Status> {
    let exports = exports(args)?;
    let records = args
        .files
        .iter()
        .map(|path| record::load(path))
        .collect::<Result<Vec<_>, _>>()?;
    let mut documents: Vec<_> = records.iter().map(report::document).collect();
    if records.len() > 1 {
        for (document, path) in documents.iter_mut().zip(&args.files) {
            document.title += &format!(" ({})", file_name(path));
        }
    }
    for (export, destination) in &exports {
        destination.write(&match export {
            Export::Html => html::render(&documents)?,
            Export::Csv => csv::render(
                &args
                    .files
                    .iter()
                    .zip(&records)
                    .flat_map(rows)
                    .collect::<Vec<_>>(),
            )?,
            Export::Markdown => markdown::render(&documents),
        })?;
    }
    if !exports
        .iter()
        .any(|(_, destination)| matches!(destination, Destination::Stdout))
    {
        for (index, document) in documents.iter().enumerate() {
            output::print(if index > 0 { "\n" } else { "" })?;
            output::show(document)?;
        }
    }
    Ok(Status::Done)
}

/// Checks that no export would overwrite a record or another export.
fn exports(args: &Args) -> anyhow::Result<Vec<(Export, Destination)>> {
    let asked = [
        (Export::Html, "--html", &args.html),
        (Export::Csv, "--csv", &args.csv),
        (Export::Markdown, "--markdown", &args.markdown),
    ];
    let records: Vec<_> = args
        .files
        .iter()
        .flat_map(fs::canonicalize)
        .map(Destination::File)
        .collect();
    let mut exports = Vec::new();
    for (export, flag, path) in asked {
        let Some(path) = path else { continue };
        let destination = Destination::check(flag, path)?;
        if records.contains(&destination) || exports.iter().any(|(_, other)| *other == destination)
        {
            let path = path.display();
            return Err(usage(format!(
                "{flag} {path} is already a record or an export; give another file"
            )));
        }
        exports.push((export, destination));
    }
    Ok(exports)
}

fn rows((path, record): (&PathBuf, &Record)) -> Vec<csv::Row> {
    let source = vec![
        ("record", file_name(path).into()),
        ("kind", record.body.kind().into()),
        ("complete", record.run.complete.into()),
    ];
    report::rows(record)
        .into_iter()
        .map(|row| [source.clone(), row].concat())
        .collect()
}

/// Without its folder, since exports are made to be shared.
fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().display().to_string()
}
