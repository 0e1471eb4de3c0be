//! `croupier report`.

use super::export::Exports;
use super::input::{self, Input};
use super::status::Status;
use crate::report;
use crate::report::render::{csv, html, markdown};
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
    let inputs = input::load(&args.files)?;
    let document = |input: &Input| {
        let mut document = report::document(&input.record);
        if inputs.len() > 1 {
            document.title += &format!(" ({})", input.file_name());
        }
        document
    };
    let documents: Vec<_> = inputs.iter().map(document).collect();
    exports.publish(&documents, |form| {
        Ok(match form {
            Form::Html => html::render(&documents)?,
            Form::Csv => csv::render(&inputs.iter().flat_map(rows).collect::<Vec<_>>())?,
            Form::Markdown => markdown::render(&documents),
        })
    })?;
    Ok(Status::Done)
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
