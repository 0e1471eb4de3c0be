//! A program's race: its first runs, the choice of backends, and then the engine's trials.

use super::first_runs::Known;
use super::lineup::Lineup;
use super::output::Expected;
use super::record::{Checked, OtherOutput, Program};
use super::runner::Runner;
use super::sweep::Setting;
use super::variant::{Heat, Track, Variant, other_output};
use super::{Backend, Failure, Field, Input, Request, Strictness};
use crate::race::{self, Allowance, Identity, Progress};
use crate::signals::Latch;
use std::cell::{Cell, OnceCell, RefCell};

/// An error comes from before the first trial. An interruption is none, and keeps what was found.
pub(crate) fn race(
    request: &Request,
    input: Input,
    machine: &Allowance,
    interrupt: &Latch,
    progress: &dyn Fn(Progress),
) -> Result<Program, Failure> {
    let runner = Runner {
        machine,
        interrupt,
        progress,
        input: RefCell::new(input),
        timeout: request.timeout,
        found_orphans: Cell::new(false),
    };
    let (mut program, mut notes) = (Program::of(request), Vec::new());
    match fill(&mut program, &mut notes, request, &runner) {
        Err(Failure::Interrupted) => program.results.cut_short = true,
        outcome => outcome?,
    }
    if runner.found_orphans.get() {
        let note = "the program or its --prepare left processes running, which were killed; if they do its work, it must wait for them";
        notes.push(note.to_owned());
    }
    program.results.notes.extend(notes);
    Ok(program)
}

fn fill(
    program: &mut Program,
    notes: &mut Vec<String>,
    request: &Request,
    runner: &Runner,
) -> Result<(), Failure> {
    let mut heats = Vec::new();
    for setting in &request.settings {
        heats.push(heat(program, request, runner, setting)?);
    }
    let (entrants, baseline): (Vec<_>, _) = match &request.field {
        Field::Commands(commands) => {
            let entrant =
                |(job, (name, _)): (usize, &(String, _))| (name.clone(), job, Backend::Default);
            let baseline = request.rules.baseline.as_ref().unwrap_or(&commands[0].0);
            (
                commands.iter().enumerate().map(entrant).collect(),
                Some(baseline.clone()),
            )
        }
        Field::Variants(variants) => {
            let known = &heats.last().expect("there is a setting").jobs[0];
            let profile = program.profile.as_mut().expect("it has been studied");
            notes.extend(known.find_spins(runner, profile)?);
            let lineup = Lineup::choose(program, request, variants, runner, known)?;
            notes.extend(lineup.notes);
            let entrants = lineup.backends.iter().map(|&it| (it.to_string(), 0, it));
            (entrants.collect(), lineup.baseline.map(|it| it.to_string()))
        }
    };
    let track = &Track {
        runner,
        heats: &heats,
        strictness: request.strictness,
        must_match: request.strictness == Strictness::Same || request.rules.is_gate,
        first_failure: OnceCell::new(),
    };
    let variant = |(name, job, backend): (String, _, _)| Variant {
        track,
        identity: Identity::named(&name),
        job,
        backend,
        difference: OnceCell::new(),
    };
    let variants = Vec::from_iter(entrants.into_iter().map(variant));
    let plan = request.plan(
        &heats,
        &Vec::from_iter(variants.iter().map(|it| it as _)),
        baseline,
    );
    program.results = race::run(&plan, runner.machine, runner.interrupt, runner.progress);

    program.last_lines = track.first_failure.get().cloned();
    let checked = |heat: &Heat| {
        heat.expected
            .as_ref()
            .map_or(Checked::NotAsked, |it| it.borrow().checked())
    };
    program.output_checked = heats.iter().map(checked).min();
    let other_output = |it: &Variant| {
        let (backend, difference) = (it.identity.name.clone(), it.difference.get()?.clone());
        Some(OtherOutput {
            backend,
            difference,
        })
    };
    program.other_output = variants.iter().filter_map(other_output).collect();
    program.bar_other_output();
    Ok(())
}

/// Gives each job its first runs. The record keeps the profile of a lone job, at its last setting.
fn heat(
    program: &mut Program,
    request: &Request,
    runner: &Runner,
    setting: &Setting,
) -> Result<Heat, Failure> {
    let (mut jobs, mut expected) = (Vec::new(), None::<Expected>);
    for (name, job) in request.field.jobs() {
        let parts = [(" of ", name), (" with ", &setting.to_string())];
        let label = String::from_iter(
            parts
                .iter()
                .filter(|it| !it.1.is_empty())
                .flat_map(|it| [it.0, it.1]),
        );
        let (mut known, first) = Known::meet(runner, setting.applied_to(job), &label)?;
        let one = if first.was_fed {
            first.effort
        } else {
            first.time()
        };
        (runner.progress)(Progress::Guessed {
            one,
            all: request.least_time(one),
        });
        let findings = known.study(runner, first, &label)?;
        if let Field::Variants(_) = request.field {
            (program.profile, program.threads) = (Some(findings.profile.0), findings.profile.1);
        }
        for output in findings.outputs {
            match (request.strictness, &mut expected) {
                (Strictness::Any, _) => {}
                (_, None) => expected = Some(Expected::new(output)?),
                (Strictness::Learned, Some(expected)) => expected.learn(&output)?,
                (Strictness::Same, Some(expected)) => {
                    if let Some(difference) = expected.surprise(&output)? {
                        return Err(other_output(
                            &format!("in a run{label}"),
                            &known,
                            &difference,
                            &output,
                        ));
                    }
                }
            }
        }
        jobs.push(known);
    }
    Ok(Heat {
        setting: setting.to_string(),
        jobs,
        expected: expected.map(RefCell::new),
    })
}
