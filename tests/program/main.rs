//! Other people's programs: `exec`, `bench -- COMMAND` and the C library.

#[path = "../common/mod.rs"]
mod common;

mod c_library;
mod exec;
mod nothing_to_race;
mod race;

use common::{CROUPIER, Ended, Running, command, in_checkout};
use std::path::Path;
use std::process::Command;
use std::{env, iter};

/// A bash script that runs in `folder`, with the binary on the path and the checkout in `$CHECKOUT`.
fn script(folder: impl AsRef<Path>, text: &str) -> Command {
    let ours = Path::new(CROUPIER).parent().unwrap().to_owned();
    let path = env::var_os("PATH").unwrap();
    let path = env::join_paths(iter::once(ours).chain(env::split_paths(&path)));
    let mut bash = command("bash", "-euc");
    bash.arg(text).current_dir(&folder);
    bash.env("PATH", path.unwrap())
        .env("CHECKOUT", in_checkout(""));
    bash.env("XDG_CACHE_HOME", folder.as_ref().join("cache"));
    bash
}

fn shell(folder: impl AsRef<Path>, text: &str) -> Ended {
    Running::start(&mut script(folder, text)).finish()
}
