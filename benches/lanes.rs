//! Tournaments in each kind of vector lanes that this processor has, against one round at a time.
//! Every run must end with the same counts.

mod common;

use serde_json::Value;
use std::process::Command;

/// Each table, with rounds for about a quarter of a second.
const TABLES: [(&str, &str); 4] = [
    ("eager eager eager eager", "1M"),
    ("tactician eager eager eager", "1M"),
    ("random sleepy malicious", "60k"),
    ("searcher eager eager eager", "100"),
];

fn main() {
    if !common::is_wanted("lanes") {
        return;
    }
    let kinds = ["avx512", "avx2", "neon"].into_iter();
    let kinds =
        Vec::from_iter(kinds.filter(|kind| record(("eager eager", "2"), kind, "1").is_some()));
    common::print_header();
    for table in TABLES {
        let rate = rate_of(table);
        for kind in &kinds {
            let ours = format!("turns of `{}`, {kind}", table.0);
            common::compare(
                (&ours, &|| rate(kind, "1")),
                ("one at a time", &|| rate("none", "1")),
            );
        }
    }
    let rate = rate_of((TABLES[0].0, "4M"));
    let ours = format!("turns of `{}`, two threads", TABLES[0].0);
    common::compare(
        (&ours, &|| rate("", "2")),
        ("one thread", &|| rate("", "1")),
    );
}

/// Measures turns per second with some vectors and threads.
fn rate_of(table: (&str, &str)) -> impl Fn(&str, &str) -> f64 {
    let expected = record(table, "none", "1").expect("it plays");
    move |vectors, threads| {
        let record = record(table, vectors, threads).expect("it plays");
        for counts in ["turns", "entrants"] {
            assert_eq!(record[counts], expected[counts], "{table:?}, {vectors}");
        }
        record["turns"].as_f64().unwrap() / record["seconds"].as_f64().unwrap()
    }
}

/// None if the processor lacks those vectors.
fn record((names, rounds): (&str, &str), vectors: &str, threads: &str) -> Option<Value> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_croupier"));
    command.arg("duo-tournament").args(names.split(' '));
    command.args([
        "--rounds",
        rounds,
        "--threads",
        threads,
        "--seed",
        "1",
        "--json",
        "-",
    ]);
    let output = command.env("CROUPIER_VECTORS", vectors).output();
    serde_json::from_slice(&output.expect("it starts").stdout).ok()
}
