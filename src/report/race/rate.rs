//! Races at a set `--rate`: the tails and the CPU time against the rate, and who cannot keep up.

use super::charts::by_backend;
use super::grid::bounded_speed;
use crate::grouping::{distinct, grouped_by, sorted_by};
use crate::race::judge::Race;
use crate::race::{Cell, RATE};
use crate::report::chart::{Chart, Plot, Point, Scale};
use crate::report::document::{Block, Table};
use crate::units::{MISSING, and_list, count, percent, time};

const LEGEND: &str = "With a rate, latency runs from when a message was due until it was received. Speeds go by the \
    usual p99, which is the geometric mean of the trials' own. CPU is of one core, and includes the senders' timers.";

/// The races that differ only in their rate, from the lowest.
fn lines<'a, 'b>(races: &[&'a Race<'b>]) -> Vec<Vec<&'a Race<'b>>> {
    let paced = races.iter().copied().filter(|it| it.situation.is_paced());
    let rising = sorted_by(paced, |it| it.situation.get(&RATE));
    let lines = grouped_by(rising, |it| it.situation.without(&RATE));
    let first = |line: &Vec<&Race>| {
        races
            .iter()
            .position(|it| it.situation == line[0].situation)
    };
    sorted_by(lines, |line| first(line).unwrap_or(0) as f64)
}

fn cores(cell: &Cell) -> f64 {
    cell.summary.median_cpu_time / cell.summary.median.median
}

pub(super) fn tables(races: &[&Race]) -> Vec<Block> {
    let row = |race: &Race, cell: &Cell| {
        let latency = cell.summary.latency;
        let shown = |ns: Option<u64>| ns.map_or(MISSING.into(), |ns| time(ns as f64));
        let mut row = vec![
            cell.name().to_owned(),
            count(race.situation.get(&RATE) as u64),
            percent(cell.share_of_rate().min(1.0)),
            time(cell.time()),
            bounded_speed(race, cell),
            percent(cores(cell)),
        ];
        row.extend([latency.p50, latency.p99, latency.p999, latency.max].map(shown));
        row
    };
    let table = |line: Vec<&Race>| {
        let rows = line.iter().flat_map(|race| {
            let cells = sorted_by(race.cells.clone(), |cell| cell.time());
            cells.into_iter().map(|cell| row(race, cell))
        });
        let against = format!("vs {}", line[0].baseline.name());
        let figures = ["CPU", "p50", "p99", "p99.9", "max"];
        let header = ["backend", "rate", "kept up", "usual p99", &against];
        let table = Table::new(header.into_iter().chain(figures), rows);
        [
            Block::Heading(line[0].situation.without(&RATE).to_string()),
            Block::Table(table.with_lesser([&against, "p99", "p99.9", "p50"])),
        ]
    };
    let mut blocks = Vec::from_iter(lines(races).into_iter().flat_map(table));
    if !blocks.is_empty() {
        blocks.push(Block::Text(LEGEND.to_owned()));
    }
    blocks
}

pub(super) fn charts(races: &[&Race]) -> Vec<Chart> {
    type Figure = fn(&Race, &Cell) -> (f64, Option<(f64, f64)>);
    let figures: [(&str, Figure); 2] = [
        ("usual p99 latency", |race, cell| {
            (cell.time(), race.interval(cell))
        }),
        ("CPU time in a second", |_, cell| {
            ((1e9 * cores(cell)).max(1.0), None)
        }),
    ];
    let plot = |line: &[&Race], (title, figure): (&str, Figure)| {
        let rate = |race: &Race| race.situation.get(&RATE);
        let point = |race: &Race, cell: &Cell| {
            let (x, (y, interval)) = (rate(race), figure(race, cell));
            vec![Point { x, y, interval }]
        };
        let marks = line.iter().map(|it| (rate(it), count(rate(it) as u64)));
        Chart::Plot(Plot {
            title: format!("{}: {title}", line[0].situation.without(&RATE)),
            x: Scale::Marked(marks.collect()).titled("messages a second"),
            y: Scale::Nanoseconds.titled(title),
            joined: true,
            series: by_backend(line, point),
        })
    };
    let both = |line: Vec<&Race>| figures.map(|figure| plot(&line, figure));
    lines(races).into_iter().flat_map(both).collect()
}

/// The lowest rate at which anyone falls behind, and the worst there. None at full speed.
pub(super) fn keeping_up(races: &[&Race]) -> Option<String> {
    let rate = |cell: &Cell| cell.situation.get(&RATE);
    let cells = || races.iter().flat_map(|it| it.cells.iter().copied());
    let highest = Some(cells().map(rate).fold(0.0, f64::max)).filter(|&it| it > 0.0)?;
    let behind = sorted_by(cells().filter(|it| it.falls_behind()), |it| {
        it.share_of_rate()
    });
    let behind = sorted_by(behind, |it| rate(it));
    let Some(worst) = behind.first() else {
        return Some(format!(
            "All keep up with {} a second.",
            count(highest as u64)
        ));
    };
    let names = distinct(behind.iter().map(|it| it.name()));
    let subject = if names.len() > 1 { worst.name() } else { "it" };
    let delivered = percent(worst.share_of_rate());
    Some(format!(
        "{} cannot always keep up: {subject} delivers only {delivered} of the rate ({}).",
        and_list(&names),
        worst.situation
    ))
}
