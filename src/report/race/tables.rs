//! Each situation's figures in full.

use super::grid::bounded_speed;
use super::{rate, verdict};
use crate::grouping::{distinct, sorted_by};
use crate::race::judge::Race;
use crate::race::{Cell, Role, THREADS};
use crate::report::document::{Block, Table};
use crate::stats::{Percentiles, two_speeds};
use crate::trial::Metric;
use crate::units::{MISSING, counted, figure, time, time_range};

const SPEED_COLUMN: usize = 3;

/// The races' tables, what it takes to read them, and their verdicts.
pub(in crate::report) fn section(races: &[&Race]) -> impl Iterator<Item = Block> {
    let contested = races
        .iter()
        .filter(|race| race.cells.len() > 1 || has_latency(race.baseline));
    let verdicts = Vec::from_iter(contested.map(|it| verdict::sentence(it)));
    let verdicts = (!verdicts.is_empty()).then_some(Block::List(verdicts));
    let at_full_speed = Vec::from_iter(races.iter().copied().filter(|it| !it.situation.is_paced()));
    let blocks = figures(&at_full_speed).into_iter();
    blocks.chain(rate::tables(races)).chain(verdicts)
}

/// For races at full speed: their tables, and what it takes to read them.
pub(in crate::report) fn figures(races: &[&Race]) -> Vec<Block> {
    let tables = races.iter().flat_map(|race| of(race));
    tables.chain(legend(races)).collect()
}

/// Latencies are known only of our own threads.
fn has_latency(cell: &Cell) -> bool {
    cell.situation.has(&THREADS)
}

/// Those of its kind that its workload gives.
fn metrics(race: &Race) -> Vec<&'static Metric> {
    let is_given = |metric: &&Metric| race.cells.iter().any(|it| it.metric(metric).is_some());
    race.kind()
        .metrics
        .iter()
        .copied()
        .filter(is_given)
        .collect()
}

fn of(race: &Race) -> impl Iterator<Item = Block> {
    let cells = sorted_by(race.cells.clone(), |cell| cell.time());
    let (against, metrics) = (format!("vs {}", race.baseline.name()), metrics(race));
    let mut header = vec![
        race.kind().noun,
        "time",
        "95% interval",
        &against,
        "CPU",
        "switches",
    ];
    header.extend(metrics.iter().map(|metric| metric.heading));
    let mut lesser = vec![&*against];
    if has_latency(race.baseline) {
        header[0] = "backend";
        header.extend(["p50", "p99", "p99.9", "max"]);
        lesser = vec!["p99.9", "p50", "max", "switches", "p99"];
        lesser.extend(metrics.first().map(|_| "CPU"));
    }
    let mut table =
        Table::new(header, cells.iter().map(|cell| row(race, cell))).with_lesser(lesser);
    if cells.len() == 1 && !has_latency(race.baseline) {
        for row in [&mut table.header].into_iter().chain(&mut table.rows) {
            row.remove(SPEED_COLUMN);
        }
    }
    let notes = cells.into_iter().filter_map(two_speeds_note);
    let heading = Block::Heading(race.situation.to_string());
    let blocks = [heading, Block::Table(table)];
    blocks.into_iter().chain(notes.map(Block::Text))
}

fn row(race: &Race, cell: &Cell) -> Vec<String> {
    let latency = |ns: Option<u64>| match ns.map(|ns| time(ns as f64)) {
        Some(text) if cell.backend.role == Role::Ring => format!("({text})"),
        text => text.unwrap_or(MISSING.into()),
    };
    let mark = match cell.was_stopped() {
        true => ">",
        false => two_speeds(cell.times()).map_or("", |_| "~"),
    };
    let mut row = vec![
        match cell.backend.role {
            Role::Floor => format!("{} (floor)", cell.name()),
            _ => cell.name().to_owned(),
        },
        format!("{mark}{}", time(cell.time())),
        (race.interval(cell)).map_or(MISSING.into(), |(low, high)| time_range(low, high)),
        bounded_speed(race, cell),
        time(cell.summary.cpu_time),
        cell.summary.switches.map_or(MISSING.into(), figure),
    ];
    for metric in metrics(race) {
        let shown = cell.metric(metric).map(|value| metric.unit.shown(value));
        row.push(shown.unwrap_or(MISSING.into()));
    }
    if has_latency(cell) {
        row.extend(percentiles(cell).map(latency));
    }
    row
}

fn percentiles(cell: &Cell) -> [Option<u64>; 4] {
    let it: Percentiles = cell.summary.latency;
    [it.p50, it.p99, it.p999, it.max]
}

fn two_speeds_note(cell: &Cell) -> Option<String> {
    let [fast, slow] = two_speeds(cell.times())?.map(|group| {
        let trials = counted(group.trials as u64, "trial");
        format!("{} in {trials}", time(group.time))
    });
    let name = cell.name();
    Some(format!("~ {name} has two speeds: {fast}, and {slow}."))
}

fn legend(races: &[&Race]) -> Option<Block> {
    type Holds = fn(&Cell) -> bool;
    let sentences: [(Holds, _); 4] = [
        (
            |_| true,
            "All is per round. Time and CPU are geometric means, so the ratio of two times is the speed.",
        ),
        (
            |cell| two_speeds(cell.times()).is_some(),
            "Two speeds usually come from where threads land: ours without --pin, or a virtual machine's cores.",
        ),
        (
            |cell| percentiles(cell).contains(&None),
            "A percentile is missing if fewer than 10 samples lie beyond it; a longer --trial-time gives more.",
        ),
        (
            |cell| cell.backend.role == Role::Ring,
            "Latencies in brackets are not a barrier's: those players run several rounds at a stretch.",
        ),
    ];
    let cells = || races.iter().flat_map(|race| &race.cells);
    let applies = |holds: Holds| cells().any(|it| has_latency(it) && holds(it));
    let wanted = sentences.iter().filter(|it| applies(it.0));
    let metrics = races.iter().flat_map(|race| metrics(race));
    let text = distinct(wanted.map(|it| it.1).chain(metrics.map(|it| it.legend)));
    (!text.is_empty()).then(|| Block::Text(text.join(" ")))
}
