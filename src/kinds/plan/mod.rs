//! The plan of `bench`: which cells to run, how often and for how long.

mod minute;
mod refusal;
mod request;
#[cfg(test)]
mod tests;

pub(crate) use request::Request;

use super::{Entry, Harness};
use crate::grouping::{distinct, grouped_by};
use crate::race::{
    Allowance, Contender, Kind, LOAD, MAX_THREADS, Plan, RATE, Race, Role, Situation, THREADS,
    WORK, Workload, parameters,
};
use crate::sync::wait::LONGEST_BAN;
use crate::trial::{Parameter, combinations, value_of};
use minute::FEW_TRIALS;
use std::time::Duration;

/// A shorter trial might run on one burst of the quota, and never be throttled as a program would.
const QUOTA_PERIODS: u32 = 5;

/// A trial at a set rate should have so many, to have a p99.
const PACED_MESSAGES: f64 = 100.0;

struct Planner<'a, 'b> {
    harness: &'a Harness,
    request: &'b Request,
    machine: &'b Allowance,
    entries: Vec<&'a Entry>,
    workloads: Vec<&'static Workload>,
    /// Why anything was skipped.
    skips: Vec<String>,
    /// What the user should hear, which has only the skips of what they named.
    notes: Vec<String>,
}

/// The error says why the request makes no race.
pub(crate) fn new<'a>(
    harness: &'a Harness,
    request: &Request,
    machine: &Allowance,
) -> Result<Plan<'a>, String> {
    let mut planner = Planner {
        harness,
        request,
        machine,
        entries: request.entries(harness),
        workloads: request.workloads(harness),
        skips: Vec::new(),
        notes: Vec::new(),
    };
    let kinds = harness.kinds();
    let kind_of = |workload| {
        *kinds
            .iter()
            .find(|it| it.workloads.contains(&workload))
            .expect("it has one")
    };
    let by_kind = grouped_by(planner.workloads.clone(), kind_of);
    let (mut races, mut fits) = (Vec::new(), request.is_default());
    for workloads in &by_kind {
        let mut own = planner.races(kind_of(workloads[0]), workloads);
        if request.is_default() {
            let has_probes = request.values_of(&WORK).is_none();
            let dropped = minute::fit(&mut own, has_probes, by_kind.len());
            planner.notes.extend((dropped > 0).then(|| {
                format!("{dropped} cells are left out to fit a minute; name --threads to run them")
            }));
            // If one situation alone exceeds the budget, there is no deadline, so that it can finish.
            fits &= minute::fits(&own, by_kind.len());
        }
        races.append(&mut own);
    }
    let mut plan = Plan {
        interleaves_races: false,
        rules: request.rules.clone(),
        races,
        extra_trials: request.rules.extra_trials(),
        deadline: fits.then(|| minute::deadline(by_kind.len())),
        // What the process has learnt about its busy threads must not slow an idle race.
        cool_down: Duration::from_nanos(LONGEST_BAN),
        notes: Vec::from_iter(distinct(&planner.notes).into_iter().cloned()),
    };
    refusal::check(harness, request, &plan, &planner.skips)?;
    plan.rules.baseline = refusal::baseline(harness, &plan)?;
    Ok(plan)
}

impl<'a> Planner<'a, '_> {
    fn races(&mut self, kind: &'static Kind, workloads: &[&Workload]) -> Vec<Race<'a>> {
        let mut races = Vec::new();
        for workload in workloads {
            for situation in self.situations(kind, workload) {
                races.extend(self.race(workload, situation));
            }
            if self.request.is_sweep() && self.request.workloads.is_none() && !races.is_empty() {
                break;
            }
        }
        races
    }

    /// Every combination of the parameters' values, load by load.
    fn situations(&self, kind: &'static Kind, workload: &Workload) -> Vec<Situation> {
        let choice = |parameter| (parameter, self.values(parameter, workload));
        let all = combinations(
            &parameters(workload.parameters)
                .into_iter()
                .map(choice)
                .collect(),
        );
        let situation = |values: &Vec<_>| {
            let situation = Situation {
                kind,
                workload: workload.name.to_owned(),
                values: values.clone(),
            };
            let (least, most) = workload.threads_in(&situation).into_inner();
            match self.request.values_of(&THREADS) {
                Some(_) => situation,
                None => situation.with(
                    &THREADS,
                    situation.count(&THREADS).clamp(least, most) as f64,
                ),
            }
        };
        let by_load = grouped_by(&all, |values| value_of(values, &LOAD)).concat();
        let situations = Vec::from_iter(by_load.into_iter().map(situation));
        distinct(&situations).into_iter().cloned().collect()
    }

    fn values(&self, parameter: &Parameter, workload: &Workload) -> Vec<f64> {
        if let Some(named) = self.request.values_of(parameter) {
            return named.to_vec();
        }
        let cores = self.machine.cores();
        let (&least, &most) = (workload.threads.start(), workload.threads.end());
        let fitting = cores.clamp(2, MAX_THREADS / 2);
        let counts =
            |counts: &[usize]| Vec::from_iter(distinct(counts).into_iter().map(|&it| it as f64));
        let mut usual = match parameter {
            it if *it == THREADS && most < MAX_THREADS => counts(&[least, most]),
            it if *it == THREADS => counts(&[fitting, (2 * fitting).max(8)]),
            // Beside busy threads, trials vary far too much to clear a small margin.
            it if *it == LOAD && self.request.rules.is_gate => counts(&[0]),
            it if *it == LOAD => counts(&[0, cores]),
            _ => self.demanded(parameter, workload),
        };
        if self.request.is_sweep() {
            usual.truncate(1);
        }
        usual
    }

    /// What the user's own backends need of a parameter, so that their rivals race as they do.
    fn demanded(&self, parameter: &Parameter, workload: &Workload) -> Vec<f64> {
        let own = self
            .entries
            .iter()
            .filter(|it| !it.is_built_in && it.runner(workload.name).is_some());
        let wanted = |it: &&Entry| {
            value_of(&it.demands, parameter).map_or(parameter.usual.to_vec(), |it| vec![it])
        };
        Some(distinct(own.flat_map(wanted)))
            .filter(|it| !it.is_empty())
            .unwrap_or(parameter.usual.to_vec())
    }

    fn race(&mut self, workload: &Workload, situation: Situation) -> Option<Race<'a>> {
        let (request, threads) = (self.request, situation.count(&THREADS));
        if let Some(takes) = workload.objection(&situation) {
            let name = workload.name;
            let was_named = request.workloads.is_some() || *situation.kind != super::barrier::KIND;
            let reason = format!("{name} {takes}, so it is skipped at {threads}");
            self.skip(reason, was_named);
            return None;
        }
        let contenders = self.contenders(workload, &situation);

        // Where threads land beside busy neighbours varies severalfold, which takes more trials.
        let is_idle = situation.get(&LOAD) == 0.0;
        let (trials, millis) = if is_idle { (20, 22) } else { (36, 50) };
        let some_rounds = Duration::from_nanos(situation.get(&WORK) as u64)
            * (5 * threads.div_ceil(self.machine.cores())) as u32;
        let usual = match situation.get(&RATE) {
            0.0 => Duration::from_millis(millis).max(some_rounds),
            rate => Duration::from_secs_f64((PACED_MESSAGES / rate).clamp(0.1, 1.0)),
        };
        let mut trial_time = request.trial_time.unwrap_or(usual);
        if let Some(quota) = &self.machine.quota
            && trial_time < quota.period * QUOTA_PERIODS
        {
            trial_time = quota.period * QUOTA_PERIODS;
            self.notes.push(format!(
                "trials last {trial_time:?}, to span {QUOTA_PERIODS} periods of the CPU quota"
            ));
        }
        if situation.is_paced() {
            let rate = situation.get(&RATE);
            trial_time = trial_time.max(Duration::from_secs_f64(rate.recip()));
            if (rate * trial_time.as_secs_f64()).round() < PACED_MESSAGES {
                self.notes.push(format!("a trial at {rate} a second has too few messages for a p99, so its worst stands in; a longer --trial-time gives more"));
            }
        }
        // A gate has nothing to judge where the baseline runs alone.
        let baselines = (request.gate_baseline()).map_or(Vec::new(), |it| self.harness.find(it));
        let is_judged = |it: &&dyn Contender| !baselines.iter().any(|entry| entry.is(*it));
        contenders.iter().any(is_judged).then(|| Race {
            situation,
            contenders,
            trials: request.rules.first_trials(trials, FEW_TRIALS),
            trial_time,
            has_untimed_blocks: true,
        })
    }

    fn contenders(&mut self, workload: &Workload, situation: &Situation) -> Vec<&'a dyn Contender> {
        let (threads, load) = (situation.count(&THREADS), situation.count(&LOAD));
        // Pinned workers and busy threads both start from the first core.
        let shares_cores =
            threads + load > self.machine.cores() || self.request.rules.pinned && load > 0;
        let (kind, names) = (situation.kind, self.request.backends.as_deref());
        let mut field: Vec<&dyn Contender> = Vec::new();
        let (noun, workload) = (kind.noun, workload.name);
        let unable = format!("is no {noun}, so it skips the {workload} workload");
        let entries = self.entries.clone();
        for entry in entries.into_iter().filter(|it| it.kind == kind) {
            let reason = if entry.runner(workload).is_none() {
                unable.clone()
            } else if entry.identity.role == Role::Floor && shares_cores {
                format!(
                    "{}, so it is skipped where threads have to share cores",
                    kind.floor()
                )
            } else if let Some(takes) = entry.objection(situation) {
                format!("{takes}, so it is skipped elsewhere")
            } else {
                self.notes
                    .extend(entry.caveat.map(|it| format!("{} {it}", entry.name())));
                field.push(entry);
                continue;
            };
            self.skip(
                format!("{} {reason}", entry.name()),
                names.is_some() || entry.objection(situation).is_some(),
            );
        }
        for name in names.into_iter().flatten() {
            let namesakes = self.harness.find(name);
            let mut own = namesakes.iter().flat_map(|it| it.kind.workloads);
            if !own.any(|it| self.workloads.contains(it)) {
                let able =
                    Vec::from_iter(self.harness.able_to_run(workload).map(Entry::name)).join(", ");
                self.skip(format!("{name} {unable}, which takes {able}"), true);
            }
        }
        field
    }

    fn skip(&mut self, reason: String, was_named: bool) {
        self.notes.extend(was_named.then(|| reason.clone()));
        self.skips.push(reason);
    }
}
