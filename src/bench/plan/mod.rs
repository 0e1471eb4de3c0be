//! Which cells to run, how often and for how long.

mod race;

pub(super) use race::{Block, Race};

use super::workload::Workload;
use super::{Allowance, Contender, MAX_THREADS, MAX_TRIALS, Request};
use crate::grouping::grouped_by;
use crate::record::bench::{Kind, Role, Situation};
use crate::stats::{MIN_TRIALS, Test};
use crate::trial::real_time::{self, Refusal};
use std::time::Duration;

/// A default plan has this many cells and a minute for each kind of primitive.
const MAX_DEFAULT_CELLS: usize = 50;

/// The trials of that minute, which leave the rest to starting and checking them.
const BUDGET: Duration = Duration::from_secs(49);

/// No block starts after this much of it, however slow the machine turns out to be.
const DEADLINE: Duration = Duration::from_secs(57);

/// A shorter trial might run on one burst of the quota, and never be throttled as a program would.
const QUOTA_PERIODS: u32 = 5;

/// A default plan ends each kind by repeating its first race with this much work, in microseconds.
const PROBES: [u64; 3] = [1, 10, 100];

/// Trials to a probe, and to each race before `--until-decided` first looks.
const FEW_TRIALS: usize = 10;

/// How undecided races go on, once every race has had its own blocks.
#[derive(Clone, Copy)]
pub(super) struct ExtraTrials {
    pub(super) test: Test,
    pub(super) most_trials: usize,
    /// For the whole run.
    pub(super) cap: Duration,
}

pub(crate) struct Plan {
    pub(super) races: Vec<Race>,
    pub(super) extra_trials: Option<ExtraTrials>,
    pub(super) machine: Allowance,
    pub(super) deadline: Option<Duration>,
    /// Whether the workers are pinned.
    pub(super) pinned: bool,
    /// Why anything was skipped.
    pub(crate) skips: Vec<String>,
    /// What the user should hear, which has only the skips of what they named.
    pub(super) notes: Vec<String>,
}

impl Plan {
    pub(crate) fn new(request: &Request, machine: Allowance) -> Self {
        let mut plan = Self {
            races: Vec::new(),
            extra_trials: None,
            machine,
            deadline: None,
            pinned: request.pinned,
            skips: Vec::new(),
            notes: Vec::new(),
        };
        let (mut races, mut deadline) = (Vec::new(), request.is_default().then(Duration::default));
        for workloads in grouped_by(request.workloads(), |workload| workload.kind) {
            plan.add_kind(request, &workloads);
            // If one situation alone exceeds the budget, there is no deadline, so that it can finish.
            deadline = deadline.filter(|_| plan.time() <= BUDGET);
            deadline = deadline.map(|sum| sum + DEADLINE * u32::from(!plan.is_empty()));
            races.append(&mut plan.races);
        }
        (plan.races, plan.deadline) = (races, deadline);
        let backends = plan.races.iter().map(|race| race.contenders.len());
        plan.extra_trials = request.until_decided.map(|until| ExtraTrials {
            test: Test::of_run(backends, Some(until.margin)),
            most_trials: request.trials.unwrap_or(MAX_TRIALS),
            cap: until.cap,
        });
        plan
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.races.is_empty()
    }

    /// Whether this backend runs in any situation.
    pub(crate) fn races(&self, backend: &str) -> bool {
        let mut contenders = self.races.iter().flat_map(|race| &race.contenders);
        contenders.any(|contender| contender.name == backend)
    }

    /// The time that the trials themselves will take, apart from any extra_trials.
    pub(crate) fn time(&self) -> Duration {
        self.races.iter().map(Race::time).sum()
    }

    /// Refuses what would never end under a real-time policy. Call it before starting any thread.
    pub(crate) fn prepare_for_real_time(&self) -> Result<(), Refusal> {
        let situations = || self.races.iter().map(|race| &race.situation);
        if situations().any(|situation| situation.load > 0) {
            real_time::admit_busy_threads("give --load 0")?;
        }
        let most = situations().map(|situation| situation.threads).max();
        real_time::outrank_workers(most.unwrap_or(0), self.machine.cpus.len())
    }

    /// For a plan with no races yet.
    fn add_kind(&mut self, request: &Request, workloads: &[&Workload]) {
        for workload in workloads {
            for situation in self.situations(request, workload) {
                self.add(request, workload, situation);
            }
            if request.is_sweep() && request.workloads.is_none() && !self.is_empty() {
                break;
            }
        }
        if request.is_default() {
            let probes = self.probes().filter(|_| request.works.is_none());
            self.fit_the_minute(probes.collect());
        }
    }

    fn situations(&self, request: &Request, workload: &Workload) -> Vec<Situation> {
        let cores = self.machine.cores();
        let mut default_threads = (workload.default_threads)(cores.clamp(2, MAX_THREADS / 2));
        let mut default_loads = vec![0, cores];
        if request.is_sweep() {
            default_threads.truncate(1);
            default_loads.truncate(1);
        }
        let counts = request.threads.as_ref().unwrap_or(&default_threads);
        let works = request.works.as_deref().unwrap_or(&[Duration::ZERO]);
        let mut situations = Vec::new();
        for &load in request.loads.as_ref().unwrap_or(&default_loads) {
            for &threads in counts {
                situations.extend(works.iter().map(|work| Situation {
                    workload: workload.name.to_owned(),
                    threads,
                    load,
                    work_ns: work.as_nanos() as u64,
                    imbalance: request.imbalance,
                }));
            }
        }
        situations
    }

    /// They show up to how much work the choice matters, if there is a choice.
    fn probes(&self) -> impl Iterator<Item = Race> {
        let first = self.races.first().filter(|race| race.contenders.len() > 1);
        PROBES.into_iter().filter_map(move |micros| {
            let mut probe = first?.clone();
            (probe.situation.work_ns, probe.trials) = (1000 * micros, FEW_TRIALS);
            Some(probe)
        })
    }

    fn add(&mut self, request: &Request, workload: &Workload, situation: Situation) {
        let Situation { threads, load, .. } = situation;
        if !workload.threads.contains(&threads) {
            let (name, takes) = (workload.name, workload.takes());
            let reason = format!("{name} {takes}, so it is skipped at {threads}");
            return self.skip(
                reason,
                request.workloads.is_some()
                    || request.names_contenders && workload.kind != Kind::Barrier,
            );
        }
        let contenders = self.contenders_for(request, workload, &situation);
        // Where threads land beside busy neighbours varies severalfold, which takes more trials.
        let (trials, millis) = if load == 0 { (20, 22) } else { (36, 50) };
        let some_rounds = Duration::from_nanos(situation.work_ns)
            * (5 * threads.div_ceil(self.machine.cores())) as u32;
        let usual = Duration::from_millis(millis).max(some_rounds);
        let mut trial_time = request.trial_time.unwrap_or(usual);
        if let Some(least) = self
            .machine
            .quota
            .as_ref()
            .map(|quota| quota.period * QUOTA_PERIODS)
            && trial_time < least
        {
            trial_time = least;
            self.note(format!(
                "trials last {least:?}, to span {QUOTA_PERIODS} periods of the CPU quota"
            ));
        }
        if !contenders.is_empty() {
            let trials = match request.until_decided {
                Some(_) => FEW_TRIALS.min(request.trials.unwrap_or(MAX_TRIALS)),
                None => request.trials.unwrap_or(trials),
            };
            self.races.push(Race {
                situation,
                contenders,
                trials,
                trial_time,
            });
        }
    }

    /// Those who run in `situation`.
    fn contenders_for(
        &mut self,
        request: &Request,
        workload: &Workload,
        situation: &Situation,
    ) -> Vec<Contender> {
        let Situation { threads, load, .. } = *situation;
        // Pinned workers and busy threads both start from the first core.
        let shares_cores = threads + load > self.machine.cores() || request.pinned && load > 0;
        let (mut field, workloads) = (Vec::new(), request.workloads());
        for namesakes in grouped_by(&request.contenders, |contender| &contender.name) {
            let own = namesakes.iter().find(|it| it.kind() == workload.kind);
            let has_workload = |it: &&Contender| workloads.iter().any(|any| any.kind == it.kind());
            let is_missed = request.names_contenders && !namesakes.iter().any(has_workload);
            let (noun, name) = (workload.kind.noun(), workload.name);
            let reason = match own.filter(|own| own.runner(name).is_some()) {
                None if own.is_none() && !is_missed => continue,
                None => &format!("is no {noun}, so it skips the {name} workload"),
                Some(own) if own.role == Role::Floor && shares_cores => {
                    "only spins, so it is skipped where threads have to share cores"
                }
                Some(&own) => {
                    field.push(own.clone());
                    continue;
                }
            };
            let reason = format!("{} {reason}", namesakes[0].name);
            self.skip(reason, request.names_contenders);
        }
        field
    }

    /// Runs fewer trials, and if that is not enough, no probes and then fewer situations: the first
    /// three to stay are bare rounds that fit the cores, outnumber them, and have busy neighbours.
    fn fit_the_minute(&mut self, probes: Vec<Race>) {
        let cells = |races: &[Race]| races.iter().map(|race| race.contenders.len()).sum();
        let wanted: usize = cells(&self.races);
        while self.races.len() > 1 && cells(&self.races) > MAX_DEFAULT_CELLS {
            self.races.pop();
        }
        let situations = self.races.len();
        self.races.extend(probes);
        while self.time() > BUDGET
            && let Some(race) = self.races.iter_mut().max_by_key(|race| race.trials)
            && race.trials > MIN_TRIALS
        {
            race.trials -= 1;
        }
        if self.time() > BUDGET {
            self.races.truncate(situations);
        }
        while self.races.len() > 1 && self.time() > BUDGET {
            self.races.pop();
        }
        if let dropped @ 1.. = wanted - cells(&self.races[..situations.min(self.races.len())]) {
            self.note(format!(
                "{dropped} cells are left out to fit a minute; name --threads to run them"
            ));
        }
    }

    fn skip(&mut self, reason: String, was_named: bool) {
        if !self.skips.contains(&reason) {
            self.notes.extend(was_named.then(|| reason.clone()));
            self.skips.push(reason);
        }
    }

    fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}

#[cfg(test)]
mod tests;
