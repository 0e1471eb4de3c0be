//! The flags that follow from what the workloads declare.

use super::args::{List, Parse, Selection, count, duration, list, percent, selection};
use crate::kinds::{self, Harness};
use crate::race::{self, Workload};
use crate::trial::{Parameter, Unit};
use clap::{Arg, ArgMatches, Command};
use std::time::Duration;

/// The workloads that were named, with the flag or without it.
#[derive(clap::Args)]
#[group(multiple = false)]
pub(super) struct WorkloadsArg {
    /// The same as --workloads
    #[arg(value_name = "WORKLOAD", value_parser = selection(workload))]
    workload: Vec<Selection<&'static Workload>>,

    #[arg(long, value_name = "LIST", value_parser = selection(workload))]
    workloads: Option<Selection<&'static Workload>>,
}

impl WorkloadsArg {
    pub(super) fn named(&self) -> Option<Vec<&'static Workload>> {
        let lists = self.workloads.iter().chain(&self.workload);
        let all = || kinds::workloads().collect();
        let named = lists.flat_map(|list| list.0.clone().unwrap_or_else(all));
        Some(crate::grouping::distinct(named)).filter(|named| !named.is_empty())
    }
}

pub(super) fn workload_names() -> String {
    Vec::from_iter(kinds::workloads().map(|it| it.name)).join(", ")
}

fn workload(name: &str) -> Result<&'static Workload, String> {
    let found = kinds::workloads().find(|it| it.name.eq_ignore_ascii_case(name));
    found.ok_or_else(|| {
        let hint = match Harness::new().find(name).is_empty() {
            true => "a backend goes after --backends, and a program after --".to_owned(),
            false => format!("for the backend, give --backends {name}"),
        };
        format!("expected one of {}; {hint}", workload_names())
    })
}

/// A flag for each parameter that only some workloads take, and with `ALL` for the rest too.
pub(super) struct ParameterArgs<const ALL: bool>(pub(super) Vec<(&'static Parameter, Vec<f64>)>);

impl<const ALL: bool> ParameterArgs<ALL> {
    fn parameters() -> Vec<&'static Parameter> {
        let own = kinds::own_parameters();
        if ALL { race::parameters(&own) } else { own }
    }
}

impl<const ALL: bool> clap::Args for ParameterArgs<ALL> {
    fn augment_args(command: Command) -> Command {
        command.args(Self::parameters().into_iter().map(|it| {
            let arg = Arg::new(it.flag).long(it.flag).value_name("LIST");
            arg.help(it.help).value_parser(list(value(it)))
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<const ALL: bool> clap::FromArgMatches for ParameterArgs<ALL> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given =
            |it: &'static Parameter| Some((it, matches.get_one::<List<f64>>(it.flag)?.0.clone()));
        let values = Self::parameters().into_iter().filter_map(given);
        Ok(Self(values.collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|new| *self = new)
    }
}

fn value(parameter: &'static Parameter) -> impl Parse<f64> {
    let (&least, &most) = (parameter.range.start(), parameter.range.end());
    move |text: &str| match parameter.unit {
        Unit::Count | Unit::Bytes => {
            count(least as u64..=most as u64)(text).map(|count| count as f64)
        }
        Unit::Share => percent(100.0 * most)(text),
        Unit::Nanoseconds => {
            let range = Duration::from_nanos(least as u64)..=Duration::from_nanos(most as u64);
            duration(range)(text).map(|time| time.as_nanos() as f64)
        }
    }
}
