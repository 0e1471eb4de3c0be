//! A document as terminal text. Warnings are left to the caller, who has standard error.

use crate::report::document::{Block, Document, Table, printable};
use comfy_table::CellAlignment;
use comfy_table::presets::NOTHING;

const BOLD: &str = "\x1b[1m";
const PLAIN: &str = "\x1b[0m";

/// The text has ANSI styles, which `anstream` strips where they are not wanted.
pub(crate) fn render(document: &Document) -> String {
    let bold = |text: &str| format!("{BOLD}{}{PLAIN}\n", printable(text));
    let line = |text: &String| printable(text) + "\n";
    let mut out = bold(&document.title);
    for lines in [&document.verdicts, &document.facts] {
        if !lines.is_empty() {
            out.push('\n');
            out.extend(lines.iter().map(line));
        }
    }
    let mut after_heading = false;
    for block in &document.blocks {
        let text = match block {
            Block::Heading(text) => bold(text),
            Block::Text(text) => line(text),
            Block::Table(rows) => table(rows),
            Block::Chart(_) => continue,
        };
        if !after_heading {
            out.push('\n');
        }
        out.push_str(&text);
        after_heading = matches!(block, Block::Heading(_));
    }
    out
}

fn table(table: &Table) -> String {
    let cells = |row: &Vec<String>| row.iter().map(|text| printable(text)).collect::<Vec<_>>();
    let mut drawn = comfy_table::Table::new();
    drawn.load_style(NOTHING).set_header(cells(&table.header));
    drawn.add_rows(table.rows.iter().map(cells));
    for column in drawn.column_iter_mut().skip(table.name_columns) {
        column.set_cell_alignment(CellAlignment::Right);
    }
    drawn.trim_fmt() + "\n"
}
