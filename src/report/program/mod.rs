//! The report of a program's race.

mod advice;
mod barriers;
mod scaling;
#[cfg(test)]
mod tests;
mod threads;

use super::command::Command;
use super::document::{Answer, Block, Document, Finding};
use super::race::{self, charts, grid, tables};
use super::render::csv::Row;
use crate::host::Run;
use crate::program::record::{Checked, OtherOutput, PEAK_MEMORY, Program};
use crate::program::sweep::Swept;
use crate::race::judge::Standings;
use crate::race::{Cell, LOAD};
use crate::units::and_list;

pub(super) fn document(program: &Program, run: &Run) -> Document {
    let standings = Standings::new(&program.results, run);
    let races = Vec::from_iter(&standings.races);
    let by_setting = scaling::by_setting(program);
    let by_setting = Standings::new(&by_setting, run);
    let mut blocks = threads::blocks(program);
    blocks.extend(barriers::blocks(program));
    let names = Vec::from_iter(program.commands.iter().map(|it| &*it.name));
    if !names.is_empty() {
        let line = |name: &&str| format!("{name}: {}", words_of(program, name));
        blocks.push(Block::List(names.iter().map(line).collect()));
    }
    if !program.parameters.is_empty() {
        blocks.extend(
            scaling::curves(program, &races)
                .into_iter()
                .map(Block::Chart),
        );
    }
    if !races.is_empty() {
        blocks.push(Block::Section("Times and verdicts"));
        let contested = races.iter().filter(|race| race.cells.len() > 1);
        blocks.extend(contested.map(|race| Block::Chart(charts::time_bars(race, "run"))));
        let is_plain_sweep = !by_setting.races.is_empty() && races[0].cells.len() == 1;
        let tabled = if is_plain_sweep {
            &by_setting
        } else {
            &standings
        };
        blocks.extend(tables::section(&Vec::from_iter(&tabled.races)));
    }
    blocks.extend(program.last_lines.iter().flat_map(Block::last_lines));

    let method = match program.output_checked {
        _ if program.same_output => "each checked for its exit status and output",
        Some(Checked::All) => "each checked for its exit status and output",
        Some(Checked::SteadyLines | Checked::NoSteadyLine) => {
            "each checked for its exit status, and for the output that does not vary by itself"
        }
        _ => "each checked for its exit status",
    };
    let title = match names[..] {
        [] => format!("Program race: {}", words_of(program, "")),
        _ => format!("Command race: {}", and_list(&names)),
    };
    let answer = || answer(program, &standings, &by_setting);
    let mut document = race::frame(&standings, title, ("timed run", method), blocks, answer);
    if races.is_empty() && program.profile.is_some() {
        document.answer = Some(answer()).filter(|it| !it.findings.is_empty());
    }
    document
}

fn answer(program: &Program, standings: &Standings, by_setting: &Standings) -> Answer {
    let races = Vec::from_iter(&standings.races);
    let has_rivals = races.iter().any(|race| race.cells.len() > 1);
    let (mut advice, next) = advice::of(program, standings, has_rivals);
    advice.extend(program.other_output.iter().map(
        |OtherOutput {
             backend,
             difference,
         }| {
            format!("{backend} changes the output, and so is not advised: {difference}.")
        },
    ));
    let last = |it: &Swept| Some(format!("{}={}", it.name, it.values.last()?));
    if let (Some(_), last @ [_, ..]) = (
        &program.profile,
        &Vec::from_iter(program.parameters.iter().filter_map(last))[..],
    ) {
        advice.push(format!("The profile is of {}.", and_list(last)));
    }
    advice.extend(threads::diagnosis(program, standings.run.cores()));
    advice.extend(barriers::sentence(program));
    if has_rivals {
        advice.extend(unchecked(program).map(String::from));
        if !program.unset.is_empty() {
            let unset = and_list(&program.unset);
            advice.push(format!("The omp- backends ran without your {unset}."));
        }
    }
    advice.extend(race::advice::caveat(standings));

    let mut findings = Vec::from_iter(scaling::finding(by_setting));
    match findings.first_mut() {
        Some(sweep) if !has_rivals => sweep.advice.extend(advice),
        _ if advice.is_empty() => {}
        _ => findings.push(Finding {
            subject: program.kind().noun,
            grid: has_rivals.then(|| grid::of(standings, &races, false, &[])),
            advice,
        }),
    }
    Answer { findings, next }
}

fn unchecked(program: &Program) -> Option<&'static str> {
    match program.output_checked? {
        Checked::NoOutput => Some("It prints nothing, so its result could not be checked."),
        Checked::NoSteadyLine => Some(
            "Every line that it prints varies by itself, so little or nothing could be checked.",
        ),
        Checked::SteadyLines => Some("Part of its output varies by itself, and was not checked."),
        Checked::NotAsked | Checked::All => None,
    }
}

/// The command of that name, or else the only one.
fn words_of(program: &Program, name: &str) -> Command {
    let named = program.commands.iter().find(|it| it.name == name);
    let words = named.map_or(&program.program, |it| &it.words);
    // Only `env` takes a quoted variable.
    let has_variables = named.is_some() && words.first().is_some_and(|it| it.contains('='));
    Command::default()
        .with(has_variables.then_some("env"))
        .with(words)
}

pub(super) fn rows(program: &Program) -> Vec<Row> {
    let row = |cell: &Cell| {
        let seconds = cell.summary.median.times(1e-9);
        vec![
            ("program", words_of(program, cell.name()).to_string().into()),
            ("backend", cell.name().into()),
            ("load", cell.situation.count(&LOAD).into()),
            ("trials", cell.trials.len().into()),
            ("stopped_trials", cell.stopped_trials().into()),
            ("seconds", seconds.median.into()),
            ("seconds_low", seconds.low.into()),
            ("seconds_high", seconds.high.into()),
            ("cpu_seconds", (cell.summary.median_cpu_time / 1e9).into()),
            ("switches", cell.summary.switches.into()),
            ("peak_bytes", cell.metric(&PEAK_MEMORY).into()),
            ("setting", cell.situation.workload.as_str().into()),
        ]
    };
    program.results.cells.iter().map(row).collect()
}
