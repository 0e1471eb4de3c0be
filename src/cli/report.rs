//! `croupier report`.

use super::export::Exports;
use super::input::{self, Input};
use super::output::VerboseArg;
use super::status::{Status, usage};
use crate::record::Body;
use crate::report;
use crate::report::document::Document;
use crate::report::render::{csv, html, markdown};
use std::collections::BTreeSet;
use std::path::PathBuf;

/// Show saved records again, and export them
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  croupier report old.json new.json --html report.html --csv report.csv"
)]
pub(super) struct Args {
    /// Records of any kind, as saved by --json (- reads standard input)
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Write one page with the advice and charts, which needs no network (- prints it)
    #[arg(long, value_name = "OUT")]
    html: Option<PathBuf>,
    /// Write the figures unrounded, a row to each thing measured (- prints them)
    #[arg(long, value_name = "OUT")]
    csv: Option<PathBuf>,
    /// Write the verdicts and tables (- prints them)
    #[arg(long, value_name = "OUT")]
    markdown: Option<PathBuf>,
    /// Show a bench record's speeds against this backend [default: as it was run]
    #[arg(long, value_name = "NAME")]
    baseline: Option<String>,
    #[command(flatten)]
    verbose: VerboseArg,
}

#[derive(Clone, Copy)]
enum Form {
    Html,
    Csv,
    Markdown,
}

pub(super) fn run(args: &Args) -> anyhow::Result<Status> {
    let exports = Exports::check(&[
        (Form::Html, "--html", args.html.as_deref()),
        (Form::Csv, "--csv", args.csv.as_deref()),
        (Form::Markdown, "--markdown", args.markdown.as_deref()),
    ])?;
    let mut inputs = input::load(&args.files)?;
    if let Some(name) = &args.baseline {
        set_baseline(&mut inputs, name)?;
    }
    let documents = documents(&inputs);
    exports.publish(&documents, args.verbose, |form| {
        Ok(match form {
            Form::Html => html::render(&documents)?,
            Form::Csv => csv::render(&inputs.iter().flat_map(rows).collect::<Vec<_>>())?,
            Form::Markdown => markdown::render(&documents),
        })
    })?;
    Ok(Status::Done)
}

/// In every record that has that backend.
fn set_baseline(inputs: &mut [Input], name: &str) -> anyhow::Result<()> {
    let (wanted, mut known) = (name.trim().to_lowercase(), BTreeSet::new());
    for input in inputs {
        let (baseline, names): (_, Vec<_>) = match &mut input.record.body {
            Body::Bench(it) => (
                &mut it.baseline,
                it.cells.iter().map(|cell| &cell.backend).collect(),
            ),
            Body::Program(it) => (
                &mut it.baseline,
                it.cells.iter().map(|cell| &cell.backend).collect(),
            ),
            _ => continue,
        };
        known.extend(names.iter().map(|name| name.to_lowercase()));
        let found = names.into_iter().find(|name| name.to_lowercase() == wanted);
        *baseline = found.cloned().or(baseline.take());
    }
    match Vec::from_iter(known) {
        known if known.contains(&wanted) => Ok(()),
        known if known.is_empty() => Err(usage("--baseline needs a bench record with a result")),
        known => Err(usage(format!(
            "--baseline {name} is in no record; expected one of {}",
            known.join(", ")
        ))),
    }
}

/// Among several, each names its file, and does so in its title if another has the same one.
fn documents(inputs: &[Input]) -> Vec<Document> {
    let mut documents = Vec::from_iter(inputs.iter().map(|input| report::document(&input.record)));
    let titles = Vec::from_iter(documents.iter().map(|document| document.title.clone()));
    for (document, input) in documents
        .iter_mut()
        .zip(inputs)
        .filter(|_| inputs.len() > 1)
    {
        match titles
            .iter()
            .filter(|&title| *title == document.title)
            .count()
        {
            1 => document.facts.push(format!("From {}.", input.file_name())),
            _ => document.title += &format!(" ({})", input.file_name()),
        }
    }
    documents
}

fn rows(input: &Input) -> Vec<csv::Row> {
    let record = &input.record;
    let source = vec![
        ("record", input.file_name().into()),
        ("kind", record.body.kind().into()),
        ("complete", record.run.complete.into()),
    ];
    report::rows(record)
        .into_iter()
        .map(|row| [source.clone(), row].concat())
        .collect()
}
