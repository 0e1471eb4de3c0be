//! What a report says, apart from how it looks. All strings are plain text; renderers escape them.

use super::chart::Chart;
use super::command::Command;
use super::grid::Grid;
pub(crate) use super::table::Table;
use crate::last_lines::LastLines;

#[derive(Debug, Default)]
pub(crate) struct Document {
    /// What it shows, well enough to tell it from others of its kind.
    pub(crate) title: String,
    /// The conclusions, one sentence each. They open a page, and end a terminal's report.
    pub(crate) verdicts: Vec<String>,
    /// Where and how the figures were taken, in a line or two.
    pub(crate) facts: Vec<String>,
    /// Reasons to doubt the figures, each with what to do about it.
    pub(crate) warnings: Vec<String>,
    pub(crate) blocks: Vec<Block>,
    pub(crate) answer: Option<Answer>,
}

/// All that one needs to act on a long report. It opens a page, and is the last screen of a terminal.
#[derive(Debug)]
pub(crate) struct Answer {
    /// One for each kind of primitive that was raced.
    pub(crate) findings: Vec<Finding>,
    /// What to run next, after a phrase that says why.
    pub(crate) next: Option<(String, Command)>,
}

#[derive(Debug)]
pub(crate) struct Finding {
    /// What was compared, as in "lock".
    pub(crate) subject: &'static str,
    /// None if there was nothing to compare.
    pub(crate) grid: Option<Grid>,
    /// Sentences, of which the first could stand alone.
    pub(crate) advice: Vec<String>,
}

#[derive(Debug)]
pub(crate) enum Block {
    /// A page folds the blocks from here to the next section away, under this title.
    Section(&'static str),
    /// The same, for blocks that a terminal shows only with `--verbose`.
    LesserSection(&'static str),
    Heading(String),
    Text(String),
    List(Vec<String>),
    Command(Command),
    Table(Table),
    Grid(Grid),
    /// Shown on the HTML page only, so a table must give the same figures.
    Chart(Chart),
    /// Lines that stand for a chart where there can be none. They are never wrapped.
    Sketch(Vec<String>),
}

impl Document {
    pub(crate) fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            ..Self::default()
        }
    }

    pub(crate) fn push(&mut self, block: Block) {
        self.blocks.push(block);
    }

    /// The one sentence that stands for it in a list of contents.
    pub(crate) fn headline(&self) -> &str {
        let findings = self.answer.iter().flat_map(|answer| &answer.findings);
        let advice = findings.flat_map(|finding| &finding.advice);
        advice.chain(&self.verdicts).next().map_or("", |text| text)
    }
}

impl Answer {
    /// Each finding's first sentence, if there are so many that they need a summary.
    pub(crate) fn summary(&self) -> Vec<String> {
        let findings = self.findings.iter().filter(|_| self.findings.len() > 1);
        Vec::from_iter(findings.map(|it| format!("Which {}? {}", it.subject, it.advice[0])))
    }
}

impl Block {
    /// A table of one column for each stream on which a failed program printed.
    pub(crate) fn last_lines(last: &LastLines) -> impl Iterator<Item = Self> {
        last.streams().map(|(heading, lines)| {
            let rows = lines.iter().map(|line| vec![line.clone()]);
            Self::Table(Table::new([heading], rows))
        })
    }
}

/// Replaces control characters, with which a name from a record could drive a terminal or break a line.
pub(crate) fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}
