//! Compiles the libraries that `exec` and `bench -- COMMAND` preload, for the binary to embed.
//!
//! Cargo cannot have a binary depend on a shared library, and `cargo install` installs no second file.

use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::{env, fs};

const PARTS: [&str; 3] = ["preload", "profiler", "yield_guard"];
const OPT_OUT: &str = "CROUPIER_NO_PRELOAD";

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is_linux = env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux");
    if env::var_os("CARGO_FEATURE_HARNESS").is_none() || !is_linux {
        return;
    }
    for folder in ["capi", "sync", "sys"] {
        println!("cargo::rerun-if-changed=src/{folder}");
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    let library = |part| out.join(format!("libcroupier_{part}.so"));
    println!("cargo::rerun-if-env-changed={OPT_OUT}");
    if env::var_os(OPT_OUT).is_some_and(|value| !value.is_empty()) {
        for part in PARTS {
            fs::write(library(part), []).expect("OUT_DIR is ours");
        }
        return;
    }
    let builds = PARTS.map(|part| {
        rustc(part, &library(part))
            .spawn()
            .expect("cargo runs it too")
    });
    let built = builds.map(|mut rustc| rustc.wait().is_ok_and(|status| status.success()));
    if built.contains(&false) {
        eprintln!(
            "cannot compile the libraries to preload. If the target has no shared libraries, \
             {OPT_OUT}=1 builds croupier without the variants that need them."
        );
        process::exit(1);
    }
}

/// Optimised whatever the profile, since other programs are timed on it.
fn rustc(part: &str, library: &Path) -> Command {
    let given = |name| env::var_os(name).expect("cargo sets it");
    let mut rustc = Command::new(given("RUSTC"));
    rustc.args(["@src/capi/rustc.args", "--crate-type=cdylib"]);
    rustc.arg(format!("--cfg=part=\"{part}\""));
    rustc.arg("--target").arg(given("TARGET"));
    rustc.arg("-o").arg(library);
    if let Ok(linker) = env::var("RUSTC_LINKER") {
        rustc.arg(format!("-Clinker={linker}"));
    }
    rustc
}
