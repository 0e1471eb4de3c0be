//! `croupier merge`

use crate::cli::input::{self, Input};
use crate::cli::invocation;
use crate::cli::overwrite::Inputs;
use crate::cli::publish::PublishArgs;
use crate::cli::status::Status;
use crate::record::{Body, Record};
use crate::tournament::{self, Part};
use anyhow::bail;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  croupier duo-tournament tactician eager --seed 7 --shard 1/2 --json 1.json
  croupier duo-tournament tactician eager --seed 7 --shard 2/2 --json 2.json
  croupier merge 1.json 2.json --json whole.json")]
pub(in crate::cli) struct Args {
    /// The records of all the shards, in any order (- reads standard input)
    #[arg(value_name = "SHARD", required = true)]
    shards: Vec<PathBuf>,

    #[command(flatten)]
    publish: PublishArgs,
}

pub(super) fn run(args: &Args) -> anyhow::Result<Status> {
    let publisher = args.publish.check(Inputs::among(&args.shards))?;
    let shards = input::load(&args.shards)?;
    let parts = shards.iter().map(part);
    let whole = tournament::merge(&parts.collect::<anyhow::Result<Vec<_>>>()?)?;

    let mut merged = Record::new(Body::DuoTournament(whole), true, invocation::command_line());
    // The speed is that of the shards' machines, so a host is named only if they were all alike.
    let machine = |shard: &Input| shard.record.run.host.as_ref().map(ToString::to_string);
    let alike = shards.iter().all(|s| machine(s) == machine(&shards[0]));
    merged.run.host = shards[0].record.run.host.clone().filter(|_| alike);
    publisher.publish(&merged)?;
    Ok(Status::Done)
}

fn part(shard: &Input) -> anyhow::Result<Part<'_>> {
    let (file, record) = (shard.name.clone(), &shard.record);
    let Body::DuoTournament(tournament) = &record.body else {
        bail!("{file} is not the record of a Duo tournament, which is all that merge joins");
    };
    Ok(Part {
        file,
        tournament,
        complete: record.run.complete,
    })
}
