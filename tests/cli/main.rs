//! The real binary, with real signals, as users run it.

#[path = "../common/mod.rs"]
mod common;

mod advice;
mod bench;
mod channels;
mod compare;
mod cut_short;
mod docs;
mod faults;
mod freeze;
mod gate;
mod machine;
mod primitives;
mod real_time;
mod report;
mod saving;
mod screen;
mod ship;
mod storm;
mod structures;
mod table;

use common::{example, read_json};
use serde_json::Value;

const BACKENDS: [&str; 7] = [
    "std",
    "pthread",
    "futex",
    "adaptive",
    "ring",
    "mpsc",
    "crossbeam",
];

fn fixture(name: &str) -> Value {
    read_json(common::in_checkout("tests/fixtures").join(name))
}

/// A scratch folder that holds these records.
fn folder_with(records: &[(&str, &Value)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, record) in records {
        std::fs::write(folder.path().join(name), record.to_string()).unwrap();
    }
    folder
}

fn items<'a>(record: &'a Value, list: &str) -> &'a [Value] {
    record[list].as_array().unwrap()
}

/// A field of a process's status, or None once it is gone.
fn process_status(pid: u32, field: &str) -> Option<String> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    Some(
        status
            .lines()
            .find_map(|line| line.strip_prefix(field))?
            .trim_start_matches(':')
            .trim()
            .into(),
    )
}
