//! The report of a program's race.

mod advice;
mod profile;
#[cfg(test)]
mod tests;

use super::command::Command;
use super::document::{Answer, Block, Document, Finding};
use super::race::{self, charts, grid, tables};
use super::render::csv::Row;
use crate::host::Run;
use crate::program::record::Program;
use crate::race::judge::Standings;
use crate::race::{Cell, LOAD};
use crate::units::and_list;

pub(super) fn document(program: &Program, run: &Run) -> Document {
    let standings = Standings::new(&program.results, run);
    let races = Vec::from_iter(&standings.races);
    let mut blocks = profile::blocks(&program.barriers);
    if !races.is_empty() {
        blocks.push(Block::Section("Times and verdicts"));
        let charts = races.iter().map(|race| charts::time_bars(race, "run"));
        blocks.extend(charts.map(Block::Chart).chain(tables::section(&races)));
    }
    blocks.extend(program.last_lines.iter().flat_map(Block::last_lines));

    let answer = || {
        let (mut advice, next) = advice::of(program, &standings);
        if !program.unset.is_empty() {
            let unset = and_list(&program.unset);
            advice.push(format!("All of them ran with your {unset} unset."));
        }
        advice.extend(profile::sentence(program, run.cores()));
        advice.extend(race::advice::caveat(&standings));
        let finding = Finding {
            subject: "backend",
            grid: grid::of(&standings, &races, false, &[]),
            advice,
        };
        Answer {
            findings: vec![finding],
            next: Some(next),
        }
    };
    let method = match program.same_output {
        true => "each checked for its exit status and output",
        false => "each checked for its exit status",
    };
    let words = Command::default().with(&program.program);
    let title = format!("Program race: {words}");
    race::frame(&standings, title, ("timed run", method), blocks, answer)
}

pub(super) fn rows(program: &Program) -> Vec<Row> {
    let words = Command::default().with(&program.program).to_string();
    let row = |cell: &Cell| {
        let seconds = cell.summary.median.times(1e-9);
        vec![
            ("program", words.clone().into()),
            ("backend", cell.name().into()),
            ("load", cell.situation.count(&LOAD).into()),
            ("trials", cell.trials.len().into()),
            ("stopped_trials", cell.stopped_trials().into()),
            ("seconds", seconds.median.into()),
            ("seconds_low", seconds.low.into()),
            ("seconds_high", seconds.high.into()),
            ("cpu_seconds", (cell.summary.median_cpu_time / 1e9).into()),
        ]
    };
    program.results.cells.iter().map(row).collect()
}
