//! Fitting a table to a terminal, without ever splitting a figure.
//!
//! A table that is too wide turns its first column into headings, if it has other names. Then it may
//! drop its lesser columns. What still does not fit is continued below, beside the same names.

use super::Width;
use crate::report::document::{Table, printable};
use textwrap::core::display_width;

const GAP: usize = 2;

pub(super) struct Layout<'a> {
    table: &'a Table,
    /// The header, and then the rows.
    lines: Vec<Vec<String>>,
    widths: Vec<usize>,
    /// The columns of figures that are shown.
    figures: Vec<usize>,
}

impl<'a> Layout<'a> {
    /// Figures are shown as `figure` gives them. Names and headers may come from a record.
    pub(super) fn of(table: &'a Table, figure: fn(&str) -> String) -> Self {
        let text = |(column, text): (usize, &String)| match column < table.name_columns {
            true => printable(text),
            false => figure(text),
        };
        let header = table.header.iter().map(|text| printable(text)).collect();
        let rows = (table.rows.iter()).map(|row| row.iter().enumerate().map(text).collect());
        let lines: Vec<Vec<_>> = [header].into_iter().chain(rows).collect();
        let width = |column: usize| lines.iter().map(|line| display_width(&line[column])).max();
        Self {
            table,
            widths: (0..table.header.len()).filter_map(width).collect(),
            figures: (table.name_columns..table.header.len()).collect(),
            lines,
        }
    }

    /// Drops no more than it takes to fit, and tells whether that was any.
    pub(super) fn drop_lesser(&mut self, width: Width) -> bool {
        let (table, before) = (self.table, self.figures.len());
        for lesser in &table.lesser {
            if self.span(self.names(width)) + self.span(self.figures.clone()) > width.0 {
                (self.figures).retain(|&column| table.header[column] != *lesser);
            }
        }
        self.figures.len() < before
    }

    pub(super) fn draw(mut self, width: Width) -> String {
        if self.widths.len() == 1 {
            let line = |line: &Vec<String>| width.hanging(" ", &line[0]) + "\n";
            return self.lines.iter().map(line).collect();
        }
        let names = self.names(width);
        if self.span(names.clone()) + self.span(self.figures.clone()) > width.0 {
            self.shorten(names.clone(), width.0 / 2 / names.len());
            self.shorten(self.figures.clone(), width.0 / 3);
        }
        let room = width.0.saturating_sub(self.span(names.clone()));
        let mut parts = vec![Vec::new()];
        for &column in &self.figures {
            let part = parts.last_mut().expect("it starts with one");
            if part.is_empty() || self.span(part.iter().copied().chain([column])) <= room {
                part.push(column);
            } else {
                parts.push(vec![column]);
            }
        }
        let part = |figures| self.part(&Vec::from_iter(names.clone().chain(figures)), width);
        Vec::from_iter(parts.into_iter().map(part)).join("\n")
    }

    /// The columns of names, less a first that has to become headings.
    fn names(&self, width: Width) -> std::ops::Range<usize> {
        let count = self.table.name_columns;
        usize::from(count > 1 && self.span(0..self.widths.len()) > width.0)..count
    }

    fn span(&self, columns: impl IntoIterator<Item = usize>) -> usize {
        let widths = columns.into_iter().map(|column| self.widths[column]);
        widths.map(|width| width + GAP).sum()
    }

    /// Only a name is ever this long.
    fn shorten(&mut self, columns: impl IntoIterator<Item = usize>, most: usize) {
        let most = most.max(20);
        for column in columns {
            self.widths[column] = self.widths[column].min(most);
            for text in self.lines.iter_mut().map(|line| &mut line[column]) {
                if display_width(text) > most {
                    let mut used = 0;
                    let fits = |c: &char| {
                        used += display_width(c.encode_utf8(&mut [0; 4]));
                        used < most
                    };
                    *text = text.chars().take_while(fits).chain(['…']).collect();
                }
            }
        }
    }

    fn part(&self, columns: &[usize], width: Width) -> String {
        let (mut out, mut heading) = (String::new(), &self.lines[0][0]);
        for line in &self.lines {
            if columns[0] > 0 && line[0] != *heading {
                heading = &line[0];
                out += &(width.item(heading) + "\n");
            }
            let cell = |&column: &usize| {
                let text = &line[column];
                let padding = " ".repeat(self.widths[column] - display_width(text));
                match column < self.table.name_columns {
                    true => format!(" {text}{padding} "),
                    false => format!(" {padding}{text} "),
                }
            };
            out += String::from_iter(columns.iter().map(cell)).trim_end();
            out.push('\n');
        }
        out
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawn(name_columns: usize, width: usize, may_drop: bool) -> String {
        let rows = [
            ["idle", "a", "1.00 µs", "2.00 µs"],
            ["idle", "b", "30 ns", "40 ns"],
        ];
        let rows = rows.map(|row| row.map(String::from).into());
        let table = Table::new(["when", "who", "time", "max"], rows).with_lesser(["max"]);
        let table = Table {
            name_columns,
            ..table
        };
        let mut layout = Layout::of(&table, printable);
        if may_drop {
            layout.drop_lesser(Width(width));
        }
        layout.draw(Width(width))
    }

    #[test]
    fn a_table_gives_up_no_more_than_it_must() {
        assert!(
            drawn(2, 29, true).starts_with(" when  who     time      max\n idle  a    1.00 µs")
        );
        assert!(drawn(2, 28, true).starts_with(" who     time      max\nidle\n a    1.00 µs"));
        assert_eq!(
            drawn(2, 20, true),
            " who     time\nidle\n a    1.00 µs\n b      30 ns\n"
        );
        assert!(
            drawn(1, 20, false).ends_with("\n\n when      max\n idle  2.00 µs\n idle    40 ns\n")
        );
    }
}
