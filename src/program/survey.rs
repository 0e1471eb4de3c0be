//! The run under the preloaded profiler, which finds the barriers, runtimes and yields that a program uses.

use super::first_runs::Known;
use super::library::Library;
use super::lineup::Objection;
use super::obstacle::{self, Obstacle};
use super::record::Barrier;
use super::runner::{Order, Runner};
use super::{Backend, Failure, barriers, launch};
use crate::capi::profile::{self, OPENMP_PROBES, Profile};
use regex::bytes::Regex;
use std::ffi::OsString;
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU64};

/// With fewer yields a second, even a whole time slice lost at each would not be worth a race.
const MANY_YIELDS: f64 = 50.0;

pub(super) struct Survey {
    profile: &'static Profile,
    /// How long the run took, or why it tells nothing.
    seconds: Result<f64, String>,
    free_cores: f64,
    /// What kept the library out of the program, or out of one that it started.
    obstacle: Option<(PathBuf, Obstacle)>,
}

/// Relaxed: every process that could write it has been reaped.
pub(super) fn read(figure: &AtomicU64) -> u64 {
    figure.load(Relaxed)
}

impl Survey {
    pub(super) fn take(runner: &Runner, known: &Known) -> Result<Self, Failure> {
        let file =
            tempfile::NamedTempFile::with_prefix("croupier-profile-").map_err(Failure::Scratch)?;
        file.as_file().set_len(size_of::<Profile>() as u64)?;
        let profile = Profile::map(file.as_file()).map_err(Failure::Scratch)?;
        let run = || {
            let mut command = launch::on(Backend::OmpDefault, &known.job)?;
            launch::preload(&mut command, Some(Library::Profiler))?;
            command.env(profile::VARIABLE, std::path::absolute(file.path())?);
            command.envs(OPENMP_PROBES.map(|probe| (probe.variable, probe.value)));
            runner.run(Order {
                job: &known.job,
                command,
                how: "with a library preloaded",
                limit: Some(known.limit(runner, 0)),
                observer: None,
            })
        };
        let run = run();
        let free_cores = run.as_ref().map_or(0.0, |it| it.free_cores);
        let seconds = match run {
            Ok(run) if run.trial.stopped => {
                Err("with a library preloaded, the program hung or crawled".to_owned())
            }
            Ok(run) => Ok(run.time().as_secs_f64()),
            Err(failure @ (Failure::Run { .. } | Failure::Library(_))) => Err(failure.to_string()),
            Err(failure) => return Err(failure),
        };
        let mut programs = [PathBuf::from(&known.job.words[0])]
            .into_iter()
            .chain(started(profile));
        // A static helper in a script hides nothing, if the threads are elsewhere. A sanitizer hides only barriers.
        let has_threads = seconds.is_ok() && read(&profile.threads) > 0;
        let obstacle = programs.find_map(|path| {
            let obstacle = Obstacle::of(&path)
                .filter(|it| !has_threads || matches!(it, Obstacle::Sanitized))?;
            Some((path, obstacle))
        });
        Ok(Self {
            profile,
            seconds,
            free_cores,
            obstacle,
        })
    }

    /// With the length of their run.
    pub(super) fn barriers(&self) -> (Vec<Barrier>, Option<f64>) {
        let seconds = self.seconds.clone().ok();
        let barriers = seconds.map(|it| barriers::of(&self.profile.entries, it, self.free_cores));
        (barriers.unwrap_or_default(), seconds)
    }

    /// Those that it saw.
    pub(super) fn started_threads(&self) -> u64 {
        read(&self.profile.threads)
    }

    /// The name that the program as it is goes by.
    pub(super) fn untouched(&self) -> Backend {
        let names = [Backend::Pthread, Backend::OmpDefault].into_iter();
        let mut fitting = names.filter(|&it| it.is_untouched() && self.objection(it).is_none());
        fitting.next().unwrap_or(Backend::Default)
    }

    /// Why the backend would make no difference to this program, if it would make none.
    pub(super) fn objection(&self, backend: Backend) -> Option<Objection> {
        let (profile, blocked) = (self.profile, |cause: &str| {
            Some(Objection::Blocked(cause.to_owned()))
        });
        let seconds = match (&self.seconds, &self.obstacle) {
            (_, Some((path, obstacle)))
                if !matches!(obstacle, Obstacle::Sanitized) && backend.needs_no_library() =>
            {
                let cause = "the program has no such runtime";
                return (!reads_variable_of(path, backend)).then_some(Objection::Needless(cause));
            }
            (Ok(seconds), _) => seconds,
            (Err(cause), _) => return blocked(&self.obstacle().unwrap_or(cause.clone())),
        };
        let waits = |entry: &profile::Entry| read(&entry.threads) > 1 && read(&entry.rounds) > 0;
        let needless = match backend {
            Backend::Default | Backend::Threads(_) => return None,
            Backend::Pthread | Backend::StandIn(_) if profile.entries.iter().any(waits) => {
                return None;
            }
            Backend::Pthread | Backend::StandIn(_) if read(&profile.shared_barriers) > 0 => {
                return blocked(
                    "its barriers are shared between processes, and those stay the C library's",
                );
            }
            Backend::Pthread | Backend::StandIn(_) => {
                "the program never waits on a pthread barrier with other threads"
            }
            Backend::BlasPassive if read(&profile.openblas_threads) > 0 => return None,
            Backend::BlasPassive => "the program starts no OpenBLAS threads",
            Backend::YieldGuard
                if read(&profile.yields) as f64 > MANY_YIELDS * seconds.max(0.2) =>
            {
                return None;
            }
            Backend::YieldGuard => "the program seldom calls sched_yield",
            Backend::OmpDefault | Backend::OmpActive | Backend::OmpPassive => {
                match [&profile.openmp_threads, &profile.overruled_openmp_threads].map(read) {
                    [0, _] => "the program starts no OpenMP threads",
                    [all, overruled] if overruled < all => return None,
                    _ => {
                        return blocked(
                            "the program sets OpenMP's spin time itself, whatever the environment says",
                        );
                    }
                }
            }
        };
        Some(
            self.obstacle()
                .map_or(Objection::Needless(needless), Objection::Blocked),
        )
    }

    fn obstacle(&self) -> Option<String> {
        let (path, obstacle) = self.obstacle.as_ref()?;
        Some(format!("{} {obstacle}", path.display()))
    }
}

/// For a program that takes no preload. A runtime that is linked into it brings its variables' names along.
fn reads_variable_of(program: &Path, backend: Backend) -> bool {
    let names = Vec::from_iter(backend.variables().into_iter().map(|(name, _)| name));
    let bytes = obstacle::find(program).and_then(|path| fs::read(path).ok());
    let names = Regex::new(&names.join("|")).expect("they are plain words");
    !backend.variables().is_empty() && names.is_match(&bytes.unwrap_or_default())
}

/// From the latest.
fn started(profile: &Profile) -> impl Iterator<Item = PathBuf> {
    let path = |slot: &[AtomicU8]| {
        // Relaxed: as in `read`.
        let bytes = slot.iter().map(|byte| byte.load(Relaxed));
        OsString::from_vec(bytes.take_while(|&byte| byte != 0).collect()).into()
    };
    let (count, slots) = (read(&profile.programs_started) as usize, &profile.programs);
    let latest = (0..count).rev().take(slots.len());
    latest.map(move |index| path(&slots[index % slots.len()]))
}
