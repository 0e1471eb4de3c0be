//! Duo, from the outside: through the command line and the public library.

#[path = "../common/mod.rs"]
mod common;

mod authors;
mod baseline;
mod bots;
mod clocks;
mod cluster;
mod failures;
mod league;
mod library;
mod positions;
mod records;
mod referee;
mod rounds;
mod shards;
mod tournaments;

use serde_json::Value;

/// The record of `croupier duo-tournament ARGS`.
fn tournament(args: &str) -> Value {
    common::run(&format!("duo-tournament {args} --json -"))
        .exits(0)
        .json()
}

/// A record without the fields that tell how it was made, which leaves what the seed decides.
fn results(mut record: Value) -> Value {
    let fields = record.as_object_mut().unwrap();
    fields.retain(|name, _| !["seconds", "threads", "command", "host"].contains(&name.as_str()));
    if let Some(Value::Array(tables)) = fields.get_mut("tables") {
        *tables = tables.drain(..).map(results).collect();
    }
    record
}

fn number(value: &Value) -> f64 {
    value
        .as_f64()
        .unwrap_or_else(|| panic!("{value} is no number"))
}
