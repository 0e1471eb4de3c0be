//! A document as terminal text. Warnings are left to the caller, who has standard error.
//!
//! The text has ANSI styles, which `anstream` strips where they are not wanted.

mod table;
mod width;

pub(crate) use width::Width;

use crate::report::command::Command;
use crate::report::document::{Answer, Block, Document, Finding, printable};
use crate::report::grid::{Grid, Square};
use std::path::Path;

const BOLD: &str = "\x1b[1m";
const FASTEST: &str = "\x1b[1;32m";
const SLOW: &str = "\x1b[31m";
const PLAIN: &str = "\x1b[0m";

pub(crate) struct Terminal {
    pub(crate) width: Width,
    /// Whether nothing is left out to save room.
    pub(crate) verbose: bool,
    /// This program as it was called. A record knows only its name.
    pub(crate) program: String,
}

impl Terminal {
    /// All but the conclusion.
    pub(crate) fn details(&self, document: &Document) -> String {
        let mut out = self.bold(&document.title);
        out += &self.paragraph(&document.facts);
        let (mut after_heading, mut is_hidden, mut has_left_out) = (false, false, false);
        for block in &document.blocks {
            let text = match block {
                Block::Section(_) | Block::LesserSection(_) => {
                    is_hidden = !self.verbose && matches!(block, Block::LesserSection(_));
                    has_left_out |= is_hidden;
                    continue;
                }
                _ if is_hidden => continue,
                Block::Heading(text) => self.bold(text),
                Block::Text(text) => self.prose(text),
                Block::List(items) => self.list(items),
                Block::Command(command) => self.command(command),
                Block::Sketch(lines) => lines.join("\n") + "\n",
                Block::Table(rows) => {
                    let mut layout = table::Layout::of(rows, printable);
                    has_left_out |= !self.verbose && layout.drop_lesser(self.width);
                    layout.draw(self.width)
                }
                Block::Grid(grid) => self.grid(grid),
                Block::Chart(_) => continue,
            };
            if !after_heading {
                out.push('\n');
            }
            out.push_str(&text);
            after_heading = matches!(block, Block::Heading(_));
        }
        if has_left_out {
            out += "\n--verbose shows more.\n";
        }
        out
    }

    /// It comes last, where it stays on the screen.
    pub(crate) fn conclusion(&self, document: &Document) -> String {
        let answer = document.answer.as_ref().map(|it| self.answer(it));
        self.paragraph(&document.verdicts) + &answer.unwrap_or_default()
    }

    fn answer(&self, answer: &Answer) -> String {
        let findings = String::from_iter(answer.findings.iter().map(|it| self.finding(it)));
        let summary = match &answer.summary()[..] {
            [] => String::new(),
            lines => format!("\n{}{}", self.bold("In short"), self.list(lines)),
        };
        let next = (answer.next.as_ref()).map(|(purpose, command)| {
            format!("\n{}{}", self.prose(purpose), self.command(command))
        });
        findings + &summary + &next.unwrap_or_default()
    }

    fn command(&self, command: &Command) -> String {
        let mut command = command.clone();
        if Path::new(&self.program).ends_with(&command.0[0]) {
            command.0[0].clone_from(&self.program);
        }
        self.width.command(&command) + "\n"
    }

    fn finding(&self, Finding { grid, advice, .. }: &Finding) -> String {
        let (headline, rest) = advice.split_first().expect("there is advice");
        let mut advice = vec![format!("{BOLD}{}{PLAIN}", printable(headline))];
        advice.extend(rest.iter().map(|sentence| printable(sentence)));
        let advice = self.width.hanging("", &advice.join(" "));
        let grid = grid.as_ref().map(|it| self.grid(it) + "\n");
        format!("\n{}{advice}\n", grid.unwrap_or_default())
    }

    fn grid(&self, grid: &Grid) -> String {
        let paint = |square: &Square| match square.speed {
            _ if square.is_fastest => format!("{FASTEST}{}{PLAIN}", square.text),
            ..0.5 => format!("{SLOW}{}{PLAIN}", square.text),
            _ => square.text.clone(),
        };
        let rows = grid.table(|row| self.verbose || !row.is_lesser, paint);
        let mut layout = table::Layout::of(&rows, str::to_owned);
        if !self.verbose {
            layout.drop_lesser(self.width);
        }
        let shown = match (rows.rows.len(), grid.rows.len()) {
            (shown, all) if shown < all => format!("{shown} of {all} {}. ", grid.rows_are),
            _ => String::new(),
        };
        let table = layout.draw(self.width);
        let legend = grid.legend_of(|term| table.contains(term));
        let notes = Some(shown + &legend).filter(|notes| !notes.is_empty());
        let notes = notes.map(|notes| self.prose(&notes));
        self.bold(&grid.caption) + &table + &notes.unwrap_or_default()
    }

    fn bold(&self, text: &str) -> String {
        format!("{BOLD}{}{PLAIN}\n", self.prose(text).trim_end())
    }

    fn prose(&self, text: &str) -> String {
        self.width.hanging("", &printable(text)) + "\n"
    }

    fn paragraph(&self, lines: &[String]) -> String {
        match lines {
            [] => String::new(),
            _ => format!("\n{}", self.list(lines)),
        }
    }

    fn list(&self, items: &[String]) -> String {
        let item = |text: &String| self.width.item(&printable(text)) + "\n";
        items.iter().map(item).collect()
    }
}
