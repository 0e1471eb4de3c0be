//! A summary of an output of any length, in bounded memory, from which to tell how two outputs differ.
//!
//! Like lines make a table, with a column for each value, so that `sum 42 in 0.31 s` can vary in its
//! time alone. Each line is in two tables, one for each [`View`], and a difference in either counts.

use super::lines::{Line, hash, scan};
use std::collections::HashMap;
use std::io::{self, BufRead};

const MOST_TABLES: usize = 8192;
/// When a table has so many values, each two of its rows become one.
const MOST_VALUES: usize = 2048;

/// What makes lines alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum View {
    /// The same words, and the numbers are the values.
    Wording,
    /// The same punctuation, and every word is a value. It sees the rest of a line that has a random name in it.
    Layout,
}

/// One way in which two outputs differ, by the indices of the first's tables. The most telling comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Difference {
    Value {
        table: usize,
        column: usize,
        row: usize,
    },
    /// In a table's last line, which can be checked even if its length varies.
    Last { table: usize, column: usize },
    /// The number of a table's lines.
    Length { table: usize },
    /// The lines that fit no table.
    Others(View),
    /// A column has the same values in another order.
    Moved { table: usize, column: usize },
    /// The same wordings come in another order.
    Order,
    /// Any at all, such as in spaces.
    Bytes,
}

#[derive(Default)]
pub(super) struct Digest {
    pub(super) tables: Vec<Table>,
    /// For each view, the offset of the first line that fits no table, and a sum of them all.
    pub(super) others: [Option<(u64, u64)>; 2],
    order: u64,
}

#[derive(Clone, Default)]
pub(super) struct Table {
    pub(super) lines: u64,
    /// A row sums two to this power of lines.
    pub(super) folds: u32,
    /// Where each row begins, and where the last line does.
    pub(super) offsets: Vec<u64>,
    pub(super) last_offset: u64,
    /// The first stands for the whole line, so that values cannot change lines unnoticed.
    columns: Vec<Column>,
}

#[derive(Clone, Default)]
struct Column {
    rows: Vec<u64>,
    last: u64,
    sequence: u64,
}

impl Digest {
    /// Of two outputs, both in the tables of the `first`.
    pub(super) fn of_pair(first: impl BufRead, second: impl BufRead) -> io::Result<[Self; 2]> {
        let (mut tables, mut ours) = (HashMap::new(), Self::default());
        scan(first, |line| {
            ours.add(line, |key| {
                let count = tables.len();
                match count < MOST_TABLES {
                    true => Some(*tables.entry(key).or_insert(count)),
                    false => tables.get(&key).copied(),
                }
            });
        })?;
        let mut theirs = Self::default();
        scan(second, |line| {
            theirs.add(line, |key| tables.get(&key).copied())
        })?;
        theirs.tables.resize(tables.len(), Table::default());
        Ok([ours, theirs])
    }

    fn add(&mut self, line: &Line, mut table_of: impl FnMut((View, u64)) -> Option<usize>) {
        let whole = hash((line.layout, &line.words));
        self.order = hash((self.order, line.wording));
        for (view, key, values) in [
            (View::Wording, line.wording, &line.numbers),
            (View::Layout, line.layout, &line.words),
        ] {
            if let Some(table) = table_of((view, key)) {
                self.tables
                    .resize_with(self.tables.len().max(table + 1), Table::default);
                self.tables[table].add(line.offset, whole, values);
            } else {
                let (_, sum) = self.others[view as usize].get_or_insert((line.offset, 0));
                *sum = sum.wrapping_add(whole);
            }
        }
    }

    /// Given that the two are not the same bytes.
    pub(super) fn differences(&self, other: &Self) -> Vec<Difference> {
        let mut found = vec![Difference::Bytes];
        for view in [View::Wording, View::Layout] {
            let [ours, theirs] =
                [self, other].map(|it| it.others[view as usize].map(|(_, sum)| sum));
            found.extend((ours != theirs).then_some(Difference::Others(view)));
        }
        for (table, (ours, theirs)) in self.tables.iter().zip(&other.tables).enumerate() {
            let is_as_long = ours.lines == theirs.lines;
            found.extend((!is_as_long).then_some(Difference::Length { table }));
            for (column, (ours, theirs)) in ours.columns.iter().zip(&theirs.columns).enumerate() {
                found.extend(
                    (ours.last != theirs.last).then_some(Difference::Last { table, column }),
                );
                if is_as_long && sum(&ours.rows) != sum(&theirs.rows) {
                    let rows = (0..ours.rows.len()).filter(|&it| ours.rows[it] != theirs.rows[it]);
                    found.extend(rows.map(|row| Difference::Value { table, column, row }));
                } else if is_as_long && ours.sequence != theirs.sequence {
                    found.push(Difference::Moved { table, column });
                }
            }
        }
        let has_other_lines =
            |it: &Difference| matches!(it, Difference::Length { .. } | Difference::Others(_));
        if self.order != other.order && !found.iter().any(has_other_lines) {
            found.push(Difference::Order);
        }
        found
    }
}

impl Table {
    fn add(&mut self, offset: u64, whole: u64, values: &[u64]) {
        let (width, rows) = (1 + values.len(), self.offsets.len());
        self.columns.resize_with(width, Column::default);
        let starts_row = self.lines.is_multiple_of(1 << self.folds);
        if starts_row && rows * width >= MOST_VALUES && rows.is_multiple_of(2) {
            self.folds += 1;
            self.offsets = self.offsets.iter().copied().step_by(2).collect();
            for column in &mut self.columns {
                column.rows = column.rows.chunks(2).map(sum).collect();
            }
        }
        self.offsets.extend(starts_row.then_some(offset));
        (self.lines, self.last_offset) = (self.lines + 1, offset);
        for (column, &value) in self
            .columns
            .iter_mut()
            .zip([&whole].into_iter().chain(values))
        {
            (column.sequence, column.last) = (hash((column.sequence, value)), value);
            column.rows.resize(self.offsets.len(), 0);
            let row = column.rows.last_mut().expect("it has been started");
            *row = row.wrapping_add(value);
        }
    }
}

/// The same in any order.
fn sum(values: &[u64]) -> u64 {
    values.iter().fold(0, |sum, &it| sum.wrapping_add(it))
}
