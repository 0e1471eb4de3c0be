//! `croupier merge`

use crate::cli::invocation;
use crate::cli::publish::JsonArg;
use crate::cli::status::Status;
use crate::record::{self, Body, Record};
use crate::report::units;
use crate::tournament::{self, Part};
use anyhow::bail;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  croupier duo-tournament tactician eager --seed 7 --shard 1/2 --json 1.json
  croupier duo-tournament tactician eager --seed 7 --shard 2/2 --json 2.json
  croupier merge 1.json 2.json --json whole.json")]
pub(in crate::cli) struct Args {
    /// The records of all the shards, in any order
    #[arg(value_name = "SHARD", required = true)]
    shards: Vec<PathBuf>,

    #[command(flatten)]
    json: JsonArg,
}

pub(super) fn run(args: &Args) -> anyhow::Result<Status> {
    let publisher = args.json.check()?;
    let records = args.shards.iter().map(|path| record::load(path));
    let records = records.collect::<Result<Vec<_>, _>>()?;
    let parts = std::iter::zip(&args.shards, &records).map(|(path, record)| part(path, record));
    let whole = tournament::merge(&parts.collect::<anyhow::Result<Vec<_>>>()?)?;

    let mut merged = Record::new(Body::DuoTournament(whole), true, invocation::command_line());
    // The speed is that of the shards' machines, so a host is named only if they were all alike.
    let machine = |record: &Record| record.run.host.as_ref().map(units::host);
    let alike = records.iter().all(|r| machine(r) == machine(&records[0]));
    merged.run.host = records[0].run.host.clone().filter(|_| alike);
    publisher.publish(&merged)?;
    Ok(Status::Done)
}

fn part<'a>(path: &Path, record: &'a Record) -> anyhow::Result<Part<'a>> {
    let file = path.display().to_string();
    let Body::DuoTournament(tournament) = &record.body else {
        bail!("{file} is not the record of a Duo tournament, which is all that merge joins");
    };
    Ok(Part {
        file,
        tournament,
        complete: record.run.complete,
    })
}
