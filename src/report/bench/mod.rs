//! The report of a `bench` run.

mod charts;
#[cfg(test)]
mod noise_tests;
mod verdict;
pub(super) mod warning;

use super::document::{Block, Document, Table};
use super::render::csv::Row;
use super::units::{self, MISSING, counted, figure, time};
use crate::record::Run;
use crate::record::bench::{Bench, Cell, Role, Situation};
use crate::stats::{ALPHA, Ratio};

/// The backend that speeds are relative to, where it ran.
const BASELINE: &str = "pthread";

pub(super) fn document(bench: &Bench, run: &Run) -> Document {
    let situations = bench.situations();
    let mut document = Document::new("Barrier race");
    document.verdicts = verdict::all(&situations);
    document.facts = facts(bench, run);
    document.warnings = warning::all(bench, run)
        .iter()
        .map(ToString::to_string)
        .collect();
    document
        .blocks
        .extend(charts::all(bench).into_iter().map(Block::Chart));
    for cells in &situations {
        document.push(Block::Heading(describe(&cells[0].situation)));
        document.push(Block::Table(table(cells)));
    }
    if !situations.is_empty() {
        document.push(Block::Text(
            "Time, CPU and context switches are medians per round. Speed is the geometric mean of paired trials."
                .into(),
        ));
    }
    if bench.cells.iter().any(|cell| cell.role == Role::Ring) {
        document.push(Block::Text(
            "A ring's players run several rounds at a stretch, so its latencies, in brackets, do not compare with a barrier's."
                .into(),
        ));
    }
    document.blocks.extend(
        bench
            .notes
            .iter()
            .map(|note| Block::Text(format!("Note: {note}."))),
    );
    document
}

/// `ship, 4 threads, beside 2 busy`.
pub(crate) fn describe(situation: &Situation) -> String {
    let threads = counted(situation.threads as u64, "thread");
    format!(
        "{}, {threads}, {}",
        situation.workload,
        surroundings(situation)
    )
}

fn surroundings(situation: &Situation) -> String {
    let load = match situation.load {
        0 => "idle".to_owned(),
        load => format!("beside {load} busy"),
    };
    match (situation.work_ns as f64, situation.imbalance * 100.0) {
        (0.0, _) => load,
        (work, 0.0) => format!("{load}, work {}", time(work)),
        (work, swing) => format!("{load}, work {} ± {}%", time(work), swing as f32),
    }
}

fn facts(bench: &Bench, run: &Run) -> Vec<String> {
    let trials: usize = bench.cells.iter().map(|cell| cell.trials.len()).sum();
    let method = format!(
        "{}, each checked; workers {}; seed {}.",
        counted(trials as u64, "timed trial"),
        if bench.pinned { "pinned" } else { "not pinned" },
        bench.seed
    );
    run.host.iter().map(units::host).chain([method]).collect()
}

fn table(cells: &[&Cell]) -> Table {
    let baseline = cells
        .iter()
        .find(|cell| cell.backend == BASELINE)
        .unwrap_or(&cells[0]);
    let row = |cell: &&Cell| {
        let interval = cell.ns_per_round.interval();
        let speed = Ratio::of_speeds(&cell.times(), &baseline.times(), ALPHA);
        let latency = |ns: Option<u64>| match ns.map(|ns| time(ns as f64)) {
            Some(text) if cell.role == Role::Ring => format!("({text})"),
            text => text.unwrap_or(MISSING.into()),
        };
        let percentiles = cell.latency_ns;
        let mut row = vec![
            cell.backend.clone()
                + if cell.role == Role::Floor {
                    " (floor)"
                } else {
                    ""
                },
            time(cell.ns_per_round.median),
            interval.map_or(MISSING.into(), |(low, high)| units::time_range(low, high)),
            speed.map_or(MISSING.into(), |speed| figure(speed.mean) + "x"),
            time(cell.cpu_ns_per_round),
            cell.switches_per_round.map_or(MISSING.into(), figure),
        ];
        row.extend(
            [
                percentiles.p50,
                percentiles.p99,
                percentiles.p999,
                percentiles.max,
            ]
            .map(latency),
        );
        row
    };
    let mut sorted = cells.to_vec();
    sorted.sort_by(|a, b| a.ns_per_round.median.total_cmp(&b.ns_per_round.median));
    let speed = format!("vs {}", baseline.backend);
    let header = [
        "backend",
        "time",
        "95% interval",
        &speed,
        "CPU",
        "switches",
        "p50",
        "p99",
        "p99.9",
        "max",
    ];
    Table::new(header, sorted.iter().map(row))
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
        ]
    };
    bench.cells.iter().map(row).collect()
}
