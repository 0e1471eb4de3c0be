//! The standings of a Duo tournament.

use super::csv::Row;
use super::document::Document;
use crate::record::Run;
use crate::record::tournament::Tournament;

pub(super) fn document(_tournament: &Tournament, _run: &Run) -> Document {
    Document::new("Duo tournament")
}

pub(super) fn rows(_tournament: &Tournament) -> Vec<Row> {
    Vec::new()
}
