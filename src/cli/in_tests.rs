//! `stress` and `freeze` as functions, for `cargo test`. They print nothing, and take no stop signals.

use super::{freeze, stress};
use crate::freeze::Plan;
use crate::kinds::{Entry, Harness, Target};
use crate::race::Workload;
use crate::report::freeze::verdict;
use crate::report::render::terminal::Width;
use crate::signals::Latch;
use crate::stress::Hunt;
use crate::sys::affinity;
use std::fmt;
use std::time::Duration;

/// What [`Harness::stress`] or [`Harness::freeze`] has found, in the words of the command.
#[derive(thiserror::Error)]
#[error("{0}")]
pub struct CheckFailed(String);

/// As text, since that is what `unwrap` and a test's result show.
impl fmt::Debug for CheckFailed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

fn failed(why: impl ToString) -> CheckFailed {
    CheckFailed(why.to_string())
}

impl Harness {
    /// Does what the `stress` command does, for `time` on each backend that you have registered.
    ///
    /// # Errors
    ///
    /// At the first fault, with its proof. Threads that hang are left behind.
    pub fn stress(&self, time: Duration) -> Result<(), CheckFailed> {
        let hunt = Hunt {
            seed: super::args::drawn_seed(),
            time,
            cpus: &affinity::main_thread_cpus().map_err(failed)?,
            interrupt: &Latch::new(),
        };
        for target in self.own_targets(stress::workloads)? {
            let counts = target.nearest_threads(&stress::THREADS);
            stress::hunt(&hunt, &target, &counts).map_err(|finding| {
                let fault = stress::fault(&target, &finding, Width::UNLIMITED);
                let again = stress::again("PROGRAM", &target, &finding, time);
                failed(format!("{fault}A program that calls `Harness::run` can try the same conditions: {again}"))
            })?;
        }
        Ok(())
    }

    /// Does what `freeze --require-lock-free` does, so many times to each backend that you have registered.
    ///
    /// # Errors
    ///
    /// If one blocks a thread, falsely says full or empty, gives a wrong result, or takes over 1 GB.
    pub fn freeze(&self, freezes: u64) -> Result<(), CheckFailed> {
        let plan = Plan {
            seed: super::args::drawn_seed(),
            freezes: Some(freezes)
                .filter(|&it| it > 0)
                .ok_or(failed("0 freezes would test nothing"))?,
            interrupt: &Latch::new(),
        };
        for target in self.own_targets(freeze::workloads)? {
            let (mut cell, outcome) =
                freeze::freeze(&plan, &target, freeze::usual_threads(&target)[0]);
            outcome.map_err(failed)?;
            // Other tests share the process, and its memory.
            cell.bytes_per_operation = None;
            if !cell.seems_lock_free() {
                return Err(failed(format!("{target}: {}", verdict(&cell))));
            }
        }
        Ok(())
    }

    fn own_targets(
        &self,
        can_take: fn(&Entry) -> Vec<&'static Workload>,
    ) -> Result<Vec<Target<'_>>, CheckFailed> {
        let targets = |entry| {
            can_take(entry)
                .into_iter()
                .map(move |it| Target::new(entry, it, &Vec::new()))
        };
        match Vec::from_iter(
            self.entries
                .iter()
                .filter(|it| !it.is_built_in)
                .flat_map(targets),
        ) {
            none if none.is_empty() => {
                Err(failed("no backend has been registered that this can check"))
            }
            targets => Ok(targets),
        }
    }
}
