//! The flags by which `stress` and `freeze` choose backends and workloads.

use super::backends::{BackendsArg, Scope};
use super::parameters::{ParameterArgs, WorkloadsArg};
use super::status::usage;
use crate::kinds::{self, Entry, Harness, Target};
use crate::race::Workload;

#[derive(clap::Args)]
pub(super) struct TargetArgs {
    #[command(flatten)]
    pub(super) backends: BackendsArg,
    #[command(flatten)]
    pub(super) workloads: WorkloadsArg,
    #[command(flatten)]
    parameters: ParameterArgs<false>,
}

impl TargetArgs {
    /// Each backend on each of the workloads that the command `can_take` it on. Unless backends are named, the
    /// user's own come before the built-in ones, which are then left out.
    pub(super) fn targets<'a>(
        &self,
        harness: &'a Harness,
        can_take: fn(&Entry) -> Vec<&'static Workload>,
    ) -> anyhow::Result<Vec<Target<'a>>> {
        let (named, mut targets) = (self.workloads.named(harness)?, Vec::new());
        for entry in self.backends.select(harness, Scope::All)? {
            let wanted = can_take(entry)
                .into_iter()
                .filter(|it| named.as_ref().is_none_or(|named| named.contains(it)));
            targets.extend(wanted.map(|it| Target::new(entry, it, &self.parameters.0)));
        }
        if !self.backends.is_given() {
            prefer(&mut targets, |it| !it.entry.is_built_in);
        }
        let takes = |it: &Target, parameter| it.workload.parameters.contains(parameter);
        match self
            .parameters
            .0
            .iter()
            .find(|(own, _)| !targets.iter().any(|it| takes(it, own)))
        {
            Some((parameter, _)) => Err(usage(kinds::unused(parameter))),
            None => Ok(targets),
        }
    }
}

/// Keeps only the preferred ones, if there are any.
pub(super) fn prefer(targets: &mut Vec<Target>, is_preferred: fn(&Target) -> bool) {
    if targets.iter().any(is_preferred) {
        targets.retain(is_preferred);
    }
}
