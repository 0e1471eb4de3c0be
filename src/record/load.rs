//! Reading a saved record, and saying why when it cannot be read.

use super::cells::WithCells;
use super::{Body, FORMAT, Record, bench, older, program};
use crate::host::Run;
use crate::machine::Survey;
use crate::program::record::Program;
use serde::Deserialize;
use serde_json::Value;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

const MAX_MEGABYTES: u64 = 256;
const MAX_BYTES: u64 = MAX_MEGABYTES * 1_000_000;

/// Why a record cannot be opened.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Cause {
    #[error("cannot be read")]
    Io(#[from] io::Error),
    #[error("the file is too large; the limit is {MAX_MEGABYTES} MB")]
    TooLarge,
    #[error("the file is empty")]
    Empty,
    #[error("the file is cut off at line {0}")]
    CutOff(usize),
    #[error("not a croupier record: invalid JSON: {0}")]
    NotJson(serde_json::Error),
    #[error(
        "not a croupier record: it lacks a \"format\", written as a whole number, or a \"kind\""
    )]
    Foreign,
    #[error("format {0} is newer than this croupier, which reads format {FORMAT}; upgrade it")]
    Newer(u64),
    #[error(
        "unknown kind of record {0:?}; this croupier reads bench, program, machine, freeze, storm and duo-tournament"
    )]
    UnknownKind(String),
    #[error("the record is damaged: {0}")]
    Damaged(String),
}

/// Opens a record of any kind. Fields that this version does not know are ignored.
pub(crate) fn load(file: &File) -> Result<Record, Cause> {
    parse(&encoding_rs::UTF_8.decode(&read(file)?).0)
}

/// Whether a file looks like a record, even one that is damaged, cut off or of a newer format.
pub(crate) fn resembles(path: &Path) -> io::Result<bool> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_BYTES).read_to_end(&mut bytes)?;
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    let has = |field| text.contains(&format!("\"{field}\""));
    // With its fields sorted, a record that is cut off has lost its format.
    let is_ours = ["format", "complete", "ns_per_round"].into_iter().any(has);
    Ok(text.trim_start().starts_with('{') && is_ours)
}

fn read(file: &File) -> Result<Vec<u8>, Cause> {
    let mut bytes = Vec::new();
    // A pipe has no length, so the read is bounded too.
    if file.metadata()?.len() > MAX_BYTES
        || file.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BYTES
    {
        return Err(Cause::TooLarge);
    }
    Ok(bytes)
}

fn parse(text: &str) -> Result<Record, Cause> {
    let kind = kind(text)?;
    let mut body = match kind.as_str() {
        "bench" => Body::Bench(part(text)?),
        "program" => Body::Program(Program {
            results: part(text)?,
            ..part(text)?
        }),
        "machine" => Body::Machine(Survey {
            results: part(text)?,
            ..part(text)?
        }),
        "freeze" => Body::Freeze(part(text)?),
        "storm" => Body::Storm(part(text)?),
        "duo-tournament" => Body::DuoTournament(part(text)?),
        _ => return Err(Cause::UnknownKind(kind)),
    };
    match &mut body {
        Body::Bench(results) | Body::Machine(Survey { results, .. }) => {
            bench::open(results, part::<WithCells<(), _>>(text)?.cells)
        }
        Body::Program(body) => program::open(body, part::<WithCells<(), _>>(text)?.cells),
        Body::Freeze(freeze) => freeze.validate(),
        Body::Storm(storm) => storm.validate(),
        Body::DuoTournament(tournament) => tournament.validate(),
    }
    .map_err(Cause::Damaged)?;
    let run: Run = part(text)?;
    if let Some(host) = &run.host {
        host.validate().map_err(Cause::Damaged)?;
    }
    if let Some(results) = body.results_mut() {
        older::upgrade(results, run.complete);
    }
    let format = FORMAT;
    Ok(Record { format, run, body })
}

/// Checks the format before anything else, since a newer one may have changed all the rest.
fn kind(text: &str) -> Result<String, Cause> {
    #[derive(Deserialize)]
    struct Label {
        format: u64,
        #[serde(default)]
        kind: Value,
    }
    match serde_json::from_str(text) {
        _ if text.trim().is_empty() => Err(Cause::Empty),
        Ok(Label { format, .. }) if format > FORMAT => Err(Cause::Newer(format)),
        Ok(Label {
            format: FORMAT,
            kind: Value::String(kind),
        }) => Ok(kind),
        Err(error) if error.is_eof() => Err(Cause::CutOff(error.line())),
        Err(error) if error.is_syntax() => Err(Cause::NotJson(error)),
        _ => Err(Cause::Foreign),
    }
}

/// Each part is read straight from the text, so that an error can give its line.
fn part<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, Cause> {
    serde_json::from_str(text).map_err(|error| {
        Cause::Damaged(match field_at(text, &error) {
            Some(field) => format!("{field}: {error}"),
            None => error.to_string(),
        })
    })
}

/// The field whose value an error points at, which serde does not name.
fn field_at<'a>(text: &'a str, error: &serde_json::Error) -> Option<&'a str> {
    let lines = text.split_inclusive('\n');
    let line_start: usize = lines.take(error.line().checked_sub(1)?).map(str::len).sum();
    let before = text.get(..line_start + error.column())?;
    let (key, value) = before.rsplit_once(':')?;
    // Past the end of an object or the start of another field, the error is not this one's.
    let is_past = value.contains('}') || (value.contains(',') && value.ends_with('"'));
    let name = key.trim_end().strip_suffix('"')?.rsplit('"').next();
    name.filter(|_| !is_past)
}
