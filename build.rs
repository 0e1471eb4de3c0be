//! Compiles the libraries that `exec` and `bench -- COMMAND` preload, for the binary to embed.
//!
//! Cargo cannot have a binary depend on a shared library, and `cargo install` installs no second file.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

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
    let builds = ["preload", "profiler"].map(|part| {
        let library = out.join(format!("libcroupier_{part}.so"));
        let rustc = rustc(part, &library).spawn().expect("cargo runs it too");
        (rustc, library)
    });
    for (mut rustc, library) in builds {
        // Some targets have no shared libraries, and all the other commands work there.
        if !rustc.wait().is_ok_and(|status| status.success()) {
            println!("cargo::warning=no library to preload, so no `exec`; `-vv` shows why");
            fs::write(library, []).expect("OUT_DIR is ours");
        }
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
