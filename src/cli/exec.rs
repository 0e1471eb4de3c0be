//! `croupier exec`.

use super::status::{Status, tell_error};
use crate::program::{self, Backend, Failure};
use std::ffi::OsString;
use std::io::ErrorKind;

/// Become a program, on the backend that `bench -- COMMAND` advised
///
/// It keeps this process's pid, signals and streams, and its exit status is the program's own.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  croupier exec -- echo this could be your solver")]
pub(super) struct Args {
    #[arg(help = format!("One of {}", Backend::names()))]
    #[arg(long, value_name = "NAME", default_value = "adaptive")]
    backend: Backend,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

pub(super) fn run(args: &Args) -> anyhow::Result<Status> {
    let Err(failure) = program::exec(args.command.clone(), args.backend);
    let status = match &failure {
        Failure::Start(_, error) if error.kind() == ErrorKind::NotFound => Status::NotFound,
        Failure::Start(..) => Status::NotRunnable,
        _ => Status::Failed,
    };
    tell_error(&failure.into());
    Ok(status)
}
