//! The report of a program's race.

mod advice;
mod profile;
#[cfg(test)]
mod tests;

use super::bench::results::{Race, Results};
use super::bench::warning::{self, Warning};
use super::bench::{self, charts, describe, grid, verdict};
use super::command::Command;
use super::document::{Answer, Block, Document, Finding, Table};
use super::grid::Grid;
use super::render::csv::Row;
use super::units::{MISSING, and_list, counted, speed, time, time_range};
use crate::record::Run;
use crate::record::bench::Cell;
use crate::record::program::Program;

pub(super) fn document(program: &Program, run: &Run) -> Document {
    let as_bench = program.as_bench();
    let results = Results::new(&as_bench, run);
    let words = Command::default().with(&program.program);
    let mut document = Document::new(format!("Program race: {words}"));
    let checks = match program.same_output {
        true => "for its exit status and output",
        false => "for its exit status",
    };
    let trials = counted(bench::trials(&as_bench), "timed run");
    document.facts = bench::facts(&as_bench, run, &format!("{trials}, each checked {checks}"));
    document.warnings = warnings(program, &results);
    document.blocks = profile::blocks(&program.barriers);
    let races = Vec::from_iter(&results.races);
    if !races.is_empty() {
        document.push(Block::Section("Times and verdicts"));
        (document.blocks).extend(
            races
                .iter()
                .map(|race| Block::Chart(charts::time_bars(race))),
        );
        (document.blocks).extend(races.iter().flat_map(|race| table(program, race)));
        document.push(Block::List(
            races.iter().map(|race| verdict::sentence(race)).collect(),
        ));
        let (mut advice, next) = advice::of(program, &results);
        if !program.unset.is_empty() {
            advice.push(format!(
                "All of them ran with your {} unset.",
                and_list(&program.unset)
            ));
        }
        advice.extend(profile::sentence(program, results.cores()));
        advice.extend((!run.complete).then(|| "All this is from part of a run.".to_owned()));
        let grid = marked_grid(program, &results, &races);
        document.answer = Some(Answer {
            findings: vec![Finding {
                subject: "backend",
                grid,
                advice,
            }],
            next,
        });
    }
    document.blocks.extend(bench::notes(&program.notes));
    (document.blocks).extend(program.last_lines.iter().flat_map(Block::last_lines));
    document
}

/// Whether its time is only a lower bound.
fn was_stopped(program: &Program, cell: &Cell) -> bool {
    let mut own = program.cells.iter();
    let own = own.find(|own| own.backend == cell.backend && own.load == cell.situation.load);
    own.is_some_and(|own| own.stopped_trials() > 0)
}

/// What goes before a speed against the baseline that rests on a stopped run.
fn bound(program: &Program, race: &Race, cell: &Cell) -> &'static str {
    match [cell, race.baseline].map(|cell| was_stopped(program, cell)) {
        [true, false] => "<",
        [false, true] => ">",
        _ => "",
    }
}

fn table(program: &Program, race: &Race) -> [Block; 2] {
    let mut cells = race.cells.clone();
    cells.sort_by(|a, b| a.time().total_cmp(&b.time()));
    let row = |cell: &Cell| {
        let mark = match was_stopped(program, cell) {
            true => ">",
            false if grid::has_two_speeds(cell) => "~",
            false => "",
        };
        vec![
            cell.backend.clone(),
            mark.to_owned() + &time(cell.time()),
            (race.interval(cell)).map_or(MISSING.into(), |(low, high)| time_range(low, high)),
            bound(program, race, cell).to_owned() + &speed(race.speed(cell)),
            time(cell.cpu_time()),
        ]
    };
    let against = format!("vs {}", race.baseline.backend);
    let header = ["backend", "time", "95% interval", &against, "CPU"];
    let table = Table::new(header, cells.into_iter().map(row));
    [
        Block::Heading(describe(race.situation)),
        Block::Table(table),
    ]
}

fn marked_grid(program: &Program, results: &Results, races: &[&Race]) -> Grid {
    let mut grid = grid::of(results, races, false);
    for (row, race) in grid.rows.iter_mut().zip(races) {
        for (square, backend) in row.squares.iter_mut().zip(&grid.backends) {
            if let Some((square, cell)) = square.as_mut().zip(race.cell(backend)) {
                let figure = square.text.find(char::is_numeric).unwrap_or(0);
                square.text.insert_str(figure, bound(program, race, cell));
            }
        }
    }
    grid::fit_one_screen(&mut grid, races, grid::spread);
    grid
}

fn warnings(program: &Program, results: &Results) -> Vec<String> {
    // The stand-ins are always optimised, and a program's threads cannot be pinned.
    let applies = |it: &Warning| !matches!(it, Warning::DebugBuild | Warning::Noisy { .. });
    let usual = warning::all(results.bench, results.run)
        .into_iter()
        .filter(applies);
    let stopped = program.cells.iter().filter_map(|cell| {
        let trial = cell.trials.iter().find(|trial| trial.stopped)?;
        Some(format!(
            "{} with load {}: {} of {} hung or crawled, and had to be stopped after {}",
            cell.backend,
            cell.load,
            cell.stopped_trials(),
            counted(cell.trials.len() as u64, "run"),
            time(1e9 * trial.seconds)
        ))
    });
    usual.map(|it| it.to_string()).chain(stopped).collect()
}

pub(super) fn rows(program: &Program) -> Vec<Row> {
    let words = Command::default().with(&program.program).to_string();
    let derived = program.as_bench().cells.into_iter().zip(&program.cells);
    let cells = derived.map(|(derived, cell)| {
        let seconds = derived.ns_per_round.times(1e-9);
        vec![
            ("program", words.clone().into()),
            ("backend", cell.backend.clone().into()),
            ("load", cell.load.into()),
            ("trials", cell.trials.len().into()),
            ("stopped_trials", cell.stopped_trials().into()),
            ("seconds", seconds.median.into()),
            ("seconds_low", seconds.low.into()),
            ("seconds_high", seconds.high.into()),
            ("cpu_seconds", (derived.cpu_ns_per_round / 1e9).into()),
        ]
    });
    cells.collect()
}
