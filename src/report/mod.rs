//! Turns records into tables, charts and exports. It measures nothing.
//!
//! Each kind of record is laid out once, as a [`Document`], and each renderer shows any document.

pub(crate) mod bench;
pub(crate) mod chart;
pub(crate) mod command;
pub(crate) mod compare;
pub(crate) mod document;
pub(crate) mod grid;
mod program;
pub(crate) mod render;
pub(crate) mod ship;
mod storm;
pub(crate) mod tournament;
pub(crate) mod transcript;
pub(crate) mod units;

use crate::record::{Body, Record};
use document::Document;
use render::csv;

/// Everything that a record has to show.
pub(crate) fn document(record: &Record) -> Document {
    match &record.body {
        Body::Bench(body) => bench::document(body, &record.run),
        Body::Program(body) => program::document(body, &record.run),
        Body::Storm(body) => storm::document(body, &record.run),
        Body::DuoTournament(body) => tournament::document(body, &record.run),
    }
}

/// A record's figures, unrounded, one row to each thing measured.
pub(crate) fn rows(record: &Record) -> Vec<csv::Row> {
    match &record.body {
        Body::Bench(body) => bench::rows(body),
        Body::Program(body) => program::rows(body),
        Body::Storm(body) => storm::rows(body),
        Body::DuoTournament(body) => tournament::rows(body),
    }
}
