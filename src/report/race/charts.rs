//! The charts of a `bench` run.

use crate::grouping::{grouped_by, sorted_by};
use crate::race::judge::Race;
use crate::race::{Cell, Role, THREADS, WORK};
use crate::report::chart::{Bar, Chart, Plot, Point, Scale, Series};
use crate::report::document::Block;
use crate::units::{round_time, time_unit};

/// The charts of these races, each kind in a section of its own.
pub(super) fn sections(races: &[&Race]) -> Vec<Block> {
    let place = |race: &Race| race.situation.without(&THREADS);
    let at_full_speed = races.iter().copied().filter(|it| !it.situation.is_paced());
    let groups = grouped_by(at_full_speed, place);
    let times = groups.iter().map(|races| match races[..] {
        [race] => time_bars(race, "round"),
        _ => time_by_threads(races),
    });
    let latencies = races.iter().filter_map(|race| latency(race));
    let cpu_times = groups.iter().map(|races| wall_against_cpu(races));
    let mut blocks = section("Time per round, with 95% intervals", times);
    let by_rate = super::rate::charts(races).into_iter();
    blocks.extend(section("Latency and CPU time against the rate", by_rate));
    blocks.extend(section("Latency", latencies));
    blocks.extend(section("Wall time against CPU time", cpu_times));
    blocks
}

/// Nothing, if there are no charts.
fn section(title: &'static str, charts: impl Iterator<Item = Chart>) -> Vec<Block> {
    let mut blocks = Vec::from_iter(charts.map(Block::Chart));
    if !blocks.is_empty() {
        blocks.insert(0, Block::Section(title));
    }
    blocks
}

/// One series to each backend that has any points.
pub(in crate::report) fn by_backend(
    races: &[&Race],
    points: impl Fn(&Race, &Cell) -> Vec<Point>,
) -> Vec<Series> {
    let cells = (races.iter()).flat_map(|&race| race.cells.iter().map(move |&cell| (race, cell)));
    let series = |own: Vec<(&Race, &Cell)>| {
        let points = own.iter().flat_map(|(race, cell)| points(race, cell));
        let points = sorted_by(points, |point| point.x);
        let name = own[0].1.name().to_owned();
        (!points.is_empty()).then_some(Series { name, points })
    };
    let backends = grouped_by(cells, |(_, cell)| cell.name());
    backends.into_iter().filter_map(series).collect()
}

fn without_threads(races: &[&Race]) -> String {
    races[0].situation.without(&THREADS).to_string()
}

pub(super) fn speed_by_work(sweep: &[&Race]) -> Chart {
    // No work has no place on a logarithmic axis, so it stands a decade before the least.
    let x = |race: &Race| match race.situation.count(&WORK) {
        0 => sweep[1].situation.get(&WORK) / 10.0,
        work => work as f64,
    };
    let mark = |race: &&Race| match race.situation.count(&WORK) {
        0 => (x(race), "none".to_owned()),
        _ => (x(race), round_time(x(race))),
    };
    let point = |race: &Race, cell: &Cell| {
        let speed = race.test.alone().speed(cell.times(), race.baseline.times());
        vec![Point {
            x: x(race),
            y: race.speed(cell),
            interval: speed.map(|speed| (speed.low, speed.high)),
        }]
    };
    let scale = match sweep.len() {
        ..=6 => Scale::Marked(sweep.iter().map(mark).collect()),
        _ => Scale::Nanoseconds,
    };
    Chart::Plot(Plot {
        title: format!("Speed against work: {}", sweep[0].situation.without(&WORK)),
        x: scale.titled("work between waits"),
        y: Scale::Ratio.titled(format!("speed against {}", sweep[0].baseline.name())),
        joined: true,
        series: by_backend(sweep, point),
    })
}

pub(in crate::report) fn time_bars(race: &Race, round: &str) -> Chart {
    let cells = sorted_by(race.cells.clone(), |cell| cell.time());
    let (scale, unit) = time_unit(cells[(cells.len() - 1) / 2].time());
    let bar = |cell: &Cell| Bar {
        label: cell.name().to_owned(),
        value: cell.time() / scale,
        interval: (race.interval(cell)).map(|(low, high)| (low / scale, high / scale)),
    };
    Chart::Bars {
        title: race.situation.to_string(),
        axis: format!("{unit} per {round}"),
        bars: cells.into_iter().map(bar).collect(),
    }
}

fn time_by_threads(races: &[&Race]) -> Chart {
    let threads = |race: &Race| race.situation.get(&THREADS);
    let mark = |race: &&Race| (threads(race), threads(race).to_string());
    let point = |race: &Race, cell: &Cell| {
        vec![Point {
            x: threads(race),
            y: cell.time(),
            interval: race.interval(cell),
        }]
    };
    Chart::Plot(Plot {
        title: without_threads(races),
        x: Scale::Marked(races.iter().map(mark).collect()).titled("threads"),
        y: Scale::Nanoseconds.titled("time per round"),
        joined: true,
        series: by_backend(races, point),
    })
}

/// The axis is the rarity of a latency, so that each further nine takes the same width.
fn latency(race: &Race) -> Option<Chart> {
    let curve = |_: &Race, cell: &Cell| {
        let histogram = (cell.latencies.as_ref()).filter(|_| cell.backend.role != Role::Ring);
        let point = |one_in: u64| {
            Some(Point {
                x: one_in as f64,
                y: histogram?.exceeded_by(one_in)?.max(1) as f64,
                interval: None,
            })
        };
        let rarities = [2, 4, 10, 30, 100, 300, 1000, 3000, 10_000];
        rarities.into_iter().filter_map(point).collect()
    };
    let marks = [
        (2.0, "50%"),
        (10.0, "90%"),
        (100.0, "99%"),
        (1e3, "99.9%"),
        (1e4, "99.99%"),
    ];
    let plot = Plot {
        title: race.situation.to_string(),
        x: Scale::Marked(marks.map(|(x, text)| (x, text.into())).into()).titled("percentile"),
        y: Scale::Nanoseconds.titled(match race.situation.is_paced() {
            true => "time from due to received",
            false => "time from round to round",
        }),
        joined: true,
        series: by_backend(&[race], curve),
    };
    (!plot.series.is_empty()).then_some(Chart::Plot(plot))
}

fn wall_against_cpu(races: &[&Race]) -> Chart {
    let point = |_: &Race, cell: &Cell| {
        vec![Point {
            x: cell.summary.cpu_time.max(1.0),
            y: cell.time(),
            interval: None,
        }]
    };
    Chart::Plot(Plot {
        title: without_threads(races) + ", a point to each thread count",
        x: Scale::Nanoseconds.titled("CPU time per round"),
        y: Scale::Nanoseconds.titled("wall time per round"),
        joined: false,
        series: by_backend(races, point),
    })
}
