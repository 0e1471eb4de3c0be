//! How would the library do on many cores, or where wakes are slow? A deterministic simulation.
//!
//! It compiles the library's own source over a simulated shim, as loom does over its own, and races
//! it against textbook designs. No figure that it prints was measured.
//!
//! With `--machine RECORD [RACE]` it simulates the machine of that record, and checks itself against a real race there.

mod channels;
mod generated;
mod machine;
mod many_cores;
mod recorded;
mod rhythms;
mod rivals;
mod world;

/// The library, less its shim. Its unit tests come along, and are never called.
#[allow(unused, unreachable_pub)]
#[path = "../../src/sync"]
mod sync {
    pub(crate) mod barrier;
    pub(crate) mod channel;
    pub(crate) mod mpmc;
    #[path = "../../benches/simulation/shim/mod.rs"]
    pub(crate) mod shim;
    pub(crate) mod team;
    mod unread;
    pub(crate) mod wait;
}

use std::process::ExitCode;

/// Each prints its tables, and returns the targets that it has missed.
type Part = fn() -> Vec<String>;

const PARTS: [(&str, Part); 6] = [
    ("calibration", many_cores::calibrate),
    ("barriers", many_cores::barriers),
    ("teams", many_cores::teams),
    ("channels", channels::report),
    ("rhythms", rhythms::report),
    ("generated", generated::report),
];

fn main() -> ExitCode {
    // `cargo bench` passes `--bench`, and perhaps a filter that is meant for another benchmark.
    let words = Vec::from_iter(std::env::args().skip(1));
    if let Some(flag) = words.iter().position(|word| word == "--machine") {
        let files = words[flag + 1..].iter().filter(|word| *word != "--bench");
        let outcome = recorded::report(&Vec::from_iter(files.map(String::as_str)));
        return ExitCode::from(u8::from(
            outcome.inspect_err(|it| eprintln!("error: {it}")).is_err(),
        ));
    }
    let is_wanted = |name| {
        let fits = |word: &String| ["--bench", "simulation", name].contains(&&**word);
        !words.is_empty() && words.iter().all(fits)
    };
    let wanted = PARTS.iter().filter(|part| is_wanted(part.0));
    let misses = Vec::from_iter(wanted.flat_map(|part| part.1()));
    misses.iter().for_each(|miss| eprintln!("missed: {miss}"));
    ExitCode::from(u8::from(!misses.is_empty()))
}
