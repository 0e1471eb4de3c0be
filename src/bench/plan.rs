//! Which cells to run, how often and for how long.

use super::Contender;
use super::workload::{self, Workload};
use crate::record::bench::{Role, Situation};
use crate::stats::MIN_TRIALS;
use crate::sys::affinity;
use crate::sys::cgroup::Quota;
use crate::trial::real_time::{self, Refusal};
use std::io;
use std::time::Duration;

pub(crate) const MAX_THREADS: usize = 1024;

const MAX_DEFAULT_CELLS: usize = 50;

/// The trials of the default plan, which leaves the rest of its minute to starting and checking them.
const BUDGET: Duration = Duration::from_secs(48);

/// A shorter trial might run on one burst of the quota, and never be throttled as a program would.
const QUOTA_PERIODS: u32 = 5;

/// The cores that a run has.
pub(crate) struct Machine {
    pub(crate) cpus: Vec<usize>,
    pub(crate) quota: Option<Quota>,
}

impl Machine {
    pub(crate) fn current() -> io::Result<Self> {
        Ok(Self {
            cpus: affinity::main_thread_cpus()?,
            quota: Quota::current(),
        })
    }

    pub(crate) fn cores(&self) -> usize {
        Quota::cores_within(self.quota.as_ref(), self.cpus.len())
    }
}

/// What the user asked for. None leaves the choice to the plan.
#[derive(Default)]
pub(crate) struct Request {
    pub(crate) contenders: Vec<Contender>,
    pub(crate) workloads: Option<Vec<&'static Workload>>,
    pub(crate) threads: Option<Vec<usize>>,
    pub(crate) loads: Option<Vec<usize>>,
    pub(crate) trials: Option<usize>,
    pub(crate) trial_time: Option<Duration>,
    pub(crate) work: Duration,
    pub(crate) imbalance: f64,
    pub(crate) pinned: bool,
}

/// One situation's race.
pub(super) struct Race {
    pub(super) situation: Situation,
    pub(super) contenders: Vec<Contender>,
    pub(super) trials: usize,
    pub(super) trial_time: Duration,
}

/// One trial of each contender, in shuffled order.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Block {
    WarmUp,
    Latency,
    Timed,
}

impl Race {
    /// Latency blocks are spread among the timed ones, so that a run cut short has both.
    pub(super) fn blocks(&self) -> impl Iterator<Item = Block> {
        let blocks = |trial| {
            [
                (trial % 10 == 0).then_some(Block::Latency),
                Some(Block::Timed),
            ]
        };
        [Block::WarmUp]
            .into_iter()
            .chain((0..self.trials).flat_map(blocks).flatten())
    }

    pub(super) fn time(&self) -> Duration {
        self.trial_time * (self.blocks().count() * self.contenders.len()) as u32
    }
}

pub(crate) struct Plan {
    pub(super) races: Vec<Race>,
    pub(super) machine: Machine,
    pub(super) within_a_minute: bool,
    /// Whether the workers are pinned.
    pub(super) pinned: bool,
    pub(crate) notes: Vec<String>,
}

impl Plan {
    pub(crate) fn new(request: &Request, machine: Machine) -> Self {
        let is_default = request.threads.is_none()
            && request.loads.is_none()
            && request.trials.is_none()
            && request.trial_time.is_none();
        let mut plan = Self {
            races: Vec::new(),
            machine,
            within_a_minute: false,
            pinned: request.pinned,
            notes: Vec::new(),
        };
        let every = || workload::ALL.iter().collect();
        for workload in request.workloads.clone().unwrap_or_else(every) {
            for situation in plan.situations(request, workload) {
                plan.add(request, workload, situation);
            }
        }
        if is_default {
            plan.fit_the_minute();
            // With long enough work not even one situation fits, and it is better late than cut short.
            plan.within_a_minute = plan.time() <= BUDGET;
        }
        plan
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.races.is_empty()
    }

    /// The time that the trials themselves will take.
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

    fn situations(&self, request: &Request, workload: &Workload) -> Vec<Situation> {
        let cores = self.machine.cores();
        let default_threads = (workload.default_threads)(cores.clamp(2, MAX_THREADS / 2));
        let counts = request.threads.as_deref().unwrap_or(&default_threads);
        let mut situations = Vec::new();
        for &load in request.loads.as_deref().unwrap_or(&[0, cores]) {
            situations.extend(counts.iter().map(|&threads| Situation {
                workload: workload.name.to_owned(),
                threads,
                load,
                work_ns: request.work.as_nanos() as u64,
                imbalance: request.imbalance,
            }));
        }
        situations
    }

    fn add(&mut self, request: &Request, workload: &Workload, situation: Situation) {
        let Situation { threads, load, .. } = situation;
        let (name, counts) = (workload.name, &workload.threads);
        if !counts.contains(&threads) {
            let (least, most) = (counts.start(), counts.end());
            return self.note(format!(
                "{name} takes {least} to {most} threads, so it is skipped at {threads}"
            ));
        }
        // Pinned workers and busy threads both start from the first core.
        let shares_cores = threads + load > self.machine.cores() || request.pinned && load > 0;
        let mut contenders = request.contenders.clone();
        contenders.retain(|contender| {
            let reason = if contender.runner(name).is_none() {
                &format!("is no barrier, so it skips the {name} workload")
            } else if contender.role == Role::Floor && shares_cores {
                "only spins, so it is skipped where threads have to share cores"
            } else {
                return true;
            };
            self.note(format!("{} {reason}", contender.name));
            false
        });
        // Where threads land beside busy neighbours varies severalfold, which takes more trials.
        let (trials, millis) = if load == 0 { (20, 22) } else { (36, 50) };
        let some_rounds = request.work * (5 * threads.div_ceil(self.machine.cores())) as u32;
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
            let trials = request.trials.unwrap_or(trials);
            self.races.push(Race {
                situation,
                contenders,
                trials,
                trial_time,
            });
        }
    }

    /// Runs fewer trials, and if that is not enough, fewer situations: the first three to stay are
    /// bare rounds that fit the cores, outnumber them, and have busy neighbours.
    fn fit_the_minute(&mut self) {
        let cells = |races: &[Race]| {
            races
                .iter()
                .map(|race| race.contenders.len())
                .sum::<usize>()
        };
        let wanted = cells(&self.races);
        while self.time() > BUDGET
            && let Some(race) = self.races.iter_mut().max_by_key(|race| race.trials)
            && race.trials > MIN_TRIALS
        {
            race.trials -= 1;
        }
        while self.races.len() > 1
            && (self.time() > BUDGET || cells(&self.races) > MAX_DEFAULT_CELLS)
        {
            self.races.pop();
        }
        if let dropped @ 1.. = wanted - cells(&self.races) {
            self.note(format!(
                "{dropped} cells are left out to fit a minute; name --threads to run them"
            ));
        }
    }

    fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backend::Handle;

    fn plan(backends: usize, cpus: usize, quota: Option<Quota>) -> Plan {
        let contenders = vec![Contender::barrier::<Handle<crate::Barrier>>("any"); backends];
        let request = Request {
            contenders,
            ..Request::default()
        };
        Plan::new(
            &request,
            Machine {
                cpus: (0..cpus).collect(),
                quota,
            },
        )
    }

    fn covers_the_three_kinds(plan: &Plan, cores: usize) -> bool {
        let any =
            |kind: &dyn Fn(&Situation) -> bool| plan.races.iter().any(|race| kind(&race.situation));
        any(&|s| s.threads <= cores && s.load == 0)
            && any(&|s| s.threads > cores)
            && any(&|s| s.load > 0)
    }

    #[test]
    fn the_default_plan_fits_its_limits_on_any_machine() {
        for (backends, cpus) in [(4, 2), (5, 16), (9, 64), (5, 768)] {
            let plan = plan(backends, cpus, None);
            assert!(plan.time() <= BUDGET && plan.races.len() * backends <= 50);
            assert!(
                plan.races
                    .iter()
                    .all(|race| race.situation.threads <= MAX_THREADS)
            );
            assert!(covers_the_three_kinds(&plan, cpus));
        }
    }

    #[test]
    fn a_quota_lengthens_trials_and_drops_cells() {
        let plan = plan(4, 64, Some(Quota::of_cores(2)));
        assert!(
            plan.races
                .iter()
                .all(|race| race.trial_time >= Duration::from_millis(500))
        );
        assert!(plan.races.iter().all(|race| race.trials >= MIN_TRIALS));
        assert!(plan.time() <= BUDGET && covers_the_three_kinds(&plan, 2));
        assert!(
            plan.notes
                .iter()
                .any(|note| note.contains("20 cells are left out"))
        );
    }
}
