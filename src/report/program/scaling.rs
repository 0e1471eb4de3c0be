//! How a program's time changes with the values of `--parameter`.

use crate::grouping::{distinct, grouped_by};
use crate::program::record::{COMMANDS, Program, situation};
use crate::race::judge::{Race, Standings};
use crate::race::{Cell, Identity, LOAD, Results};
use crate::report::chart::{Chart, Plot, Point, Scale};
use crate::report::document::Finding;
use crate::report::race::{charts, grid, verdict};
use crate::units::and_list;

/// More would push the grid off the screen.
const MOST_VERDICTS: usize = 4;

/// The settings took turns too, so they are judged as contenders are. There must be a race.
pub(super) fn finding(program: &Program, standings: &Standings) -> Finding {
    let cells = || program.results.cells.iter();
    let has_rivals = distinct(cells().map(Cell::name)).len() > 1;
    let transposed = |cell: &Cell| {
        let name = if has_rivals { cell.name() } else { "" };
        Cell {
            backend: Identity::named(&cell.situation.workload),
            situation: situation(&COMMANDS, name, cell.situation.count(&LOAD)),
            ..cell.clone()
        }
    };
    let results = Results {
        cells: cells().map(transposed).collect(),
        margin: program.results.margin,
        ..Results::default()
    };
    let by_setting = Standings::new(&results, standings.run);
    let races = Vec::from_iter(&by_setting.races);
    let verdict = |race: &&Race| format!("For {}", verdict::sentence(race));
    Finding {
        subject: "setting",
        grid: Some(grid::of(&by_setting, &races, false, &[])),
        advice: races.iter().take(MOST_VERDICTS).map(verdict).collect(),
    }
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
