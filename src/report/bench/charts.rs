//! The charts of a `bench` run.

use super::{describe, surroundings};
use crate::record::bench::{Bench, Cell, Role, Situation};
use crate::report::chart::{Axis, Chart, Plot, Point, Series};

pub(super) fn all(bench: &Bench) -> Vec<Chart> {
    let sweeps = bench.grouped_by(|cell| Situation {
        threads: 0,
        ..cell.situation.clone()
    });
    let situations = bench.situations();
    let plots = (sweeps.iter().map(|cells| time_by_threads(cells)))
        .chain(situations.iter().map(|cells| latency(cells)))
        .chain(sweeps.iter().map(|cells| wall_against_cpu(cells)));
    plots
        .filter(|plot| !plot.series.is_empty())
        .map(Chart::Plot)
        .collect()
}

/// One series to each backend that has any points.
fn by_backend(cells: &[&Cell], points: impl Fn(&Cell) -> Vec<Point>) -> Vec<Series> {
    let mut all: Vec<Series> = Vec::new();
    for cell in cells {
        match all.iter_mut().find(|series| series.name == cell.backend) {
            Some(series) => series.points.extend(points(cell)),
            None => all.push(Series {
                name: cell.backend.clone(),
                points: points(cell),
            }),
        }
    }
    all.iter_mut()
        .for_each(|series| series.points.sort_by(|a, b| a.x.total_cmp(&b.x)));
    all.retain(|series| !series.points.is_empty());
    all
}

fn sweep(cells: &[&Cell]) -> String {
    format!(
        "{}, {}",
        cells[0].situation.workload,
        surroundings(&cells[0].situation)
    )
}

fn time_by_threads(cells: &[&Cell]) -> Plot {
    let mut counts: Vec<_> = cells.iter().map(|cell| cell.situation.threads).collect();
    counts.sort_unstable();
    counts.dedup();
    let marks = counts
        .iter()
        .map(|&count| (count as f64, count.to_string()))
        .collect();
    let point = |cell: &Cell| {
        let (ns, interval) = (cell.ns_per_round.median, cell.ns_per_round.interval());
        vec![Point {
            x: cell.situation.threads as f64,
            ns,
            interval,
        }]
    };
    Plot {
        topic: "Time per round, with 95% intervals",
        title: sweep(cells),
        x: Axis::Marked {
            title: "threads",
            marks,
        },
        y_title: "time per round",
        joined: true,
        series: by_backend(cells, point),
    }
}

/// The axis is the rarity of a latency, so that each further nine takes the same width.
fn latency(cells: &[&Cell]) -> Plot {
    let curve = |cell: &Cell| {
        let histogram = cell
            .latency_histogram
            .as_ref()
            .filter(|_| cell.role != Role::Ring);
        let point = |one_in: u64| {
            Some(Point {
                x: one_in as f64,
                ns: histogram?.exceeded_by(one_in)? as f64,
                interval: None,
            })
        };
        [2, 4, 10, 30, 100, 300, 1000, 3000, 10_000]
            .into_iter()
            .filter_map(point)
            .collect()
    };
    let marks = [
        (2.0, "50%"),
        (10.0, "90%"),
        (100.0, "99%"),
        (1e3, "99.9%"),
        (1e4, "99.99%"),
    ];
    Plot {
        topic: "Latency",
        title: describe(&cells[0].situation),
        x: Axis::Marked {
            title: "percentile",
            marks: marks.map(|(x, text)| (x, text.into())).into(),
        },
        y_title: "time from round to round",
        joined: true,
        series: by_backend(cells, curve),
    }
}

fn wall_against_cpu(cells: &[&Cell]) -> Plot {
    let point = |cell: &Cell| {
        vec![Point {
            x: cell.cpu_ns_per_round,
            ns: cell.ns_per_round.median,
            interval: None,
        }]
    };
    Plot {
        topic: "Wall time against CPU time, a point to each thread count",
        title: sweep(cells),
        x: Axis::Time {
            title: "CPU time per round",
        },
        y_title: "wall time per round",
        joined: false,
        series: by_backend(cells, point),
    }
}
