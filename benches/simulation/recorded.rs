//! The machine of a `croupier machine` record, and how far the simulation is from a real race on it.

use crate::machine::{Costs, costs};
use crate::many_cores::{Rounds, mean, with_team};
use crate::rivals::{Barrier, Fixed};
use crate::sync::shim::atomic::AtomicU64;
use crate::{sync, world};
use serde_json::Value;
use std::collections::{BTreeSet, HashMap};
use std::sync::atomic::Ordering::Relaxed;
use std::{fs, iter};

/// In the model, each side's store takes the line away, and the other side's load fetches it back.
const MOVES_PER_ROUND_TRIP: f64 = 4.0;

/// Gives the microseconds of a round on these CPUs.
type Simulation = fn(Vec<usize>) -> f64;

/// By their workload and backend in a race.
const SIMULATED: [(&str, &str, Simulation); 3] = [
    ("barrier", "adaptive", barrier::<sync::barrier::Barrier>),
    ("barrier", "futex", barrier::<Fixed>),
    ("fork-join", "croupier", fork_join),
];

pub(crate) fn report(files: &[&str]) -> Result<(), String> {
    let (machine, race) = match *files {
        [machine] => (machine, None),
        [machine, race] => (machine, Some(race)),
        _ => return Err("--machine takes a machine record, and perhaps a bench record".into()),
    };
    let lacks = |what| format!("{machine} has no {what}; it takes a run on two cores or more");
    let survey = Record::open(machine, "machine")?;
    survey.costs().map_err(lacks)?.install();
    let race = race.map(|file| Record::open(file, "bench")).transpose()?;
    let counts = match &race {
        Some(race) => race.thread_counts()?,
        None => iter::successors(Some(2), |it| Some(2 * it))
            .take_while(|&it| it <= costs().cpus.len())
            .collect(),
    };

    println!("| workload | backend | threads | simulated µs | measured µs | error |");
    println!("| --- | --- | ---: | ---: | ---: | ---: |");
    for threads in counts {
        for (workload, backend, simulate) in SIMULATED {
            // As `--pin` places them.
            let simulated = simulate(costs().cpus[..threads].to_vec());
            let real = race
                .as_ref()
                .and_then(|it| it.time(workload, backend, threads).ok());
            let check = real.map_or("|".into(), |ns| {
                format!(
                    "{:.3} | {:+.0}%",
                    ns / 1e3,
                    100.0 * (1e3 * simulated / ns - 1.0)
                )
            });
            println!("| {workload} | `{backend}` | {threads} | {simulated:.3} | {check} |");
        }
    }
    Ok(())
}

struct Record(Value);

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], |it| it)
}

fn numbers(value: &Value) -> Vec<usize> {
    Vec::from_iter(
        list(value)
            .iter()
            .filter_map(|it| Some(it.as_u64()? as usize)),
    )
}

fn median(cell: &Value) -> Option<f64> {
    cell["ns_per_round"]["median"].as_f64()
}

impl Record {
    fn open(file: &str, kind: &str) -> Result<Self, String> {
        let text = fs::read_to_string(file).map_err(|error| format!("{file}: {error}"))?;
        let record: Value =
            serde_json::from_str(&text).map_err(|error| format!("{file}: {error}"))?;
        match record["kind"] == kind && record["complete"] == true {
            true => Ok(Self(record)),
            false => Err(format!("{file} is no complete {kind} record")),
        }
    }

    /// Those that were idle, with no work.
    fn cells(&self, workload: &str, backend: &str) -> impl Iterator<Item = &Value> {
        list(&self.0["cells"]).iter().filter(move |it| {
            it["workload"] == workload
                && it["backend"] == backend
                && it["load"] == 0
                && it["work_ns"] == 0
        })
    }

    /// The error says what is missing.
    fn time(&self, workload: &str, backend: &str, threads: usize) -> Result<f64, String> {
        let cell = self
            .cells(workload, backend)
            .find(|it| it["threads"] == threads);
        cell.and_then(median)
            .ok_or(format!("{backend} on {workload}"))
    }

    /// Of a race: those at which it has something to check against.
    fn thread_counts(&self) -> Result<BTreeSet<usize>, String> {
        let cpus = &costs().cpus;
        if self.0["pinned"] != true || numbers(&self.0["host"]["cpus"]) != *cpus {
            return Err("the race needs --pin, and the same CPUs as the machine record".into());
        }
        let has = |&threads: &usize| {
            SIMULATED
                .iter()
                .any(|it| self.time(it.0, it.1, threads).is_ok())
        };
        let counts = BTreeSet::from_iter((2..=cpus.len()).filter(has));
        Some(counts).filter(|it| !it.is_empty()).ok_or(
            "the race has no idle barrier or fork-join with a core for each thread, and no work"
                .into(),
        )
    }

    fn costs(&self) -> Result<Costs, String> {
        let whole = |ns: f64| ns.round().max(2.0) as u64;
        let shortest_sleep = self.cells("wake-after-sleep", "futex").next();
        let times = shortest_sleep.and_then(|it| it["waker_ns"].as_f64().zip(median(it)));
        let (waking, one_wake) = times.ok_or("wake after a sleep")?;
        let cpus = numbers(&self.0["host"]["cpus"]);
        Ok(Costs {
            distances: self
                .distances(&cpus)
                .ok_or("round trip for some two CPUs")?,
            cpus,
            locked_hit: whole(self.time("atomic", "fetch-add", 1)?),
            pause: whole(self.time("call", "pause", 1)?),
            system_call: whole(self.time("call", "system-call", 1)?),
            waking: whole(waking),
            // A sleeper may run before its waker's call has returned, which the model cannot show.
            wake: whole(one_wake - waking),
        })
    }

    /// Two CPUs are as far apart as the median pair with the same border between them, since not all pairs are measured.
    fn distances(&self, cpus: &[usize]) -> Option<Vec<Vec<u64>>> {
        let places = list(&self.0["topology"]).iter();
        let places: HashMap<_, _> = places
            .filter_map(|it| Some((it["cpu"].as_u64()? as usize, it)))
            .collect();
        let border = |a, b| {
            let (a, b) = (places.get(&a)?, places.get(&b)?);
            ["socket", "node", "cache", "core", "cpu"]
                .into_iter()
                .find(|&it| a[it] != b[it])
        };
        let mut trips = HashMap::<_, Vec<f64>>::new();
        for cell in self.cells("wake", "spin") {
            let [a, b] = numbers(&cell["cpus"]).try_into().ok()?;
            trips.entry(border(a, b)).or_default().push(median(cell)?);
        }
        trips.values_mut().for_each(|it| it.sort_by(f64::total_cmp));
        let size = cpus.iter().max()? + 1;
        let mut distances = vec![vec![0; size]; size];
        for (&a, &b) in cpus.iter().flat_map(|a| cpus.iter().map(move |b| (a, b))) {
            if a != b {
                let trips = trips.get(&Some(border(a, b)?))?;
                distances[a][b] = (trips[trips.len() / 2] / MOVES_PER_ROUND_TRIP).round() as u64;
            }
        }
        Some(distances)
    }
}

/// What a race's check adds to each round: a word for each thread, on a line of its own.
/// Relaxed: the simulation is sequentially consistent.
#[repr(align(128))]
struct Mark(AtomicU64);

fn marks(threads: usize) -> Vec<Mark> {
    (0..threads).map(|_| Mark(AtomicU64::new(0))).collect()
}

fn barrier<B: Barrier>(cpus: Vec<usize>) -> f64 {
    let threads = cpus.len();
    let (barrier, rounds, marks) = (B::new(threads), Rounds::new(threads), marks(threads));
    mean(world::run(cpus, costs().wake, |thread| {
        // Real threads start a wake apart. In perfect step, a sleeping barrier's would never get to sleep.
        world::elapse(thread as u64 * (costs().waking + costs().wake));
        rounds.play(thread, |round| {
            marks[thread].0.store(round, Relaxed);
            barrier.wait(thread, round);
            assert!(marks[(thread + 1) % threads].0.load(Relaxed) >= round);
        })
    }))
}

fn fork_join(cpus: Vec<usize>) -> f64 {
    let (rounds, marks) = (Rounds::of_caller(cpus.len()), marks(cpus.len()));
    with_team(cpus, |team| {
        rounds.play(0, |round| {
            team.run(|member| _ = marks[member.index()].0.fetch_add(1, Relaxed));
            assert!(marks.iter().all(|it| it.0.load(Relaxed) == round));
        })
    })
}
