//! Each situation's figures in full.

use super::naming::describe;
use super::results::Race;
use crate::record::bench::{Cell, Kind, Role};
use crate::report::document::{Block, Table};
use crate::report::units::{MISSING, counted, figure, percent, speed, time, time_range};
use crate::stats::{Percentiles, two_speeds};

pub(super) fn of(race: &Race) -> impl Iterator<Item = Block> {
    let mut cells = race.cells.clone();
    cells.sort_by(|a, b| a.time().total_cmp(&b.time()));
    let against = format!("vs {}", race.baseline.backend);
    let header = [
        "backend",
        "time",
        "95% interval",
        &against,
        "CPU",
        "switches",
    ];
    let of_locks = ["fairness", "longest wait"].into_iter();
    let header = header
        .into_iter()
        .chain(of_locks.filter(|_| race.kind() == Kind::Lock));
    let header = header.chain(["p50", "p99", "p99.9", "max"]);
    let mut lesser = vec!["p99.9", "p50", "max", "switches", "p99"];
    lesser.extend((race.kind() == Kind::Lock).then_some("CPU"));
    let table = Table::new(header, cells.iter().map(|cell| row(race, cell))).with_lesser(lesser);
    let notes = cells.into_iter().filter_map(two_speeds_note);
    [
        Block::Heading(describe(race.situation)),
        Block::Table(table),
    ]
    .into_iter()
    .chain(notes.map(Block::Text))
}

fn row(race: &Race, cell: &Cell) -> Vec<String> {
    let latency = |ns: Option<u64>| match ns.map(|ns| time(ns as f64)) {
        Some(text) if cell.role == Role::Ring => format!("({text})"),
        text => text.unwrap_or(MISSING.into()),
    };
    let floor = if cell.role == Role::Floor {
        " (floor)"
    } else {
        ""
    };
    let mark = two_speeds(&cell.times()).map_or("", |_| "~");
    let mut row = vec![
        cell.backend.clone() + floor,
        format!("{mark}{}", time(cell.time())),
        (race.interval(cell)).map_or(MISSING.into(), |(low, high)| time_range(low, high)),
        speed(race.speed(cell)),
        time(cell.cpu_time()),
        cell.switches_per_round.map_or(MISSING.into(), figure),
    ];
    if race.kind() == Kind::Lock {
        let fairness = cell.fairness.map_or(MISSING.into(), percent);
        row.extend([fairness, latency(cell.longest_wait_ns)]);
    }
    row.extend(percentiles(cell).map(latency));
    row
}

fn percentiles(cell: &Cell) -> [Option<u64>; 4] {
    let Percentiles {
        p50,
        p99,
        p999,
        max,
        ..
    } = cell.latency_ns;
    [p50, p99, p999, max]
}

fn two_speeds_note(cell: &Cell) -> Option<String> {
    let [fast, slow] = two_speeds(&cell.times())?.map(|group| {
        format!(
            "{} in {}",
            time(group.time),
            counted(group.trials as u64, "trial")
        )
    });
    Some(format!(
        "~ {} has two speeds: {fast}, and {slow}.",
        cell.backend
    ))
}

/// What it takes to read the tables of these races.
pub(super) fn legend(races: &[&Race]) -> Block {
    let any = |is: fn(&Cell) -> bool| {
        races
            .iter()
            .flat_map(|race| &race.cells)
            .any(|cell| is(cell))
    };
    let sentences = [
        (
            true,
            "All is per round. Time and CPU are geometric means, so the ratio of two times is the speed.",
        ),
        (
            any(|cell| two_speeds(&cell.times()).is_some()),
            "Two speeds usually come from where the threads land, which --pin fixes.",
        ),
        (
            any(|cell| percentiles(cell).contains(&None)),
            "A percentile is missing if fewer than 10 samples lie beyond it; a longer --trial-time gives more.",
        ),
        (
            any(|cell| cell.role == Role::Ring),
            "Latencies in brackets are not a barrier's: those players run several rounds at a stretch.",
        ),
        (
            any(|cell| cell.role == Role::Lock),
            "Fairness is the turns of the thread that had the fewest, over an even share.",
        ),
    ];
    let wanted = sentences
        .into_iter()
        .filter_map(|(is_wanted, text)| is_wanted.then_some(text));
    Block::Text(Vec::from_iter(wanted).join(" "))
}
