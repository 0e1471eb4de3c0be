//! The run under the profiler, which finds what there is to race.

use super::library::Library;
use super::obstacle::Obstacle;
use super::record::Barrier;
use super::runner::Runner;
use super::{Backend, Failure, launch};
use crate::capi::profile::{self, Entry, Profile};
use crate::trial::Trial;
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU64};
use std::time::Duration;

pub(super) struct Survey {
    pub(super) run: Trial,
    pub(super) barriers: Vec<Barrier>,
    /// The program, and then those that it started, from the latest.
    programs: Vec<PathBuf>,
    profile: &'static Profile,
}

/// Relaxed: every process that could write it has been reaped.
fn read(figure: &AtomicU64) -> u64 {
    figure.load(Relaxed)
}

impl Survey {
    pub(super) fn take(
        runner: &mut Runner,
        words: &[OsString],
        timeout: Duration,
    ) -> Result<Self, Failure> {
        let file =
            tempfile::NamedTempFile::with_prefix("croupier-profile-").map_err(Failure::Scratch)?;
        file.as_file().set_len(size_of::<Profile>() as u64)?;
        let profile = Profile::map(file.as_file()).map_err(Failure::Scratch)?;
        let mut command = launch::on(Backend::Pthread, words, true)?;
        launch::preload(&mut command, Some(&Library::Profiler.install()?));
        command.env(profile::VARIABLE, std::path::absolute(file.path())?);
        let run = runner.run(command, timeout, "with the profiler preloaded");

        let mut programs = vec![PathBuf::from(&words[0])];
        programs.extend(started(profile));
        let is_foreign = |obstacle: &Obstacle| matches!(obstacle, Obstacle::OtherLibrary(_));
        if let Err(Failure::Run { .. }) = run
            && let Some(cause) = obstacle(&programs, is_foreign)
        {
            return Err(Failure::NothingToRace(cause));
        }
        let run = run?;
        if run.stopped {
            return Err(Failure::ProfileStopped(timeout.as_secs()));
        }
        Ok(Self {
            run,
            barriers: profile.entries.iter().filter_map(barrier).collect(),
            programs,
            profile,
        })
    }

    /// Why the backend would make no difference to this program, if it would make none.
    pub(super) fn objection(&self, backend: Backend) -> Option<String> {
        if !backend.is_openmp() {
            let waits = self.barriers.iter().any(|barrier| barrier.threads > 1);
            let cause = "the program never waits on a pthread barrier with other threads";
            (!waits).then(|| cause.to_owned())
        } else if read(&self.profile.openmp_threads) == 0 {
            Some("the program starts no OpenMP threads".to_owned())
        } else {
            (read(&self.profile.openmp_threads_with_setting) > 0).then(|| {
                let settings = profile::OPENMP_SETTINGS.join(", ");
                format!(
                    "the program chooses OpenMP's wait policy itself; let it set none of {settings}"
                )
            })
        }
    }

    /// For a program that no backend would make a difference to.
    pub(super) fn why_nothing(&self) -> String {
        let profile = self.profile;
        if read(&profile.openmp_threads) > 0 {
            self.objection(Backend::OmpDefault).unwrap_or_default()
        } else if read(&profile.shared_barriers) > 0 {
            "the program's barriers are shared between processes, and those stay the C library's"
                .to_owned()
        } else if !self.barriers.is_empty() {
            "the program's barriers are for one thread, which never has to wait; give it more"
                .to_owned()
        } else if read(&profile.threads) > 0 {
            "the program starts threads, but never calls pthread_barrier_wait or a shared OpenMP \
                runtime, so it has no barrier, or one of its own"
                .to_owned()
        } else if let Some(cause) = obstacle(&self.programs, |_| true) {
            cause
        } else {
            let hint = match self.programs.len() {
                1 => "",
                _ => ", unless it starts a program with LD_PRELOAD or the environment cleared",
            };
            format!("the program starts no thread, so it has no barrier at all{hint}")
        }
    }
}

fn obstacle(programs: &[PathBuf], counts: impl Fn(&Obstacle) -> bool) -> Option<String> {
    programs.iter().find_map(|path| {
        let obstacle = Obstacle::of(path).filter(&counts)?;
        Some(format!("{} {obstacle}", path.display()))
    })
}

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

fn barrier(entry: &Entry) -> Option<Barrier> {
    let (threads, rounds) = (read(&entry.threads), read(&entry.rounds));
    let (waiting, span) = (read(&entry.waiting_ns) as f64, read(&entry.span_ns) as f64);
    // Surplus callers can wait for longer in all than the barrier's own threads live.
    let whole = (threads as f64 * span).max(waiting).max(1.0);
    let imbalance = waiting.min(read(&entry.imbalance_ns) as f64);
    let last = entry.last.get(..threads as usize).unwrap_or_default();
    let share_of_rounds = |count| read(count) as f64 / rounds as f64;
    (rounds > 0).then(|| Barrier {
        threads,
        rounds,
        times_made: read(&entry.barriers),
        seconds: span / 1e9,
        waiting_share: waiting / whole,
        imbalance_share: imbalance / whole,
        overhead_share: (waiting - imbalance) / whole,
        last_to_arrive: last.iter().map(share_of_rounds).collect(),
    })
}
