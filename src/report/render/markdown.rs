//! Documents as Markdown, with GitHub's tables.

use crate::report::command::Command;
use crate::report::document::{Answer, Block, Document, Finding, Table, printable};
use crate::report::grid::Grid;

pub(crate) fn render(documents: &[Document]) -> String {
    let mut parts = Vec::new();
    for document in documents {
        parts.push(format!("## {}\n", escape(&document.title)));
        parts.extend(document.answer.as_ref().map(answer));
        if !document.verdicts.is_empty() {
            parts.push(list(&document.verdicts));
        }
        parts.extend(document.facts.iter().map(|text| escape(text) + "\n"));
        let warning = |text: &String| format!("> Warning: {}\n", escape(text));
        parts.extend(document.warnings.iter().map(warning));
        parts.extend(document.blocks.iter().filter_map(|block| match block {
            Block::Heading(text) => Some(format!("### {}\n", escape(text))),
            Block::Text(text) => Some(escape(text) + "\n"),
            Block::List(items) => Some(list(items)),
            Block::Command(words) => Some(command(words)),
            Block::Sketch(lines) => Some(lines.iter().map(|it| format!("    {it}\n")).collect()),
            Block::Table(rows) => Some(table(rows)),
            Block::Grid(squares) => Some(grid(squares)),
            Block::Section(_) | Block::LesserSection(_) | Block::Chart(_) => None,
        }));
    }
    parts.join("\n")
}

fn answer(answer: &Answer) -> String {
    let finding = |it: &Finding| {
        let grid = it.grid.as_ref().map(|it| grid(it) + "\n");
        format!(
            "{}\n\n{}",
            escape(&it.advice.join(" ")),
            grid.unwrap_or_default()
        )
    };
    let next = answer.next.iter();
    let next = next.map(|(purpose, words)| format!("{}\n\n{}", escape(purpose), command(words)));
    answer.findings.iter().map(finding).chain(next).collect()
}

/// An indented block of code, unlike a fenced one, cannot be ended by what it holds.
fn command(command: &Command) -> String {
    format!("    {command}\n")
}

fn grid(grid: &Grid) -> String {
    let rows = table(&grid.table(|_| true, |square| square.text.clone()));
    let [caption, legend] = [&grid.caption, &grid.legend()].map(|text| escape(text));
    format!("{caption}:\n\n{rows}\n{legend}\n")
}

fn list(items: &[String]) -> String {
    let item = |text: &String| format!("- {}\n", escape(text));
    items.iter().map(item).collect()
}

fn table(table: &Table) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let row = |cells: &Vec<String>| line(cells.iter().map(|text| escape(text)).collect());
    let rule = |column| match column < table.name_columns {
        true => "---".to_owned(),
        false => "---:".to_owned(),
    };
    let head = row(&table.header) + &line((0..table.header.len()).map(rule).collect());
    head + &String::from_iter(table.rows.iter().map(row))
}

/// Marks whatever Markdown could take for a link, emphasis, a list, a table's edge or HTML as text.
fn escape(text: &str) -> String {
    let text = printable(text.trim_start());
    let mut escaped = String::new();
    for (at, character) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + character.len_utf8()..]);
        let starts_list =
            || before.bytes().all(|byte| byte.is_ascii_digit()) && after.starts_with(' ');
        let special = match character {
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' | '$' | '@' => true,
            '-' | '+' | ')' => starts_list(),
            '.' => starts_list() || before.ends_with("www"),
            ':' => after.starts_with("//"),
            _ => false,
        };
        match character {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            _ if special => escaped.extend(['\\', character]),
            _ => escaped.push(character),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_stays_text_and_plain_text_stays_plain() {
        assert_eq!(
            escape("<b>|[a](http://x)*\n"),
            "&lt;b&gt;\\|\\[a\\](http\\://x)\\*\u{fffd}"
        );
        assert_eq!([escape("1. a"), escape("- a")], ["1\\. a", "\\- a"]);
        assert_eq!(escape("4.70 µs (a - b): -3%."), "4.70 µs (a - b): -3%.");
    }
}
