//! What a run must print: the first run's output, but for whatever the untouched program itself varies.

use super::digest::{Difference, Digest};
use super::{Output, from};
use crate::program::record::Checked;
use std::collections::BTreeSet;
use std::io;

/// A column with so many values that vary is taken to vary in every row, as a time for each step does.
const WHOLE_COLUMN: usize = 3;

pub(in crate::program) struct Expected {
    first: Output,
    /// What has differed between untouched runs.
    varies: BTreeSet<Difference>,
    checked: Checked,
}

impl Expected {
    pub(in crate::program) fn new(first: Output) -> io::Result<Self> {
        let checked = match first.stdout.metadata()?.len() {
            0 => Checked::NoOutput,
            _ => Checked::All,
        };
        Ok(Self {
            first,
            varies: BTreeSet::new(),
            checked,
        })
    }

    pub(in crate::program) fn checked(&self) -> Checked {
        self.checked
    }

    /// From another run of the untouched program.
    pub(in crate::program) fn learn(&mut self, output: &Output) -> io::Result<()> {
        if output.first_difference(&self.first)?.is_some() {
            let [first, other] = self.digests(output)?;
            self.varies.extend(first.differences(&other));
            let is_excused = self.excuses();
            let has_steady_row = |table: usize| {
                let is_steady = |row| {
                    !is_excused(Difference::Value {
                        table,
                        column: 0,
                        row,
                    })
                };
                (0..first.tables[table].offsets.len()).any(is_steady)
            };
            let has_steady_line = (0..first.tables.len()).any(has_steady_row);
            drop(is_excused);
            self.checked = match has_steady_line {
                true => Checked::SteadyLines,
                false => Checked::NoSteadyLine,
            };
        }
        Ok(())
    }

    /// How `output` differs in a way that no untouched run has, in words.
    pub(in crate::program) fn surprise(&self, output: &Output) -> io::Result<Option<String>> {
        if self.varies.is_empty() || output.first_difference(&self.first)?.is_none() {
            return output.difference(&self.first);
        }
        let ([first, other], is_excused) = (self.digests(output)?, self.excuses());
        let differences = first.differences(&other).into_iter();
        let Some(difference) = differences.filter(|&it| !is_excused(it)).min() else {
            return Ok(None);
        };
        Ok(Some(match difference {
            Difference::Value { table, row, .. } => {
                let [was_at, at] = [&first, &other].map(|it| it.tables[table].offsets[row]);
                match first.tables[table].folds {
                    0 => output.contrast(at, &self.first, was_at)?,
                    _ => format!(
                        "a value differs from the first run's, at or soon after line {}",
                        output.line_at(at)?.0
                    ),
                }
            }
            Difference::Last { table, .. } => {
                let [was_at, at] = [&first, &other].map(|it| it.tables[table].last_offset);
                output.contrast(at, &self.first, was_at)?
            }
            Difference::Length { table } => {
                let (_, line) = self.first.line_at(first.tables[table].offsets[0])?;
                let [was, lines] = [&first, &other].map(|it| it.tables[table].lines);
                format!("the lines like {line} number {lines}, and {was} in the first run")
            }
            Difference::Others(view) => match [&first, &other].map(|it| it.others[view as usize]) {
                [None, Some((at, _))] => {
                    let (number, line) = output.line_at(at)?;
                    format!("line {number} is {line}, which is like none in the first run")
                }
                _ => "its lines are not those of the first run".to_owned(),
            },
            Difference::Moved { .. } | Difference::Order => {
                "its lines come in another order than in any untouched run".to_owned()
            }
            Difference::Bytes => unreachable!("it comes with all that varies"),
        }))
    }

    /// They are not kept, since a child's peak memory starts from ours.
    fn digests(&self, output: &Output) -> io::Result<[Digest; 2]> {
        Digest::of_pair(from(&self.first.stdout, 0)?, from(&output.stdout, 0)?)
    }

    /// A few runs cannot show every variation, so each one that they do show excuses its like.
    fn excuses(&self) -> impl Fn(Difference) -> bool {
        let varying_values = |table, column| {
            let [first, last] = [0, usize::MAX].map(|row| Difference::Value { table, column, row });
            self.varies.range(first..=last).take(WHOLE_COLUMN).count()
        };
        let is_shuffled = self.varies.iter().any(|&it| match it {
            Difference::Moved { table, column } => varying_values(table, column) == 0,
            _ => it == Difference::Order,
        });
        let comes_and_goes = |table| self.varies.contains(&Difference::Length { table });
        let any_comes_and_goes =
            (self.varies.iter()).any(|it| matches!(it, Difference::Length { .. }));
        move |difference| match difference {
            _ if self.varies.contains(&difference) => true,
            Difference::Value { table, column, .. } => {
                let enough = if is_shuffled { 1 } else { WHOLE_COLUMN };
                comes_and_goes(table) || varying_values(table, column) >= enough
            }
            Difference::Moved { table, column } => {
                is_shuffled || comes_and_goes(table) || varying_values(table, column) > 0
            }
            Difference::Last { table, column } => is_shuffled || varying_values(table, column) > 0,
            Difference::Order => is_shuffled || any_comes_and_goes,
            Difference::Length { .. } | Difference::Others(_) | Difference::Bytes => false,
        }
    }
}
