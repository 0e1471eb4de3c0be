//! Turns records into tables, charts and exports. It neither measures nor judges.
//!
//! Each kind of record is laid out once, as a [`Document`], and each renderer shows any document.

pub(crate) mod chart;
pub(crate) mod command;
pub(crate) mod compare;
pub(crate) mod document;
pub(crate) mod freeze;
pub(crate) mod grid;
mod machine;
mod program;
mod race;
pub(crate) mod render;
pub(crate) mod ship;
mod storm;
mod table;
pub(crate) mod tournament;
pub(crate) mod transcript;

use crate::record::{Body, Record};
use document::Document;
use render::csv;

/// Everything that a record has to show.
pub(crate) fn document(record: &Record) -> Document {
    match &record.body {
        Body::Bench(body) => race::document(body, &record.run),
        Body::Program(body) => program::document(body, &record.run),
        Body::Machine(body) => machine::document(body, &record.run),
        Body::Freeze(body) => freeze::document(body, &record.run),
        Body::Storm(body) => storm::document(body, &record.run),
        Body::DuoTournament(body) => tournament::document(body, &record.run),
    }
}

/// The figures of the record in `file`, unrounded, one row to each thing measured.
pub(crate) fn rows(file: &str, record: &Record) -> Vec<csv::Row> {
    let source = [
        ("record", file.into()),
        ("kind", record.body.kind().into()),
        ("complete", record.run.complete.into()),
    ];
    let rows = match &record.body {
        Body::Bench(body) => race::rows(body),
        Body::Program(body) => program::rows(body),
        Body::Machine(body) => machine::rows(body),
        Body::Freeze(body) => freeze::rows(body),
        Body::Storm(body) => storm::rows(body),
        Body::DuoTournament(body) => tournament::rows(body),
    };
    Vec::from_iter(rows.iter().map(|row| [&source[..], row].concat()))
}
