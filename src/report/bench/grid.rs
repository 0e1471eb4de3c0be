//! The grid of situations against backends.

use super::naming;
use super::results::{Race, Results};
use crate::grouping::grouped_by;
use crate::record::bench::{Cell, Role};
use crate::report::grid::{Grid, Row, Square};
use crate::report::units::{percent, speed};
use crate::stats::{Ranking, two_speeds};

/// With its caption and the advice, this many rows fill a screen of 24 lines.
pub(crate) const MOST_ROWS: usize = 10;

/// If the races are sweeps, each speed comes with its overhead.
pub(crate) fn of(results: &Results, races: &[&Race], are_sweeps: bool) -> Grid {
    let cores = results.cores().filter(|_| are_sweeps);
    let columns = columns(races);
    let (common, labels) = naming::labels(races);
    let ran = |name: &&String| columns.iter().any(|cell| cell.backend == **name);
    let baseline = results.bench.baseline.as_ref().filter(ran);
    let baseline = baseline.unwrap_or(&races[0].baseline.backend);
    let row = |(race, label): (&&Race, String)| {
        let fastest = fastest(race);
        let square = |cell: &Cell| {
            let is_fastest = fastest.contains(&cell.backend.as_str());
            let marks = [(is_fastest, '*'), (has_two_speeds(cell), '~')].into_iter();
            let marks: String = marks.filter_map(|(is, mark)| is.then_some(mark)).collect();
            let overhead = cores.map(|cores| format!("({})", percent(race.overhead(cell, cores))));
            let overhead = overhead.map_or_else(String::new, |text| format!(" {text:>6}"));
            Square {
                speed: race.speed(cell),
                text: marks + &speed(race.speed(cell)) + &overhead,
                is_fastest,
            }
        };
        let squares = columns.iter().map(|column| race.cell(&column.backend));
        Row {
            label: match &race.baseline.backend {
                other if other != baseline => format!("{label} (vs {other})"),
                _ => label,
            },
            squares: squares.map(|cell| cell.map(square)).collect(),
            is_lesser: false,
        }
    };
    let ever_fastest = |name: &str| races.iter().any(|race| fastest(race).contains(&name));
    let named = |role| {
        (columns.iter().rev())
            .filter(move |cell| cell.role == role)
            .map(|cell| cell.backend.clone())
    };
    let common = Some(common).filter(|common| !common.is_empty());
    let common = common.map_or_else(String::new, |common| format!(": {common}"));
    Grid {
        caption: match cores {
            Some(_) => format!("Speed against {baseline} (and overhead){common}"),
            None => format!("Speed against {baseline}{common}"),
        },
        backends: columns.iter().map(|cell| cell.backend.clone()).collect(),
        lesser: named(Role::Floor)
            .chain((!ever_fastest(baseline)).then(|| baseline.clone()))
            .chain(named(Role::Ring))
            .collect(),
        rows: races.iter().zip(labels).map(row).collect(),
        terms: terms(races, &columns),
    }
}

/// Keeps a terminal to the rows with the highest `interest`.
pub(crate) fn fit_one_screen(grid: &mut Grid, races: &[&Race], interest: impl Fn(&Race) -> f64) {
    let mut order: Vec<_> = races.iter().map(|race| interest(race)).zip(0..).collect();
    order.sort_by(|a, b| b.0.total_cmp(&a.0));
    for (_, row) in order.into_iter().skip(MOST_ROWS) {
        grid.rows[row].is_lesser = true;
    }
}

/// The slowest time over the fastest.
pub(crate) fn spread(race: &Race) -> f64 {
    let times = || race.cells.iter().map(|cell| cell.time());
    times().fold(0.0, f64::max) / times().fold(f64::INFINITY, f64::min)
}

pub(crate) fn has_two_speeds(cell: &Cell) -> bool {
    two_speeds(&cell.times()).is_some()
}

/// A cell of each backend: the candidates from the fastest overall, and then the rest.
fn columns<'a>(races: &[&Race<'a>]) -> Vec<&'a Cell> {
    let speeds =
        |&race: &&Race<'a>| Vec::from_iter(race.cells.iter().map(|&cell| (cell, race.speed(cell))));
    let mut backends = grouped_by(races.iter().flat_map(speeds), |(cell, _)| &cell.backend);
    let is_other = |own: &[(&Cell, f64)]| !own[0].0.role.can_be_advised();
    let score = |own: &[(&Cell, f64)]| own.iter().map(|(_, speed)| speed.ln()).sum::<f64>();
    backends.sort_by(|a, b| (is_other(a).cmp(&is_other(b))).then(score(b).total_cmp(&score(a))));
    backends.into_iter().map(|own| own[0].0).collect()
}

/// The fastest candidate, and each that it does not clearly beat.
fn fastest<'a>(race: &Race<'a>) -> Vec<&'a str> {
    let candidates = race.candidates();
    let times: Vec<_> = candidates.iter().map(|cell| cell.times()).collect();
    let places = Ranking::of(&times, race.test)
        .into_iter()
        .flat_map(|ranking| ranking.fastest);
    places
        .map(|index| candidates[index].backend.as_str())
        .collect()
}

fn terms(races: &[&Race], columns: &[&Cell]) -> Vec<(String, &'static str)> {
    let mut cells = races.iter().flat_map(|race| &race.cells);
    let star = match columns.iter().all(|cell| cell.role.can_be_advised()) {
        true => "fastest, or tied",
        false => "fastest barrier, or tied",
    };
    let marks = [
        (races.iter().any(|race| !fastest(race).is_empty())).then_some(("*", star)),
        (cells.any(|cell| has_two_speeds(cell))).then_some(("~", "has two speeds")),
    ];
    let others = columns.iter().filter_map(|cell| match cell.role {
        Role::Barrier | Role::Channel | Role::ForkJoin | Role::Lock => None,
        Role::Ring => Some((&*cell.backend, "is no barrier")),
        Role::Floor => Some((&*cell.backend, "only spins")),
    });
    let terms = marks.into_iter().flatten().chain(others);
    Vec::from_iter(terms.map(|(term, meaning)| (term.to_owned(), meaning)))
}
