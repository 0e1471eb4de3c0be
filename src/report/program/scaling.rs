//! How a program's time changes with the values of `--parameter`.

use crate::grouping::{distinct, grouped_by};
use crate::program::record::{PEAK_MEMORY, Program, situation};
use crate::race::judge::{Race, Standings};
use crate::race::{Cell, Identity, Kind, LOAD, Results};
use crate::report::chart::{Chart, Plot, Point, Scale};
use crate::report::document::Finding;
use crate::report::race::{charts, grid, verdict};
use crate::units::and_list;

static SETTINGS: Kind = Kind {
    baselines: &[],
    metrics: &[&PEAK_MEMORY],
    ..Kind::new("program", "setting")
};

/// More would push the grid off the screen.
const MOST_VERDICTS: usize = 4;

/// The settings took turns too, so these results have them as the contenders.
pub(super) fn by_setting(program: &Program) -> Results {
    let cells = || program.results.cells.iter();
    let has_rivals = distinct(cells().map(Cell::name)).len() > 1;
    let transposed = |cell: &Cell| {
        let name = if has_rivals { cell.name() } else { "" };
        Cell {
            backend: Identity::named(&cell.situation.workload),
            situation: situation(&SETTINGS, name, cell.situation.count(&LOAD)),
            ..cell.clone()
        }
    };
    Results {
        cells: cells()
            .filter(|_| !program.parameters.is_empty())
            .map(transposed)
            .collect(),
        margin: program.results.margin,
        ..Results::default()
    }
}

/// None unless there was a sweep.
pub(super) fn finding(by_setting: &Standings) -> Option<Finding> {
    let races = Vec::from_iter(&by_setting.races);
    let order = Vec::from_iter(races.first()?.cells.iter().map(|it| it.name()));
    let verdict = |race: &&Race| {
        let label = if race.situation.workload.is_empty() {
            "When"
        } else {
            "For"
        };
        format!("{label} {}", verdict::sentence(race))
    };
    Some(Finding {
        subject: SETTINGS.noun,
        grid: Some(grid::of(by_setting, &races, false, &[]).in_order(&order)),
        advice: races.iter().take(MOST_VERDICTS).map(verdict).collect(),
    })
}

/// One to each load.
pub(super) fn curves(program: &Program, races: &[&Race]) -> Vec<Chart> {
    let settings = distinct(races.iter().map(|it| &*it.situation.workload));
    let labels = match &program.parameters[..] {
        [only] => only.values.clone(),
        _ => settings.iter().map(|&it| it.to_owned()).collect(),
    };
    // The axis is logarithmic. Values that have no place on it stand at equal steps.
    let numbers = labels
        .iter()
        .map(|it| it.parse().ok().filter(|it| (1e-3..1e15).contains(it)));
    let steps = || Vec::from_iter((0..labels.len()).map(|it| 1.1f64.powi(it as i32)));
    let places: Vec<f64> = numbers.collect::<Option<_>>().unwrap_or_else(steps);
    let point = |race: &Race, cell: &Cell| {
        let index = settings
            .iter()
            .position(|&it| it == race.situation.workload);
        let (y, interval) = (cell.time(), race.interval(cell));
        Vec::from_iter(
            index
                .and_then(|it| places.get(it))
                .map(|&x| Point { x, y, interval }),
        )
    };
    let names = and_list(&Vec::from_iter(
        program.parameters.iter().map(|it| &it.name),
    ));
    let curve = |races: Vec<&Race>| {
        let load = races[0].situation.label(&LOAD).unwrap_or_default();
        Chart::Plot(Plot {
            title: format!("Time against {names}: {load}"),
            x: Scale::Marked(places.iter().copied().zip(labels.clone()).collect()).titled(&names),
            y: Scale::Nanoseconds.titled("time per run"),
            joined: true,
            series: charts::by_backend(&races, point),
        })
    };
    let by_load = grouped_by(races.iter().copied(), |it| it.situation.count(&LOAD));
    by_load.into_iter().map(curve).collect()
}
