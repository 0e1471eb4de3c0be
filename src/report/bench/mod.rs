//! The report of a `bench` run.

mod advice;
pub(super) mod charts;
mod crossover;
pub(super) mod grid;
#[cfg(test)]
mod made_up;
pub(super) mod matchup;
mod naming;
#[cfg(test)]
mod noise_tests;
pub(super) mod results;
mod tables;
pub(super) mod verdict;
pub(super) mod warning;

pub(crate) use naming::describe;

use super::document::{Block, Document};
use super::render::csv::Row;
use super::units::{self, counted, round_percent};
use crate::record::Run;
use crate::record::bench::{Bench, Cell};
use advice::KindAdvice;
use crossover::Crossover;
use results::{Race, Results};

pub(super) fn document(bench: &Bench, run: &Run) -> Document {
    let results = Results::new(bench, run);
    let mut document = Document::new(naming::title(&results));
    let pinned = if bench.pinned { "pinned" } else { "not pinned" };
    let trials = counted(trials(bench), "timed trial");
    document.facts = facts(
        bench,
        run,
        &format!("{trials}, each checked; workers {pinned}"),
    );
    let warnings = warning::all(bench, run);
    document.warnings = warnings.iter().map(ToString::to_string).collect();
    if !results.races.is_empty() {
        let kinds = results.by_kind();
        let by_kind = Vec::from_iter(kinds.iter().map(KindAdvice::new));
        document.answer = Some(advice::answer(&by_kind));
        document.blocks = details(&results, &by_kind);
    }
    document.blocks.extend(notes(&bench.notes));
    document
}

pub(super) fn notes(notes: &[String]) -> Vec<Block> {
    let sentences = notes.iter().map(|note| format!("Note: {note}."));
    match notes {
        [] => Vec::new(),
        _ => vec![Block::Section("Notes"), Block::List(sentences.collect())],
    }
}

/// In the order of a terminal, which has what matters most last.
fn details(results: &Results, by_kind: &[KindAdvice]) -> Vec<Block> {
    let (main, sweeps) = (results.main_races(), results.sweeps());
    let charts = sweeps.iter().map(|sweep| charts::speed_by_work(sweep));
    let mut blocks: Vec<_> = charts.map(Block::Chart).collect();
    blocks.extend(charts::sections(&main));

    let is_shown = |race: &&Race| {
        !results.is_all_sweeps() && main.iter().any(|main| main.situation == race.situation)
    };
    let (shown, lesser): (Vec<_>, Vec<_>) = results.races.iter().partition(is_shown);
    for (section, races) in [
        (Block::Section("Verdicts and tables"), shown),
        (
            Block::LesserSection("Verdicts and tables, with work"),
            lesser,
        ),
    ] {
        if !races.is_empty() {
            blocks.push(section);
            blocks.extend(races.iter().flat_map(|race| tables::of(race)));
            let verdicts = races.iter().map(|race| verdict::sentence(race));
            blocks.extend([tables::legend(&races), Block::List(verdicts.collect())]);
        }
    }

    if !sweeps.is_empty() {
        blocks.push(Block::Section("Speed against work, and overhead"));
        for KindAdvice { results, .. } in by_kind {
            let races = results.sweeps().concat();
            // Otherwise the answer has this very grid.
            if races.len()
                > if results.is_all_sweeps() {
                    grid::MOST_ROWS
                } else {
                    0
                }
            {
                blocks.push(Block::Grid(grid::of(results, &races, true)));
            }
        }
        let overhead =
            "Overhead is the share of a round that would be saved if waiting cost nothing.";
        blocks.push(Block::Text(overhead.to_owned()));
        if by_kind.iter().any(|advice| advice.crossovers.len() > 1) {
            let crossovers = by_kind.iter().flat_map(|advice| &advice.crossovers);
            blocks.push(Block::List(crossovers.map(Crossover::sentence).collect()));
        }
    }
    blocks
}

pub(super) fn trials(bench: &Bench) -> u64 {
    let counts = bench.cells.iter().map(|cell| cell.trials.len() as u64);
    counts.sum()
}

pub(super) fn facts(bench: &Bench, run: &Run, method: &str) -> Vec<String> {
    let method = format!("{method}; seed {}.", bench.seed);
    let sequential = bench.margin.map(|margin| {
        let margin = round_percent(margin);
        format!(
            "Run until decided, with a margin of {margin}. The intervals allow for the early stop."
        )
    });
    let host = run.host.iter().map(units::host);
    host.chain([method]).chain(sequential).collect()
}

pub(super) fn rows(bench: &Bench) -> Vec<Row> {
    let row = |cell: &Cell| {
        vec![
            ("workload", cell.situation.workload.as_str().into()),
            ("backend", cell.backend.clone().into()),
            ("threads", cell.situation.threads.into()),
            ("load", cell.situation.load.into()),
            ("work_ns", cell.situation.work_ns.into()),
            ("imbalance", cell.situation.imbalance.into()),
            ("pinned", bench.pinned.into()),
            ("trials", cell.trials.len().into()),
            ("ns_per_round", cell.ns_per_round.median.into()),
            ("ns_per_round_low", cell.ns_per_round.low.into()),
            ("ns_per_round_high", cell.ns_per_round.high.into()),
            ("cpu_ns_per_round", cell.cpu_ns_per_round.into()),
            ("switches_per_round", cell.switches_per_round.into()),
            ("latency_samples", cell.latency_ns.samples.into()),
            ("latency_p50_ns", cell.latency_ns.p50.into()),
            ("latency_p99_ns", cell.latency_ns.p99.into()),
            ("latency_p999_ns", cell.latency_ns.p999.into()),
            ("latency_max_ns", cell.latency_ns.max.into()),
            ("fairness", cell.fairness.into()),
            ("longest_wait_ns", cell.longest_wait_ns.into()),
        ]
    };
    bench.cells.iter().map(row).collect()
}
