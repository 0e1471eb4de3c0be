//! The environment that puts a program on a backend.

use super::library::{self, Library};
use super::obstacle::Obstacle;
use super::{Backend, Failure};
use crate::capi::profile::OPENMP_SETTINGS;
use crate::capi::stand_in;
use crate::sys::inherited;
use std::convert::Infallible;
use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Command;

/// Becomes the program. `words` must not be empty.
pub(crate) fn exec(words: &[OsString], backend: Backend) -> Result<Infallible, Failure> {
    // Our library would keep such a program from starting at all.
    let obstacle = Obstacle::of(words[0].as_ref());
    let is_foreign = matches!(obstacle, Some(Obstacle::OtherLibrary(_)));
    let mut command = match backend {
        Backend::StandIn(_) if is_foreign => untouched(words),
        _ => on(backend, words, backend.is_openmp())?,
    };
    if let Some(options) = super::obstacle::asan_options(words[0].as_ref()) {
        command.env("ASAN_OPTIONS", options);
    }
    let error = inherited::exec(&mut command);
    Err(Failure::Start(words[0].display().to_string(), error))
}

/// With `resets_openmp`, the user's own settings of its wait policy are left out.
pub(super) fn on(
    backend: Backend,
    words: &[OsString],
    resets_openmp: bool,
) -> Result<Command, Failure> {
    let mut command = untouched(words);
    if resets_openmp {
        for name in OPENMP_SETTINGS {
            command.env_remove(name);
        }
    }
    if let Some(policy) = backend.wait_policy() {
        command.env("OMP_WAIT_POLICY", policy);
    }
    if let Backend::StandIn(stand_in) = backend {
        command.env(stand_in::VARIABLE, stand_in.name());
        preload(&mut command, Some(&Library::Preload.install()?));
    }
    Ok(command)
}

fn untouched(words: &[OsString]) -> Command {
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]);
    preload(&mut command, None);
    command
}

/// Keeps the user's own libraries, and first, so that one which wraps the barrier still sees each call.
/// Any of ours that was inherited goes, or it would win over this one.
pub(super) fn preload(command: &mut Command, ours: Option<&Path>) {
    let inherited = env::var_os("LD_PRELOAD").unwrap_or_default();
    let listed = inherited.as_bytes().split(|byte| b" :".contains(byte));
    let is_ours = |path: &&OsStr| {
        let name = Path::new(path).file_name().unwrap_or_default();
        name.as_bytes().starts_with(library::PREFIX.as_bytes())
    };
    let listed = listed
        .filter(|path| !path.is_empty())
        .map(OsStr::from_bytes);
    let (dropped, mut kept): (Vec<_>, Vec<_>) = listed.partition(is_ours);
    if ours.is_some() || !dropped.is_empty() {
        kept.extend(ours.map(Path::as_os_str));
        command.env("LD_PRELOAD", kept.join(OsStr::new(":")));
    }
}
