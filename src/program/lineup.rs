//! Which backends a program is raced on: those that make a difference to it.

use super::first_runs::Known;
use super::profile::Width;
use super::record::Program;
use super::runner::Runner;
use super::survey::Survey;
use super::{Backend, Failure, Request, Variants};
use crate::grouping::{distinct, grouped_by};
use crate::units::and_list;

/// A program is profiled again until there are so many samples, or so many runs.
const ENOUGH_SAMPLES: u64 = 40;
const ENOUGH_RUNS: usize = 3;
const CONFIRMATION: u32 = 3;

pub(super) struct Lineup {
    pub(super) backends: Vec<Backend>,
    pub(super) baseline: Option<Backend>,
    /// What was left out, and why.
    pub(super) notes: Vec<String>,
}

/// Why a backend would make no difference.
pub(super) enum Objection {
    /// The program has no use for it, which needs saying only to someone who named it.
    Needless(&'static str),
    Blocked(String),
}

/// Tries thread counts on the program.
struct Counts<'a> {
    runner: &'a Runner<'a>,
    known: &'a Known,
    untouched: Width,
    /// Set once a count has shown that no other is worth a try.
    is_deaf: bool,
}

impl Lineup {
    /// It also gives the record the barriers' profile.
    pub(super) fn choose(
        program: &mut Program,
        request: &Request,
        asked: &Variants,
        runner: &Runner,
        known: &Known,
    ) -> Result<Self, Failure> {
        let survey = Survey::take(runner, known)?;
        (program.barriers, program.profile_seconds) = survey.barriers();
        let profile = program.profile.as_mut().expect("it has been studied");
        profile.started_threads = profile.started_threads.max(survey.started_threads());
        let is_threaded = !profile.has_one_thread();

        let named = Vec::from_iter(
            asked
                .baseline
                .iter()
                .chain(asked.backends.iter().flatten())
                .copied(),
        );
        let cores = runner.machine.cores();
        let counts = distinct([1, cores.div_ceil(2), cores])
            .into_iter()
            .map(Backend::Threads);
        let may_count = is_threaded || !Backend::Threads(1).overrides().is_empty();
        let usual = Backend::fixed().filter(|it| !it.is_untouched());
        let usual = usual.chain(counts.filter(|_| may_count));
        // A sweep asks about its own values, and a backend that helps at one may do nothing at another.
        let usual = usual.filter(|_| asked.backends.is_none() && request.parameters.is_empty());

        let mut counts = Counts {
            runner,
            known,
            untouched: Width::of(profile.clone()),
            is_deaf: false,
        };
        let (mut backends, mut left_out) = (Vec::<Backend>::new(), Vec::new());
        for backend in distinct(named.iter().copied().chain(usual)) {
            let is_named = named.contains(&backend);
            let objection = match backend {
                _ if backend.is_untouched() => None,
                Backend::Threads(_) if counts.is_deaf && !is_named => continue,
                Backend::Threads(count) => counts.objection(count, is_named)?,
                _ => survey.objection(backend),
            };
            match objection {
                // Two names for the program as it is would make a race against itself.
                None if backend.is_untouched() && backends.iter().any(|it| it.is_untouched()) => {}
                None => backends.push(backend),
                Some(Objection::Needless(cause)) if is_named => {
                    left_out.push((backend, cause.to_owned()))
                }
                Some(Objection::Blocked(cause)) if is_named || is_threaded => {
                    left_out.push((backend, cause))
                }
                Some(_) => {}
            }
        }
        let notes = grouped_by(&left_out, |it| &it.1).into_iter().map(|group| {
            let names = Vec::from_iter(group.iter().map(|it| it.0.to_string()));
            let verb = if names.len() == 1 { "is" } else { "are" };
            format!("{} {verb} left out, as {}", and_list(&names), group[0].1)
        });
        let notes = Vec::from_iter(notes);

        let untouched = backends.iter().copied().find(|it| it.is_untouched());
        let lacks_baseline = request.rules.is_gate && asked.baseline.is_none();
        if untouched.is_none() && (asked.backends.is_none() || backends.len() < 2 || lacks_baseline)
        {
            let place = if named.is_empty() { 0 } else { backends.len() };
            backends.insert(place, survey.untouched());
        }
        let untouched = backends.iter().copied().find(|it| it.is_untouched());
        let baseline = asked
            .baseline
            .or(untouched.filter(|_| request.rules.is_gate));
        let baseline = baseline.filter(|it| backends.contains(it));
        if request.rules.is_gate && (backends.len() < 2 || baseline.is_none()) {
            return Err(Failure::NoRival(notes));
        }
        let resets_openmp = [Backend::OmpDefault, Backend::OmpActive, Backend::OmpPassive];
        if backends.iter().any(|it| resets_openmp.contains(it)) {
            program.unset = Vec::from_iter(
                Backend::OmpDefault
                    .overrides()
                    .into_iter()
                    .map(String::from),
            );
        }
        Ok(Self {
            backends,
            baseline,
            notes,
        })
    }
}

impl Counts<'_> {
    fn objection(&mut self, count: usize, is_named: bool) -> Result<Option<Objection>, Failure> {
        let mut width = Width::default();
        // What seems an effect must last through more runs, as few samples can mislead.
        for effort in [1, CONFIRMATION] {
            let tried =
                (self
                    .known
                    .widen(self.runner, &mut width, Backend::Threads(count), effort))
                .and_then(|()| {
                    self.known
                        .widen(self.runner, &mut self.untouched, Backend::Default, effort)
                });
            match tried {
                // Its trials will show what is wrong.
                Err(Failure::Run { .. }) if is_named => return Ok(None),
                Err(Failure::Run { what, .. }) => return Ok(Some(Objection::Blocked(what))),
                tried => tried?,
            }
            if !width.follows(count, &self.untouched) {
                return Ok(Some(self.no_effect(count)));
            }
        }
        Ok(None)
    }

    fn no_effect(&mut self, count: usize) -> Objection {
        // If the user has set a count, one thread may be what it has now.
        self.is_deaf |= count == 1 && Backend::Threads(1).overrides().is_empty();
        match self.is_deaf {
            true => Objection::Blocked(
                "its threads do not follow OMP_NUM_THREADS or the like. If it has a flag for them, sweep that with --parameter".to_owned(),
            ),
            false => Objection::Needless("the program runs no differently with that thread count"),
        }
    }
}

impl Known {
    /// Adds profiled runs until there are enough, for so many times the usual `effort`.
    fn widen(
        &self,
        runner: &Runner,
        width: &mut Width,
        backend: Backend,
        effort: u32,
    ) -> Result<(), Failure> {
        let how = format!("in a try of {backend}");
        while width.samples() < ENOUGH_SAMPLES * u64::from(effort)
            && width.runs() < ENOUGH_RUNS * effort as usize
        {
            width.add(self.profile(runner, backend, &how)?.1.0);
        }
        Ok(())
    }
}
