//! `croupier report`.

use super::input::{self, Input};
use super::overwrite::Inputs;
use super::publish::ExportArgs;
use super::status::{Status, usage};
use crate::report;
use crate::report::document::Document;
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
    /// Show a bench record's speeds against this backend [default: as it was run]
    #[arg(long, value_name = "NAME")]
    baseline: Option<String>,
    #[command(flatten)]
    exports: ExportArgs,
}

pub(super) fn run(args: &Args) -> anyhow::Result<Status> {
    let publisher = args.exports.check(&None, Inputs::among(&args.files))?;
    let mut inputs = input::load(&args.files)?;
    if let Some(name) = &args.baseline {
        set_baseline(&mut inputs, name)?;
    }
    let records = Vec::from_iter(inputs.iter().map(|it| (it.file_name(), &it.record)));
    publisher.write(&documents(&inputs), &records, true)?;
    Ok(Status::Done)
}

/// In every record that has that backend.
fn set_baseline(inputs: &mut [Input], name: &str) -> anyhow::Result<()> {
    let (wanted, mut known) = (name.trim().to_lowercase(), BTreeSet::new());
    let bodies = inputs.iter_mut().map(|it| &mut it.record.body);
    for results in bodies.filter_map(|body| body.results_mut()) {
        let mut names = results.cells.iter().map(|cell| cell.name());
        known.extend(names.clone().map(str::to_lowercase));
        if let Some(found) = names.find(|name| name.to_lowercase() == wanted) {
            // A gate's verdict belongs to the baseline that it was run against.
            if results.baseline.as_deref() != Some(found) {
                results.gate_margin = None;
            }
            results.baseline = Some(found.to_owned());
        }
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
    if inputs.len() == 1 {
        return documents;
    }
    for (document, input) in documents.iter_mut().zip(inputs) {
        match titles.iter().filter(|&it| *it == document.title).count() {
            1 => document.facts.push(format!("From {}.", input.file_name())),
            _ => document.title += &format!(" ({})", input.file_name()),
        }
    }
    documents
}
