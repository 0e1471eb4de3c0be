//! The real binary, with real signals, as users run it.

#[path = "../common/mod.rs"]
mod common;

mod bench;
mod compare;
mod docs;
mod faults;
mod report;
mod ship;
mod storm;
mod table;

use serde_json::Value;
use std::path::{Path, PathBuf};

const BACKENDS: [&str; 5] = ["std", "pthread", "futex", "adaptive", "ring"];

/// One of the examples, which `cargo test` builds beside the binary.
fn example(name: &str) -> PathBuf {
    let path = Path::new(common::CROUPIER)
        .with_file_name("examples")
        .join(name);
    assert!(
        path.exists(),
        "build it first: cargo build --profile test --examples"
    );
    path
}

fn read_json(path: impl AsRef<Path>) -> Value {
    serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap()
}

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
