//! The flags that follow from what the workloads declare.

use super::args::{List, Parse, Selection, count, duration, list, names, number, percent};
use super::status::usage;
use crate::grouping::distinct;
use crate::kinds::{self, Entry, Harness};
use crate::race::{self, RATE, Workload};
use crate::trial::{Choices, Parameter, UNBOUNDED, Unit};
use clap::{Arg, ArgMatches, Command};
use std::time::Duration;

/// The workloads that were named, with the flag or without it.
#[derive(clap::Args)]
#[group(multiple = false)]
pub(super) struct WorkloadsArg {
    /// The same as --workloads
    #[arg(value_name = "WORKLOAD", value_parser = names())]
    workload: Vec<Selection<String>>,

    #[arg(long, value_name = "LIST", value_parser = names())]
    workloads: Option<Selection<String>>,
}

impl WorkloadsArg {
    pub(super) fn is_given(&self) -> bool {
        self.workloads.is_some() || !self.workload.is_empty()
    }

    /// Those that were typed out, as `all` does not.
    pub(super) fn names(&self) -> impl Iterator<Item = &String> {
        self.workloads
            .iter()
            .chain(&self.workload)
            .flat_map(|it| it.0.iter().flatten())
    }

    pub(super) fn named(
        &self,
        harness: &Harness,
    ) -> anyhow::Result<Option<Vec<&'static Workload>>> {
        let mut named = Vec::new();
        for Selection(names) in self.workloads.iter().chain(&self.workload) {
            match names {
                None => named.extend(harness.workloads()),
                Some(names) => names
                    .iter()
                    .try_for_each(|it| workload(harness, it).map(|it| named.push(it)))?,
            }
        }
        Ok(self.is_given().then(|| distinct(named)))
    }
}

/// For the help of a flag that names workloads: those that its command `can_take` a built-in backend on.
pub(super) fn workload_names(can_take: fn(&Entry) -> Vec<&'static Workload>) -> String {
    let taken = Vec::from_iter(Harness::new().entries.iter().flat_map(can_take));
    let taken = kinds::workloads().filter(|it| taken.contains(it));
    String::from_iter(taken.map(|it| format!("{}, ", it.name))) + "those that were registered"
}

fn workload(harness: &Harness, name: &str) -> anyhow::Result<&'static Workload> {
    let known = harness.workloads();
    known
        .iter()
        .copied()
        .find(|it| it.name == name)
        .ok_or_else(|| {
            let hint = match harness.find(name).is_empty() {
                true => "a backend goes after --backends, and a program after --".to_owned(),
                false => format!("for the backend, give --backends {name}"),
            };
            let known = Vec::from_iter(known.iter().map(|it| it.name)).join(", ");
            usage(format!(
                "unknown workload {name:?}; expected one of {known}; {hint}"
            ))
        })
}

/// A flag for each parameter that only some workloads take, and with `ALL` for the rest too.
pub(super) struct ParameterArgs<const ALL: bool>(pub(super) Choices);

impl<const ALL: bool> ParameterArgs<ALL> {
    fn parameters() -> Vec<&'static Parameter> {
        let mut own = kinds::own_parameters();
        if ALL {
            return race::parameters(&own);
        }
        // Only a timed trial keeps a pace.
        own.retain(|it| **it != RATE);
        own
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
        Unit::Bound if text.trim().eq_ignore_ascii_case(UNBOUNDED) => Ok(f64::INFINITY),
        Unit::Bound => count(least as u64..=most as u64)(text)
            .map(|count| count as f64)
            .map_err(|expected| format!("{expected}, or {UNBOUNDED}")),
        Unit::Pair => unreachable!("no flag takes one"),
        Unit::Number => number(least..=most)(text),
        Unit::Share => percent(100.0 * most)(text),
        Unit::Nanoseconds => {
            let range = Duration::from_nanos(least as u64)..=Duration::from_nanos(most as u64);
            duration(range)(text).map(|time| time.as_nanos() as f64)
        }
    }
}
