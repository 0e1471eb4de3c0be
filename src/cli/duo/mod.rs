//! The Duo commands.

use super::status::Status;
use crate::duo::Roster;

#[derive(clap::Subcommand)]
pub(super) enum Command {}

pub(super) fn run(command: Command, _roster: &Roster) -> anyhow::Result<Status> {
    match command {}
}
