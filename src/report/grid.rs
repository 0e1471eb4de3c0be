//! Speeds by situation and backend: a small table on a terminal, and a heat map on a page.

use super::table::Table;
use crate::grouping::sorted_by;

#[derive(Debug)]
pub(crate) struct Grid {
    pub(crate) caption: String,
    pub(crate) backends: Vec<String>,
    /// The backends that a narrow terminal may drop, the least useful first.
    pub(crate) lesser: Vec<String>,
    pub(crate) rows: Vec<Row>,
    /// A plural noun.
    pub(crate) rows_are: &'static str,
    /// Marks and names, each with what is to be said of it.
    pub(crate) terms: Vec<(String, &'static str)>,
    /// A sentence that ends the legend, or nothing.
    pub(crate) note: String,
}

#[derive(Debug)]
pub(crate) struct Row {
    pub(crate) label: String,
    /// None where a backend did not run.
    pub(crate) squares: Vec<Option<Square>>,
    /// Whether a terminal leaves it out, to keep to one screen.
    pub(crate) is_lesser: bool,
}

#[derive(Debug)]
pub(crate) struct Square {
    /// Against the baseline.
    pub(crate) speed: f64,
    pub(crate) text: String,
    pub(crate) is_fastest: bool,
}

impl Grid {
    /// With no row left out on a terminal.
    pub(crate) fn whole(mut self) -> Self {
        self.rows.iter_mut().for_each(|row| row.is_lesser = false);
        self
    }

    /// With its columns as in `order`.
    pub(crate) fn in_order(mut self, order: &[&str]) -> Self {
        let place = |name: &String| order.iter().take_while(|it| *it != name).count() as f64;
        for row in &mut self.rows {
            let squares = sorted_by(row.squares.drain(..).zip(&self.backends), |it| place(it.1));
            row.squares = squares.into_iter().map(|it| it.0).collect();
        }
        self.backends = sorted_by(self.backends, place);
        self
    }

    pub(crate) fn legend(&self) -> String {
        self.legend_of(|_| true)
    }

    pub(crate) fn legend_of(&self, is_shown: impl Fn(&str) -> bool) -> String {
        let shown = self.terms.iter().filter(|(term, _)| is_shown(term));
        let terms = shown.map(|(term, meaning)| format!("{term} {meaning}."));
        let note = Some(self.note.clone()).filter(|note| !note.is_empty());
        Vec::from_iter(terms.chain(note)).join(" ")
    }

    /// Those of its rows that are `wanted`, with each text as `show` gives it.
    pub(crate) fn table(
        &self,
        wanted: impl Fn(&Row) -> bool,
        show: impl Fn(&Square) -> String,
    ) -> Table {
        let row = |row: &Row| {
            let squares = row.squares.iter();
            let texts = squares.map(|square| square.as_ref().map(&show).unwrap_or_default());
            [row.label.clone()].into_iter().chain(texts).collect()
        };
        let header = [String::new()].into_iter().chain(self.backends.clone());
        Table::new(header, self.rows.iter().filter(|row| wanted(row)).map(row))
            .with_lesser(&self.lesser)
    }
}
