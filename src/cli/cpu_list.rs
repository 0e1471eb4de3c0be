//! `--cpu-list`.

use super::args::{List, list};
use super::status::usage;
use crate::race::Allowance;
use crate::sys::affinity;
use std::ops::RangeInclusive;

#[derive(clap::Args)]
pub(super) struct CpuListArg {
    /// Confine the run to these CPUs, such as 0,2-3
    #[arg(long, value_name = "LIST", value_parser = list(cpu_range))]
    cpu_list: Option<List<RangeInclusive<usize>>>,
}

impl CpuListArg {
    /// Sets the main thread's mask, which every later thread inherits and the barrier reads.
    pub(super) fn confine(&self) -> anyhow::Result<Allowance> {
        if let Some(List(ranges)) = &self.cpu_list {
            confine_to(ranges)?;
        }
        Ok(Allowance::current()?)
    }
}

fn confine_to(ranges: &[RangeInclusive<usize>]) -> anyhow::Result<()> {
    let allowed = affinity::main_thread_cpus()?;
    let wanted = || ranges.iter().cloned().flatten();
    if let Some(cpu) = wanted().find(|cpu| !allowed.contains(cpu)) {
        let runs = allowed.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
            [first, .., last] => format!("{first}-{last}"),
            _ => run[0].to_string(),
        });
        let allowed = runs.collect::<Vec<_>>().join(",");
        return Err(usage(format!(
            "--cpu-list: CPU {cpu} is not available; expected CPUs among {allowed}"
        )));
    }
    Ok(affinity::confine_to(&wanted().collect::<Vec<_>>())?)
}

fn cpu_range(text: &str) -> Result<RangeInclusive<usize>, String> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let cpu = |text: &str| text.trim().parse().ok();
    let range = cpu(first).zip(cpu(last)).map(|(first, last)| first..=last);
    range
        .filter(|range| !range.is_empty())
        .ok_or("expected CPU numbers or ranges, such as 0,2-3".into())
}
