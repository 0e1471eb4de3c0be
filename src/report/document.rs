//! What a report says, apart from how it looks. All strings are plain text; renderers escape them.

use super::chart::Chart;

#[derive(Debug, Default)]
pub(crate) struct Document {
    pub(crate) title: String,
    /// The conclusions, one sentence each. They open the report.
    pub(crate) verdicts: Vec<String>,
    /// Where and how the figures were taken, in a line or two.
    pub(crate) facts: Vec<String>,
    /// Reasons to doubt the figures, each with what to do about it.
    pub(crate) warnings: Vec<String>,
    pub(crate) blocks: Vec<Block>,
}

#[derive(Debug)]
pub(crate) enum Block {
    Heading(String),
    Text(String),
    Table(Table),
    /// Shown on the HTML page only, so a table must give the same figures.
    Chart(Chart),
}

#[derive(Debug)]
pub(crate) struct Table {
    pub(crate) header: Vec<String>,
    pub(crate) rows: Vec<Vec<String>>,
    /// How many of the first columns hold names. The rest hold figures, aligned to the right.
    pub(crate) name_columns: usize,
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
}

impl Table {
    /// A table whose first column holds names.
    pub(crate) fn new(
        header: impl IntoIterator<Item = impl Into<String>>,
        rows: impl IntoIterator<Item = Vec<String>>,
    ) -> Self {
        Self {
            header: header.into_iter().map(Into::into).collect(),
            rows: rows.into_iter().collect(),
            name_columns: 1,
        }
    }
}

/// Replaces control characters, with which a name from a record could drive a terminal or break a line.
pub(crate) fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}
