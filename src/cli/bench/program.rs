//! `croupier bench -- COMMAND`, and `--command`.

use super::{Args, Raced};
use crate::cli::args::{List, duration, list};
use crate::cli::output;
use crate::cli::overwrite::Inputs;
use crate::cli::progress;
use crate::cli::status::{tell_error, usage};
use crate::grouping::distinct;
use crate::program::sweep::{self, Swept};
use crate::program::{self, Backend, Failure, Field, Input, Job, Request, Strictness, Variants};
use crate::race::{Allowance, LOAD};
use crate::record::Body;
use crate::signals::Interrupt;
use crate::trial::real_time;
use clap::ArgGroup;
use std::ffi::OsString;
use std::time::Duration;

#[derive(clap::Args)]
#[group(skip)]
#[command(
    next_help_heading = "Your own programs",
    group = ArgGroup::new("raced").args(["commands", "command"]).conflicts_with_all(["workload", "workloads", "pin", "trial_time"])
)]
pub(super) struct ProgramArgs {
    /// One of two or more commands to race, the baseline first. It is split as a shell would, may begin with VARIABLE=value words, and runs without a shell
    #[arg(long = "command", value_name = "NAME=COMMAND", value_parser = named_command, conflicts_with = "backends")]
    commands: Vec<(String, Job)>,
    /// A shell's command to run before each run, untimed
    #[arg(long, value_name = "COMMAND", requires = "raced")]
    prepare: Option<OsString>,
    /// Values to put in the place of {NAME}, such as n=1,2,4
    #[arg(long = "parameter", value_name = "NAME=LIST", value_parser = swept, requires = "raced")]
    swept: Vec<Swept>,
    /// Stop any run after this long [default: 5m for the first, and then 20 times as long as that took]
    #[arg(long, value_name = "DURATION", requires = "raced", value_parser = duration(Duration::from_millis(1)..=Duration::from_hours(24 * 30)))]
    timeout: Option<Duration>,
    /// Require the same standard output from every run, to the byte [default: a variant may differ only as untouched runs do]
    #[arg(long, requires = "raced")]
    same_output: bool,
    /// Do not check the output
    #[arg(long, requires = "raced", conflicts_with = "same_output")]
    any_output: bool,
    /// A program of your own to profile and race, in place of the workloads
    #[arg(last = true)]
    command: Vec<OsString>,
}

impl ProgramArgs {
    pub(super) fn is_given(&self) -> bool {
        !self.command.is_empty() || !self.commands.is_empty()
    }
}

fn named_command(text: &str) -> Result<(String, Job), String> {
    let parts = text.split_once('=').map(|(name, line)| (name.trim(), line));
    let parts = parts.filter(|(name, _)| !name.is_empty());
    let (name, line) =
        parts.ok_or("expected a name and a command, such as 'old=./solver in.txt'")?;
    Ok((name.to_owned(), line.parse()?))
}

fn swept(text: &str) -> Result<Swept, String> {
    let parts = text
        .split_once('=')
        .filter(|(_, values)| !values.trim().is_empty());
    let (name, values) = parts.ok_or("expected a name and its values, such as n=1,2,4")?;
    let List(values) = list(|value: &str| Ok(value.to_owned()))(values)?;
    let name = name.trim().to_owned();
    Ok(Swept { name, values })
}

/// None if the runs before the first trial failed, which has then been told.
pub(super) fn race(args: &Args, machine: &Allowance) -> anyhow::Result<Option<Raced>> {
    let request = request(args, machine).map_err(usage)?;
    let publisher = args.publish.check(Inputs::among(request.words()))?;
    let (input, interrupt) = (Input::of_this_process()?, Interrupt::listen()?);
    let progress = progress::shown("the first runs, and a profile");
    let raced = program::race(&request, input, machine, interrupt.latch(), &progress);
    drop(progress);
    let program = raced.inspect_err(tell_failure).ok();
    Ok(program.map(|it| (publisher, interrupt, Body::Program(it))))
}

fn request(args: &Args, machine: &Allowance) -> Result<Request, String> {
    let own = &args.program;
    let loads = match &args.parameters.0[..] {
        [] if args.fail_on_regression => vec![0],
        [] => vec![0, machine.cpus.len()],
        [(only, loads)] if **only == LOAD => loads.iter().map(|&load| load as usize).collect(),
        given => {
            let other = given.iter().find(|it| *it.0 != LOAD);
            let flag = other.map_or("", |it| it.0.flag);
            return Err(format!(
                "--{flag} is for our own workloads; to vary a COMMAND, give --parameter"
            ));
        }
    };
    if loads.iter().any(|&load| load > 0) {
        real_time::admit_busy_threads("give --load 0").map_err(|it| it.to_string())?;
    }
    let field = if own.commands.is_empty() {
        variants(args)?
    } else {
        commands(args)?
    };
    let settings = sweep::settings(&own.swept).map_err(|it| format!("--parameter: {it}"))?;
    let is_unused = |it: &&Swept| !field.jobs().iter().any(|(_, job)| it.occurs_in(job));
    if let Some(Swept { name, .. }) = own.swept.iter().find(is_unused) {
        return Err(format!(
            "--parameter {name} would change nothing, as no command has {{{name}}} in it"
        ));
    }
    Ok(Request {
        field,
        parameters: own.swept.clone(),
        settings,
        loads,
        rules: args.rules(),
        strictness: match own {
            _ if own.same_output => Strictness::Same,
            // Different commands may print different things.
            _ if own.any_output || !own.commands.is_empty() => Strictness::Any,
            _ => Strictness::Learned,
        },
        timeout: own.timeout,
    })
}

fn variants(args: &Args) -> Result<Field, String> {
    let parse = |name: &String| name.parse::<Backend>();
    let parse_all = |names: &[String]| names.iter().map(parse).collect();
    let backends: Option<Vec<_>> = args.backends.names().map(parse_all).transpose()?;
    let mut untouched = backends.iter().flatten().filter(|it| it.is_untouched());
    if let (Some(one), Some(other)) = (untouched.next(), untouched.next()) {
        return Err(format!(
            "{one} and {other} are both the program as it is; name one of them"
        ));
    }
    let job = Job {
        variables: Vec::new(),
        words: args.program.command.clone(),
        prepare: args.program.prepare.clone(),
    };
    let baseline = args.baseline.as_ref().map(parse).transpose()?;
    Ok(Field::Variants(Variants {
        job,
        backends,
        baseline,
    }))
}

fn commands(args: &Args) -> Result<Field, String> {
    let mut commands = args.program.commands.clone();
    let names = distinct(commands.iter().map(|(name, _)| &**name));
    if commands.len() < 2 {
        return Err(
            "--command needs a rival, so give it twice or more; one program goes after --"
                .to_owned(),
        );
    } else if names.len() < commands.len() {
        return Err("two commands have the same name".to_owned());
    } else if let Some(name) = args
        .baseline
        .as_ref()
        .filter(|it| !names.contains(&it.as_str()))
    {
        return Err(format!(
            "--baseline {name} is no command's name; expected one of {}",
            names.join(", ")
        ));
    }
    for (_, job) in &mut commands {
        job.prepare.clone_from(&args.program.prepare);
    }
    Ok(Field::Commands(commands))
}

fn tell_failure(failure: &Failure) {
    tell_error(&anyhow::anyhow!("{failure}"));
    for (heading, lines) in failure.last_lines().iter().flat_map(|last| last.streams()) {
        output::tell(&format!("{heading}:"));
        for line in lines {
            output::tell(&format!("  {line}"));
        }
    }
}
