//! What `machine` measures, in a time that does not grow with the cores.

use super::operations::CALL;
use super::{AFTER_SLEEP, ATOMIC, CPUS, FALSE_SHARING, KIND, Relation, SLEEP, Topology, WAKE};
use crate::grouping::distinct;
use crate::kinds::Entry;
use crate::race::{Contender, LOAD, MAX_THREADS, Plan, Race, Rules, Situation, THREADS};
use crate::race::{Workload, parameters};
use crate::stats::MIN_TRIALS;
use crate::trial::{Parameter, paired, value_of};
use crate::units::count;
use std::time::Duration;

/// Up to so many CPUs, every pair is measured.
pub(crate) const MOST_MAPPED: usize = 32;
/// Of more, only these. It is fewer, since on a large machine each trial takes longer to account for.
const SAMPLED: usize = 24;

/// Of a run with the usual trials.
const DEADLINE: Duration = Duration::from_secs(38);

pub(crate) struct Request<'a> {
    pub(crate) seed: u64,
    pub(crate) trials: Option<usize>,
    pub(crate) trial_time: Option<Duration>,
    pub(crate) topology: &'a Topology,
    /// How many threads can run at once, which a quota may make fewer than the CPUs.
    pub(crate) cores: usize,
    /// A thread that never waits then keeps its core for 100 ms, or for ever.
    pub(crate) is_real_time: bool,
}

/// How many trials, of how many milliseconds.
type Length = (usize, u64);

/// These two are just past a multiple of ten, which gives them a further block of latencies.
const IDLE_WAKES: Length = (21, 16);
/// Long enough for a dozen time slices.
const BUSY_WAKES: Length = (11, 40);
const SLEEPS: Length = (15, 25);
const OPERATIONS: Length = (15, 8);
const PAIRS: Length = (MIN_TRIALS, 2);

/// Threads and busy threads must take their CPUs in the topology's filling order.
pub(crate) fn plan<'a>(entries: &'a [Entry], request: &Request) -> Plan<'a> {
    let order = request.topology.filling_order();
    let cores = request.cores.min(MAX_THREADS);
    let one = [order[0]; 2];
    let two = (cores > 1).then(|| [order[0].min(order[1]), order[0].max(order[1])]);
    let mut planner = Planner {
        entries,
        request,
        plan: Plan {
            rules: Rules {
                seed: request.seed,
                pinned: true,
                ..Rules::default()
            },
            // A virtual machine's cores move about, and that should fall on all cells alike.
            interleaves_races: true,
            deadline: (request.trials.is_none() && request.trial_time.is_none())
                .then_some(DEADLINE),
            ..Plan::default()
        },
    };

    for cpus in two.into_iter().chain([one]) {
        let can_spin = cpus != one || !request.is_real_time;
        planner.add_wakes(cpus, 0, IDLE_WAKES, |name| can_spin || name != "spin");
    }
    let counts = [1, 2, cores.isqrt(), cores].into_iter();
    for threads in distinct(counts.filter(|&it| it <= cores)) {
        planner.add(&ATOMIC, threads, &[], OPERATIONS);
    }
    planner.add(&CALL, 1, &[], OPERATIONS);
    match two {
        Some(two) => planner.add_between_cores(two),
        None if order.len() > 1 => {
            planner.note(
                "under a quota of less than two cores, nothing between cores is measured".into(),
            );
        }
        None => planner.note("with one usable core, nothing between cores is measured".into()),
    }
    // Last, so that nothing idle comes after busy threads.
    if request.is_real_time {
        let note = "under a real-time policy, nothing is measured beside a thread that never waits";
        planner.note(note.into());
    } else {
        for (cpus, load) in two.map(|two| (two, 2)).into_iter().chain([(one, 1)]) {
            planner.add_wakes(cpus, load, BUSY_WAKES, |_| true);
        }
    }
    planner.plan
}

struct Planner<'a, 'b> {
    entries: &'a [Entry],
    request: &'b Request<'b>,
    plan: Plan<'a>,
}

impl<'a> Planner<'a, '_> {
    fn add_between_cores(&mut self, two: [usize; 2]) {
        self.add(&FALSE_SHARING, 2, &[], OPERATIONS);
        for &sleep in SLEEP.usual {
            let values = [(&CPUS, paired(two)), (&SLEEP, sleep)];
            self.add(&AFTER_SLEEP, 2, &values, SLEEPS);
        }
        let topology = self.request.topology;
        let places = topology.places();
        let cpus = places.len();
        if places[0].relation(&places[cpus - 1]) == Relation::Hyperthreads {
            self.note(
                "these CPUs are hyperthreads of one core, so no line travels between cores".into(),
            );
        }
        let mapped = if cpus > MOST_MAPPED { SAMPLED } else { cpus };
        let pairs = topology.sample(mapped).pairs();
        if mapped < cpus {
            let (sampled, all) = (pairs.len(), count((cpus * (cpus - 1) / 2) as u64));
            self.note(format!(
                "core to core is a sample: {sampled} of {all} pairs, among {mapped} of {cpus} CPUs; --cpu-list chooses others"
            ));
        }
        for pair in pairs.into_iter().filter(|&pair| pair != two) {
            let race = self.add(&WAKE, 2, &[(&CPUS, paired(pair))], PAIRS);
            race.contenders.retain(|it| it.identity().name == "spin");
        }
    }

    fn add_wakes(
        &mut self,
        cpus: [usize; 2],
        load: u8,
        length: Length,
        is_wanted: impl Fn(&str) -> bool,
    ) {
        let values = [(&CPUS, paired(cpus)), (&LOAD, load.into())];
        let race = self.add(&WAKE, 2, &values, length);
        race.contenders.retain(|it| is_wanted(&it.identity().name));
        race.has_untimed_blocks = true;
    }

    /// A parameter that is not among `values` is 0.
    fn add(
        &mut self,
        workload: &Workload,
        threads: usize,
        values: &[(&'static Parameter, f64)],
        (trials, millis): Length,
    ) -> &mut Race<'a> {
        let values = [values, &[(&THREADS, threads as f64)]].concat();
        let value = |it| (it, value_of(&values, it).unwrap_or(0.0));
        let able = (self.entries.iter()).filter(|it| it.runner(workload.name).is_some());
        self.plan.races.push(Race {
            situation: Situation {
                kind: &KIND,
                workload: workload.name.to_owned(),
                values: Vec::from_iter(parameters(workload.parameters).into_iter().map(value)),
            },
            contenders: able.map(|it| it as &dyn Contender).collect(),
            trials: self.request.trials.unwrap_or(trials),
            trial_time: (self.request.trial_time).unwrap_or(Duration::from_millis(millis)),
            has_untimed_blocks: false,
        });
        self.plan.races.last_mut().expect("it was just added")
    }

    fn note(&mut self, note: String) {
        self.plan.notes.push(note);
    }
}
