//! The report of a `bench` run, and the parts that every race's report has.

pub(super) mod advice;
pub(super) mod charts;
mod crossover;
pub(super) mod gate;
pub(super) mod grid;
mod lead;
#[cfg(test)]
pub(super) mod made_up;
mod naming;
pub(super) mod next;
mod rate;
pub(super) mod tables;
#[cfg(test)]
mod tests;
pub(super) mod verdict;
pub(super) mod warning;

use super::document::{Answer, Block, Document};
use super::render::csv::Row;
use crate::host::Run;
use crate::kinds;
use crate::race::judge::gate::Verdict;
use crate::race::judge::{Race, Standings, doubt};
use crate::race::{Cell, Results, parameters};
use crate::trial::{Metric, Parameter, value_of};
use crate::units::{counted, round_percent};
use advice::Advice;

pub(super) fn document(results: &Results, run: &Run) -> Document {
    let standings = Standings::new(results, run);
    let not = if results.pinned { "" } else { "not " };
    let method = format!("each checked; workers {not}pinned");
    let kinds = standings.by_kind();
    let by_kind = Vec::from_iter(kinds.iter().map(Advice::new));
    let answer = || Answer {
        findings: by_kind.iter().map(Advice::finding).collect(),
        next: Some(next::of(&by_kind)),
    };
    let (title, blocks) = (naming::title(&standings), details(&standings, &by_kind));
    frame(&standings, title, ("timed trial", &method), blocks, answer)
}

/// Puts the facts, warnings and notes of any race around its `blocks`. A gate has an answer of its own.
pub(super) fn frame(
    standings: &Standings,
    title: String,
    (trial, method): (&str, &str),
    mut blocks: Vec<Block>,
    answer: impl FnOnce() -> Answer,
) -> Document {
    let Standings { results, run, .. } = standings;
    let trials = results.cells.iter().map(|cell| cell.trials.len() as u64);
    let trials = counted(trials.sum(), trial);
    let method = format!("{trials}, {method}; seed {}.", results.seed);
    let sequential = results.margin.map(round_percent).map(|margin| {
        format!(
            "Run until decided, with a margin of {margin}. The intervals allow for the early stop."
        )
    });
    if !results.notes.is_empty() {
        let notes = results.notes.iter().map(|note| format!("Note: {note}."));
        blocks.extend([Block::Section("Notes"), Block::List(notes.collect())]);
    }
    let host = run.host.iter().map(ToString::to_string);
    Document {
        facts: host.chain([method]).chain(sequential).collect(),
        warnings: Vec::from_iter(doubt::all(results, run).into_iter().map(warning::text)),
        blocks,
        answer: (!standings.races.is_empty()).then(|| match Verdict::of(results) {
            Some(verdict) => gate::answer(standings, &verdict),
            None => answer(),
        }),
        ..Document::new(title)
    }
}

/// In the order of a terminal, which has what matters most last.
fn details(standings: &Standings, by_kind: &[Advice]) -> Vec<Block> {
    let (main, sweeps) = (standings.main_races(), standings.sweeps());
    let charts = sweeps.iter().map(|sweep| charts::speed_by_work(sweep));
    let mut blocks: Vec<_> = charts.map(Block::Chart).collect();
    blocks.extend(charts::sections(&main));

    let is_all_sweeps = standings.is_all_sweeps();
    let is_shown =
        |race: &&Race| !is_all_sweeps && main.iter().any(|main| main.situation == race.situation);
    let (shown, lesser): (Vec<_>, Vec<_>) = standings.races.iter().partition(is_shown);
    let section = Block::Section("Verdicts and tables");
    let lesser_section = Block::LesserSection("Verdicts and tables, with work");
    for (section, races) in [(section, shown), (lesser_section, lesser)] {
        if !races.is_empty() {
            blocks.push(section);
            blocks.extend(tables::section(&races));
        }
    }

    if !sweeps.is_empty() {
        blocks.push(Block::Section("Speed against work, and overhead"));
        for Advice { standings, .. } in by_kind {
            let races = standings.sweeps().concat();
            // Otherwise the answer has this very grid.
            if races.len() > grid::MOST_ROWS * usize::from(standings.is_all_sweeps()) {
                blocks.push(Block::Grid(grid::of(standings, &races, true, &[]).whole()));
            }
        }
        let overhead =
            "Overhead is the share of a round that would be saved if waiting cost nothing.";
        blocks.push(Block::Text(overhead.to_owned()));
        if by_kind.iter().any(|advice| advice.crossovers.len() > 1) {
            let crossovers = by_kind.iter().flat_map(|advice| &advice.crossovers);
            blocks.push(Block::List(crossovers.map(crossover::sentence).collect()));
        }
    }
    blocks
}

pub(super) fn rows(results: &Results) -> Vec<Row> {
    rows_with(results, &kinds::own_parameters(), &kinds::metrics())
}

/// With a column for each of these parameters and metrics, besides those that every race has.
pub(super) fn rows_with(results: &Results, own: &[&Parameter], metrics: &[&Metric]) -> Vec<Row> {
    let shared = parameters(&[]);
    let row = |cell: &Cell| {
        let (situation, summary) = (&cell.situation, &cell.summary);
        let parameter = |it: &&Parameter| {
            let value = value_of(&situation.values, it);
            (it.field, value.map(|value| it.unit.saved(value)).into())
        };
        let mut row: Row = vec![
            ("workload", situation.workload.as_str().into()),
            ("backend", cell.name().into()),
        ];
        row.extend(shared.iter().map(parameter));
        row.extend([
            ("pinned", results.pinned.into()),
            ("trials", cell.trials.len().into()),
            ("ns_per_round", summary.median.median.into()),
            ("ns_per_round_low", summary.median.low.into()),
            ("ns_per_round_high", summary.median.high.into()),
            ("cpu_ns_per_round", summary.median_cpu_time.into()),
            ("switches_per_round", summary.switches.into()),
            ("latency_samples", summary.latency.samples.into()),
            ("latency_p50_ns", summary.latency.p50.into()),
            ("latency_p99_ns", summary.latency.p99.into()),
            ("latency_p999_ns", summary.latency.p999.into()),
            ("latency_max_ns", summary.latency.max.into()),
        ]);
        for it in metrics {
            let value = cell.metric(it).map(|value| it.unit.saved(value));
            row.push((it.field, value.into()));
        }
        row.extend(own.iter().map(parameter));
        row
    };
    results.cells.iter().map(row).collect()
}
