//! `croupier compare`.

use super::args::percent;
use super::input::{self, Input};
use super::invocation;
use super::output::VerboseArg;
use super::overwrite::{Form, Inputs};
use super::publish::Publisher;
use super::status::Status;
use crate::race::judge::compare::{Comparison, Side};
use crate::record::Body;
use crate::report::compare::{document, gaps, left_out};
use anyhow::{Context, bail};
use std::path::PathBuf;

/// Show what changed from one bench, program or machine record to another
///
/// Each change is corrected for the drift that std and pthread show beside it. A backend has regressed if its whole
/// interval then lies beyond the threshold, or if it now has runs that had to be stopped.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  croupier compare old.json new.json --fail-on-regression --markdown change.md"
)]
pub(super) struct Args {
    /// The record to compare against (- reads standard input)
    old: PathBuf,
    /// The record to judge (- reads standard input)
    new: PathBuf,
    /// How much slower a cell may get
    #[arg(long, value_name = "PERCENT", default_value = "25%", value_parser = percent(10_000.0))]
    threshold: f64,
    /// Exit with 3 if a backend has regressed, and with 1 if one may have, or cannot be judged
    #[arg(long)]
    fail_on_regression: bool,
    /// Exit with 1 unless every cell of both records is compared and judged
    #[arg(long)]
    require_all: bool,
    /// Write the verdict and tables, for a pull request (- prints them)
    #[arg(long, value_name = "OUT")]
    markdown: Option<PathBuf>,
    #[command(flatten)]
    verbose: VerboseArg,
}

pub(super) fn run(args: &Args) -> anyhow::Result<Status> {
    let asked = [(Form::Markdown, &args.markdown)];
    let publisher = Publisher::check(&asked, Inputs::among([&args.old, &args.new]), args.verbose)?;
    let inputs = input::load(&[&args.old, &args.new])?;
    let (old, new) = (&inputs[0], &inputs[1]);
    let comparison = Comparison::new(side(old)?, side(new)?, args.threshold)
        .with_context(|| format!("{} and {} have no cell in common", old.name, new.name))?;
    let mut documents = [document(&comparison)];
    if let (Body::Program(old), Body::Program(new)) = (&old.record.body, &new.record.body)
        && old.program != new.program
    {
        let [old, new] = [old, new].map(|it| invocation::quoted(&it.program));
        let warning = format!("the programs differ (old: {old}; new: {new})");
        documents[0].warnings.push(warning);
    }
    let published = publisher.write(&documents, &[], true);
    if args.fail_on_regression && comparison.has_regression() {
        return Status::Regression.despite(published);
    }
    published?;
    // A gate must not pass what it could not judge.
    if let Some(gaps) = gaps(&comparison).filter(|_| args.fail_on_regression || args.require_all) {
        bail!("{} cannot be judged: {gaps}", new.name);
    }
    if let Some(left_out) = left_out(&comparison).filter(|_| args.require_all) {
        bail!("--require-all: {left_out}; run both sides with the same options");
    }
    Ok(Status::Done)
}

fn side(Input { name, record, .. }: &Input) -> anyhow::Result<Side<'_>> {
    let (kind, run) = (record.body.kind(), &record.run);
    let results = record.body.results().with_context(|| {
        format!("{name}: a {kind} record, but compare takes bench, program and machine records")
    })?;
    Ok(Side { results, run })
}
