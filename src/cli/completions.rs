//! `croupier completions`.

use super::status::Status;
use super::{Command, output};
use clap::CommandFactory;
use clap_complete::Shell;

/// Print a completion script for a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  croupier completions bash > croupier.bash")]
pub(super) struct Args {
    /// The shell to complete in
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub(super) fn run(args: &Args) -> anyhow::Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Command::command(), "croupier", &mut script);
    output::print(&String::from_utf8(script)?)?;
    Ok(Status::Done)
}
