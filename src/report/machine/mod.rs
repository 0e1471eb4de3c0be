//! The report of a `machine` run.

mod advice;
mod cores;
#[cfg(test)]
mod tests;

use super::document::{Answer, Block, Document, Finding, Table};
use super::race::{self, tables};
use super::render::csv::Row;
use crate::grouping::{distinct, grouped_by};
use crate::host::Run;
use crate::machine::{ATOMIC, CPUS, KIND, SLEEP, Survey, WAKE};
use crate::race::judge::Standings;
use crate::race::{Cell, THREADS};
use crate::units::{MISSING, counted, figure};

/// The longest of so many samples is at least the p99, 19 times in 20.
const BOUND_P99: u64 = 300;

pub(super) fn document(survey: &Survey, run: &Run) -> Document {
    let standings = Standings::new(&survey.results, run);
    let mut blocks = cores::blocks(survey);
    blocks.extend(wakes(survey).into_iter().flatten());
    blocks.extend(atomics(survey));
    // The heat map has the other pairs.
    let is_shown = |cells: &[&Cell]| cells.len() > 1 || cells[0].situation.workload != WAKE.name;
    let races = Vec::from_iter(standings.races.iter().filter(|it| is_shown(&it.cells)));
    blocks.push(Block::LesserSection("Every figure, with its interval"));
    blocks.extend(tables::figures(&races));
    let answer = || Answer {
        findings: vec![Finding {
            subject: KIND.noun,
            grid: None,
            advice: advice::sentences(survey),
        }],
        next: None,
    };
    let (title, method) = ("What waiting costs here", "on pinned threads");
    race::frame(
        &standings,
        title.into(),
        ("timed trial", method),
        blocks,
        answer,
    )
}

pub(super) fn rows(survey: &Survey) -> Vec<Row> {
    race::rows_with(&survey.results, &[&CPUS, &SLEEP], KIND.metrics)
}

fn wakes(survey: &Survey) -> Option<[Block; 2]> {
    let ways = distinct(survey.cells(&WAKE).map(Cell::name));
    let mut places = vec![(2, false), (2, true), (1, false), (1, true)];
    places.retain(|&(cores, is_busy)| {
        ways.iter()
            .any(|it| survey.wake(it, cores, is_busy).is_some())
    });
    let heading = |&(cores, is_busy): &(usize, bool)| match is_busy {
        true => counted(cores as u64, "busy core"),
        false => counted(cores as u64, "idle core"),
    };
    let row = |&way: &&str| {
        let cells = places.iter().map(|it| survey.wake(way, it.0, it.1));
        let texts = cells.map(|cell| cell.map_or(MISSING.into(), with_tail));
        [way.to_owned()].into_iter().chain(texts).collect()
    };
    let header = ["by".to_owned()]
        .into_iter()
        .chain(places.iter().map(heading));
    let cpus = survey.cells(&WAKE).next()?.situation.label(&CPUS)?;
    let title = format!("Two threads' round trip in µs, with its p99: {cpus}");
    let table = Table::new(header, ways.iter().map(row));
    Some([Block::Heading(title), Block::Table(table)])
}

fn with_tail(cell: &Cell) -> String {
    let (micros, latency) = (|ns: u64| figure(ns as f64 / 1e3), cell.summary.latency);
    let longest = latency.max.filter(|_| latency.samples >= BOUND_P99);
    let bound = longest.map(|max| format!("≤{}", micros(max)));
    let tail = latency.p99.map(micros).or(bound);
    let time = figure(cell.time() / 1e3);
    format!("{time} ({})", tail.unwrap_or(MISSING.into()))
}

fn atomics(survey: &Survey) -> Option<Block> {
    let names = distinct(survey.cells(&ATOMIC).map(Cell::name));
    let row = |cells: Vec<&Cell>| {
        let time = |name: &&str| {
            cells
                .iter()
                .find(|it| it.name() == *name)
                .map(|it| it.time())
        };
        let times = names
            .iter()
            .map(|it| time(it).map_or(MISSING.into(), figure));
        let threads = cells[0].situation.label(&THREADS).unwrap_or_default();
        [threads].into_iter().chain(times).collect()
    };
    let rows = grouped_by(survey.cells(&ATOMIC), |cell| &cell.situation);
    let header = ["ns, on one word"].into_iter().chain(names.iter().copied());
    (!rows.is_empty()).then(|| Block::Table(Table::new(header, rows.into_iter().map(row))))
}
