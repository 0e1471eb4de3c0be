//! `croupier compare`.

use super::args::percent;
use super::output;
use super::status::Status;
use crate::compare::{Comparison, Side};
use crate::record::{Body, Record};
use crate::report;
use anyhow::{Context, bail};
use std::path::{Path, PathBuf};

/// Show what changed from one bench record to another
///
/// A backend has regressed if its whole interval lies beyond the threshold in two or more cells, or
/// in its only cell.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  croupier compare old.json new.json --fail-on-regression")]
pub(super) struct Args {
    /// The record to compare against
    old: PathBuf,
    /// The record to judge
    new: PathBuf,
    /// How much slower a cell may get
    #[arg(long, value_name = "PERCENT", default_value = "25%", value_parser = percent(10_000.0))]
    threshold: f64,
    /// Exit with 3 if a backend has regressed
    #[arg(long)]
    fail_on_regression: bool,
}

pub(super) fn run(args: &Args) -> anyhow::Result<Status> {
    let inputs = super::input::load(&[&args.old, &args.new])?;
    let old = side(&inputs[0].record, &args.old)?;
    let new = side(&inputs[1].record, &args.new)?;
    let comparison = Comparison::new(old, new, args.threshold).with_context(|| {
        format!(
            "{} and {} have no cell in common",
            args.old.display(),
            args.new.display()
        )
    })?;
    output::show(&report::compare::document(&comparison))?;
    if !args.fail_on_regression {
        return Ok(Status::Done);
    }
    // A gate must not pass what it could not judge.
    match &new.bench.failure {
        _ if !comparison.regressions().is_empty() => Ok(Status::Regression),
        Some(failure) => bail!("{} ended in a failure: {failure}", args.new.display()),
        None if !comparison.can_judge() => {
            bail!("too few trials to find a regression; use --trials 6 or more")
        }
        None => Ok(Status::Done),
    }
}

fn side<'a>(record: &'a Record, path: &Path) -> anyhow::Result<Side<'a>> {
    match &record.body {
        Body::Bench(bench) => Ok(Side {
            bench,
            run: &record.run,
        }),
        other => bail!(
            "{}: a {} record, but compare takes bench records",
            path.display(),
            other.kind()
        ),
    }
}
