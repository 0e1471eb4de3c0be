//! How `cargo bench` reaches the trials of `croupier bench`.

use crate::kinds::Harness;
use crate::signals::Latch;
use crate::sys::affinity;
use crate::trial::{Conditions, Load};
use std::error::Error;
use std::time::Duration;

impl Harness {
    /// The time of `rounds` checked rounds. For this package's own benchmarks; no part of the API.
    #[doc(hidden)]
    pub fn time_rounds(
        &self,
        (workload, backend): (&str, &str),
        (threads, load): (usize, usize),
        rounds: u64,
    ) -> Result<Duration, Box<dyn Error>> {
        let entries = self.find(backend).into_iter();
        let mut runners = entries.filter_map(|entry| entry.runner(workload));
        let trial = (runners.next()).ok_or("the backend cannot run that workload")?;
        let _load = Load::start(load, &affinity::main_thread_cpus()?)?;
        let conditions = Conditions {
            rounds,
            ..Conditions::new(threads, load, rounds, Duration::from_mins(1))
        };
        let trial = trial(&conditions, &Latch::new())?.trial;
        let seconds = trial.per_round(trial.ns) * rounds as f64 / 1e9;
        Ok(Duration::from_secs_f64(seconds))
    }
}
