//! The environment that puts a program on a backend.

use super::library::{self, Library};
use super::obstacle::{Obstacle, asan_options};
use super::{Backend, Failure, Job};
use crate::sys::inherited;
use std::convert::Infallible;
use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Command;

/// Becomes the program. `words` must not be empty.
pub(crate) fn exec(words: Vec<OsString>, backend: Backend) -> Result<Infallible, Failure> {
    let job = Job {
        words,
        ..Job::default()
    };
    // Our library would keep such a program from starting at all.
    let is_foreign = matches!(
        Obstacle::of(job.words[0].as_ref()),
        Some(Obstacle::OtherLibrary(_))
    );
    let mut command = on(
        if is_foreign && !backend.needs_no_library() {
            Backend::Default
        } else {
            backend
        },
        &job,
    )?;
    let error = inherited::exec(&mut command);
    Err(Failure::Start(job.words[0].display().to_string(), error))
}

pub(super) fn on(backend: Backend, job: &Job) -> Result<Command, Failure> {
    let mut command = Command::new(&job.words[0]);
    command.args(&job.words[1..]);
    for (name, value) in backend.variables() {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    preload(&mut command, backend.library())?;
    command.envs(job.variables.clone());
    Ok(command)
}

/// Keeps the user's own libraries, and first, so that one which wraps the barrier still sees each call.
/// Any of ours that was inherited goes, or it would win over this one.
pub(super) fn preload(command: &mut Command, ours: Option<Library>) -> Result<(), Failure> {
    let ours = ours.map(Library::install).transpose()?;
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
        kept.extend(ours.as_deref().map(Path::as_os_str));
        command.env("LD_PRELOAD", kept.join(OsStr::new(":")));
    }
    if let Some(options) = ours.and_then(|_| asan_options(command.get_program().as_ref())) {
        command.env("ASAN_OPTIONS", options);
    }
    Ok(())
}
