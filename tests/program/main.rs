//! Other people's programs: `exec`, `bench -- COMMAND` and the C library.

#[path = "../common/mod.rs"]
mod common;

mod c_library;
mod commands;
mod exec;
mod profile;
mod race;
mod real_work;
mod sanitizers;
mod variants;
mod yield_guard;

use common::{Ended, Running, command, in_checkout, path_with_croupier};
use std::path::Path;
use std::process::Command;

/// A bash script that runs in `folder`, with the binary on the path and the checkout in `$CHECKOUT`.
fn script(folder: impl AsRef<Path>, text: &str) -> Command {
    let mut bash = command("bash", "-euc");
    bash.arg(text).current_dir(&folder);
    bash.env("PATH", path_with_croupier())
        .env("CHECKOUT", in_checkout(""));
    bash.env("XDG_CACHE_HOME", folder.as_ref().join("cache"));
    bash
}

fn shell(folder: impl AsRef<Path>, text: &str) -> Ended {
    Running::start(&mut script(folder, text)).finish()
}

/// Of each of a record's cells.
fn backends(record: &serde_json::Value) -> Vec<&str> {
    let cells = record["cells"].as_array().unwrap().iter();
    Vec::from_iter(cells.map(|cell| cell["backend"].as_str().unwrap()))
}
