//! A job on one backend as a contender, and the check of what it prints.

use super::first_runs::Known;
use super::output::{Expected, Output};
use super::runner::{Observer, Runner};
use super::{Backend, Failure, Strictness};
use crate::last_lines::LastLines;
use crate::race::{self, Contender, Identity, LOAD, Turn};
use crate::signals::Latch;
use crate::sys::any_signal::AnySignal;
use crate::sys::process::Child;
use crate::trial::Measurement;
use std::cell::{OnceCell, RefCell};
use std::time::{Duration, Instant};

/// Before a variant is blamed, the untouched program gets so many runs to vary in the same way.
const LEAST_CHANCES: usize = 2;
const MOST_CHANCES: usize = 40;
const CHANCES_TIME: Duration = Duration::from_secs(4);

/// Together they last over a second, so that even a time in whole seconds changes.
const PAUSES: u32 = 8;
const LEAST_PAUSE: Duration = Duration::from_millis(140);

/// The jobs at one setting of the parameters.
pub(super) struct Heat {
    pub(super) setting: String,
    pub(super) jobs: Vec<Known>,
    /// None if any output will do.
    pub(super) expected: Option<RefCell<Expected>>,
}

/// What all the contenders share.
pub(super) struct Track<'a> {
    pub(super) runner: &'a Runner<'a>,
    pub(super) heats: &'a [Heat],
    pub(super) strictness: Strictness,
    /// Whether other output is a failure, and not only a reason against advice.
    pub(super) must_match: bool,
    /// What the first trial that failed printed last.
    pub(super) first_failure: OnceCell<LastLines>,
}

pub(super) struct Variant<'a> {
    pub(super) track: &'a Track<'a>,
    pub(super) identity: Identity,
    /// Its place among each heat's jobs.
    pub(super) job: usize,
    pub(super) backend: Backend,
    /// How its output differed, if it has.
    pub(super) difference: OnceCell<String>,
}

impl Contender for Variant<'_> {
    fn identity(&self) -> &Identity {
        &self.identity
    }

    fn run(&self, turn: &Turn, _: &[usize], _: &Latch) -> Result<Measurement, race::Failure> {
        let mut heats = self.track.heats.iter();
        let heat = heats.find(|it| it.setting == turn.situation.workload);
        let trial = self.trial(
            heat.expect("each situation has one"),
            turn.situation.count(&LOAD),
        );
        trial.map_err(|failure| {
            if let Some(last_lines) = failure.last_lines() {
                self.track.first_failure.get_or_init(|| last_lines.clone());
            }
            match failure {
                Failure::Interrupted => race::Failure::Interrupted,
                Failure::Run { what, .. } => race::Failure::Fault(what),
                failure => race::Failure::Fatal(failure.to_string()),
            }
        })
    }
}

impl Variant<'_> {
    fn trial(&self, heat: &Heat, load: usize) -> Result<Measurement, Failure> {
        let (track, known) = (self.track, &heat.jobs[self.job]);
        let with = if heat.setting.is_empty() {
            ""
        } else {
            " with "
        };
        let how = format!("on {}{with}{}", self.identity.name, heat.setting);
        let run = known.run(track.runner, self.backend, &how, load, None)?;
        let is_open = !run.trial.stopped && self.difference.get().is_none();
        if let Some(expected) = heat.expected.as_ref().filter(|_| is_open)
            && let Some(difference) =
                self.check(&run.output, &mut expected.borrow_mut(), known, load)?
        {
            if track.must_match {
                return Err(other_output(&how, known, &difference, &run.output));
            }
            self.difference.get_or_init(|| difference);
        }
        Ok(Measurement {
            trial: run.trial,
            latencies: None,
        })
    }

    fn check(
        &self,
        output: &Output,
        expected: &mut Expected,
        known: &Known,
        load: usize,
    ) -> Result<Option<String>, Failure> {
        if self.track.strictness == Strictness::Same {
            return Ok(expected.surprise(output)?);
        } else if self.backend.is_untouched() {
            return Ok(expected.learn(output).map(|()| None)?);
        }
        let start = Instant::now();
        for chance in 0.. {
            let surprise = expected.surprise(output)?;
            let is_over =
                chance == MOST_CHANCES || chance >= LEAST_CHANCES && start.elapsed() > CHANCES_TIME;
            if surprise.is_none() || is_over {
                return Ok(surprise);
            }
            let mut pauses = Pauses::across(known.time);
            let observer = (chance == 1).then_some(&mut pauses as _);
            match known.run(
                self.track.runner,
                Backend::Default,
                "in a further run",
                load,
                observer,
            ) {
                Ok(run) if !run.trial.stopped => expected.learn(&run.output)?,
                // It may not bear being suspended. Any other fault will show in its own trials.
                Ok(_) | Err(Failure::Run { .. }) => {}
                Err(failure) => return Err(failure),
            }
        }
        unreachable!("the chances run out")
    }
}

pub(super) fn other_output(how: &str, known: &Known, difference: &str, output: &Output) -> Failure {
    let name = known.job.words[0].display();
    let what = format!("{how}, {name} printed other output: {difference}");
    Failure::of_run(what, output)
}

/// Suspends a run now and then. A printed time may be too coarse to vary, until a variant changes it.
struct Pauses {
    between: Duration,
    looks: u32,
}

impl Pauses {
    fn across(run: Duration) -> Self {
        Self {
            between: run / (PAUSES + 1),
            looks: 0,
        }
    }
}

impl Observer for Pauses {
    fn look(&mut self, child: &Child) -> Duration {
        self.looks += 1;
        let pauses = self.looks.is_multiple_of(2) && self.looks <= 2 * PAUSES;
        _ = child.signal_group(if pauses {
            AnySignal::STOP
        } else {
            AnySignal::CONT
        });
        match pauses {
            true => self.between.max(LEAST_PAUSE),
            false => self.between,
        }
    }
}
