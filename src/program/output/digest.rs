//! A summary of an output of any length, in bounded memory, from which to tell how two outputs differ.
//!
//! A word with a digit in it is a *value*, and the rest of its line is the line's *shape*. Lines of one
//! shape make a table, with a column for each value. So `sum 42 in 0.31 s` can vary in its time alone.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::io::{self, BufRead};
use std::mem;

const MOST_SHAPES: usize = 8192;
/// A table keeps so many values apart, and those of its last row. The rest are summed into one row.
const MOST_VALUES: usize = 1024;
/// Longer lines and words are read in pieces.
const LINE_WORDS: usize = 64;
const WORD_BYTES: usize = 256;

/// After a value, these belong to it, since a program may choose its unit to suit the figure.
const UNITS: [&str; 12] = [
    "ns", "us", "µs", "ms", "s", "sec", "secs", "second", "seconds", "m", "min", "minutes",
];

/// One way in which two outputs differ, by the indices of the first's tables. The most telling comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Difference {
    Value {
        table: usize,
        column: usize,
        row: usize,
    },
    /// The number of a table's rows.
    Rows { table: usize },
    /// The lines whose shape has no table.
    Others,
    /// A column has the same values in another order.
    Moved { table: usize, column: usize },
    /// The same shapes come in another order.
    Order,
    /// Any at all, such as in spaces.
    Bytes,
}

#[derive(Default)]
pub(super) struct Digest {
    pub(super) tables: Vec<Table>,
    /// The offset of the first line whose shape has no table.
    pub(super) first_other: Option<u64>,
    others: u64,
    order: u64,
}

#[derive(Clone, Default)]
pub(super) struct Table {
    pub(super) lines: u64,
    /// Where each row begins.
    pub(super) offsets: Vec<u64>,
    /// The first stands for the whole line, so that values cannot change lines unnoticed.
    pub(super) columns: Vec<Column>,
}

#[derive(Clone, Default)]
pub(super) struct Column {
    rows: Vec<u64>,
    sequence: u64,
}

#[derive(Default)]
struct Line {
    offset: u64,
    shape: u64,
    values: Vec<u64>,
    words: usize,
    follows_value: bool,
}

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}

impl Digest {
    /// Of two outputs, both by the shapes of the `first`.
    pub(super) fn of_pair(first: impl BufRead, second: impl BufRead) -> io::Result<[Self; 2]> {
        let (mut shapes, mut ours) = (HashMap::new(), Self::default());
        scan(first, |line| {
            if shapes.len() < MOST_SHAPES && !shapes.contains_key(&line.shape) {
                shapes.insert(line.shape, ours.tables.len());
                ours.tables.push(Table::default());
            }
            ours.add(line, shapes.get(&line.shape));
        })?;
        let mut theirs = Self {
            tables: vec![Table::default(); shapes.len()],
            ..Self::default()
        };
        scan(second, |line| theirs.add(line, shapes.get(&line.shape)))?;
        Ok([ours, theirs])
    }

    fn add(&mut self, line: &Line, table: Option<&usize>) {
        let whole = hash((line.shape, &line.values));
        self.order = hash((self.order, line.shape));
        let Some(&table) = table else {
            self.first_other.get_or_insert(line.offset);
            self.others = self.others.wrapping_add(whole);
            return;
        };
        let (table, width) = (&mut self.tables[table], 1 + line.values.len());
        let is_full = table.offsets.len() * width > MOST_VALUES;
        table.lines += 1;
        table
            .offsets
            .truncate(table.offsets.len() - usize::from(is_full));
        table.offsets.push(line.offset);
        table.columns.resize_with(width, Column::default);
        for (column, &value) in
            (table.columns.iter_mut()).zip([&whole].into_iter().chain(&line.values))
        {
            column.sequence = hash((column.sequence, value));
            match &mut column.rows[..] {
                [.., rest, last] if is_full => *rest = rest.wrapping_add(mem::replace(last, value)),
                _ => column.rows.push(value),
            }
        }
    }

    /// Given that the two are not the same bytes.
    pub(super) fn differences(&self, other: &Self) -> Vec<Difference> {
        let mut found = vec![Difference::Bytes];
        found.extend((self.others != other.others).then_some(Difference::Others));
        for (table, (ours, theirs)) in self.tables.iter().zip(&other.tables).enumerate() {
            if ours.lines != theirs.lines {
                found.push(Difference::Rows { table });
                continue;
            }
            for (column, (ours, theirs)) in ours.columns.iter().zip(&theirs.columns).enumerate() {
                if ours.sum() != theirs.sum() {
                    let rows = (0..ours.rows.len()).filter(|&it| ours.rows[it] != theirs.rows[it]);
                    found.extend(rows.map(|row| Difference::Value { table, column, row }));
                } else if ours.sequence != theirs.sequence {
                    found.push(Difference::Moved { table, column });
                }
            }
        }
        let has_other_lines =
            |it: &Difference| matches!(it, Difference::Rows { .. } | Difference::Others);
        if self.order != other.order && !found.iter().any(has_other_lines) {
            found.push(Difference::Order);
        }
        found
    }
}

impl Column {
    /// The same in any order.
    fn sum(&self) -> u64 {
        self.rows.iter().fold(0, |sum, &it| sum.wrapping_add(it))
    }
}

impl Line {
    /// Takes the word, and the byte that ended it.
    fn add(&mut self, word: &mut Vec<u8>, end: u8) {
        let is_unit =
            |word: &[u8]| word.ends_with(b"/s") || UNITS.iter().any(|it| it.as_bytes() == word);
        if word.iter().any(u8::is_ascii_digit) {
            self.values.push(hash(&word));
            (self.shape, self.follows_value) = (hash(self.shape), true);
            self.words += 1;
        } else if let Some(value) = self
            .values
            .last_mut()
            .filter(|_| self.follows_value && is_unit(word))
        {
            (*value, self.follows_value) = (hash((*value, &word)), false);
        } else if !word.is_empty() {
            (self.shape, self.follows_value) = (hash((self.shape, &word)), false);
            self.words += 1;
        }
        if !end.is_ascii_whitespace() {
            self.shape = hash((self.shape, end));
        }
        word.clear();
    }
}

fn scan(mut text: impl BufRead, mut take: impl FnMut(&Line)) -> io::Result<()> {
    let is_in_word: [bool; 256] = std::array::from_fn(|byte| {
        let byte = byte as u8;
        byte.is_ascii_alphanumeric() || !byte.is_ascii() || b".-+_%/".contains(&byte)
    });
    let (mut line, mut word, mut offset) = (Line::default(), Vec::new(), 0);
    while let bytes @ [_, ..] = text.fill_buf()? {
        let room = &bytes[..bytes.len().min(WORD_BYTES - word.len())];
        let length = room
            .iter()
            .take_while(|&&it| is_in_word[usize::from(it)])
            .count();
        word.extend(&room[..length]);
        let end = room.get(length).copied();
        let read = length + usize::from(end.is_some());
        text.consume(read);
        offset += read as u64;
        if end.is_some() || word.len() == WORD_BYTES {
            line.add(&mut word, end.unwrap_or(b' '));
            if matches!(end, Some(b'\n' | b'\r')) || line.words == LINE_WORDS {
                take(&line);
                let mut values = line.values;
                values.clear();
                line = Line {
                    offset,
                    values,
                    ..Line::default()
                };
            }
        }
    }
    if offset > line.offset {
        line.add(&mut word, b'\n');
        take(&line);
    }
    Ok(())
}
