//! Made-up machines, and ways that are wrong.

use super::operations::{self, Operation};
use super::ways::{Futex, Side, Way};
use super::*;
use crate::race::{Cell, LOAD, Plan, Results, THREADS};
use crate::signals::Latch;
use crate::trial::{Conditions, Trial, paired, unpaired};
use std::collections::{BTreeSet, HashSet};
use std::sync::atomic::AtomicU64;
use std::time::Duration;
use std::{fs, io};

/// Sockets, nodes to a socket, caches to a node, cores to a cache, and threads to a core.
pub(crate) type Shape = [usize; 5];

pub(crate) const SERVER: Shape = [2, 2, 4, 8, 2];

/// Numbered as Linux does on most servers: each core's first thread, and then each core's second.
pub(crate) fn topology([sockets, nodes, caches, cores, threads]: Shape) -> Topology {
    let all_cores = sockets * nodes * caches * cores;
    let place = |cpu| {
        let core = cpu % all_cores;
        Place {
            socket: core / (cores * caches * nodes),
            node: core / (cores * caches),
            cache: core / cores * cores,
            core,
            cpu,
        }
    };
    (0..all_cores * threads).map(place).collect()
}

fn request(topology: &Topology) -> Request<'_> {
    Request {
        seed: 1,
        trials: None,
        trial_time: None,
        topology,
        cores: topology.places().len(),
        is_real_time: false,
    }
}

/// What the usual plan would give, if each cell took the nanoseconds that `time` says.
pub(crate) fn survey(shape: Shape, time: impl Fn(&Cell) -> u64) -> Survey {
    let (topology, entries) = (topology(shape), contenders());
    let (plan, mut results) = (plan(&entries, &request(&topology)), Results::default());
    for race in &plan.races {
        for contender in &race.contenders {
            let mut cell = Cell::new(contender.identity().clone(), race.situation.clone());
            let trial = Trial {
                rounds: 1,
                ns: time(&cell),
                ..Trial::default()
            };
            (0..race.trials).for_each(|_| cell.add(trial.clone()));
            cell.summarise();
            results.cells.push(cell);
        }
    }
    results.notes = plan.notes;
    Survey { results, topology }
}

fn pairs(plan: &Plan) -> BTreeSet<[usize; 2]> {
    let wakes = plan.races.iter().filter(|it| it.situation.has(&CPUS));
    let pairs = wakes.map(|it| unpaired(it.situation.get(&CPUS)));
    pairs.filter(|[a, b]| a != b).collect()
}

#[test]
fn the_kernel_s_files_give_each_cpu_its_place() {
    let root = tempfile::tempdir().unwrap();
    for (file, text) in [
        ("cpu70/topology/physical_package_id", "1\n"),
        ("cpu70/topology/thread_siblings_list", "6,70\n"),
        ("cpu70/cache/index0/shared_cpu_list", "6,70\n"),
        ("cpu70/cache/index1/shared_cpu_list", "4-7,68-71\n"),
        ("cpu70/node3/cpulist", ""),
        // A kernel that knows no package says -1, and a container may hide all the files.
        ("cpu8/topology/physical_package_id", "-1\n"),
    ] {
        let path = root.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let places = Topology::read(root.path(), &[70, 9, 8]).places();
    let groups = |it: &Place| [it.socket, it.node, it.cache, it.core, it.cpu];
    let expected = [[0, 0, 0, 8, 8], [0, 0, 0, 9, 9], [1, 3, 4, 6, 70]];
    assert_eq!(Vec::from_iter(places.iter().map(groups)), expected);
}

#[test]
fn each_core_gets_a_thread_before_any_gets_a_second() {
    let mut places = topology([1, 1, 1, 3, 2]).places();
    // Some machines number a core's threads next to each other.
    (places.iter_mut().zip(0..)).for_each(|(place, cpu)| place.cpu = cpu);
    let order = Topology::from_iter(places).filling_order();
    assert_eq!(order, [0, 2, 4, 1, 3, 5]);
}

#[test]
fn any_machine_is_planned_within_the_time_and_with_every_border() {
    let entries = contenders();
    for shape in [
        [1, 1, 1, 2, 1],
        [1, 1, 1, 1, 2],
        [1, 1, 2, 8, 2],
        [1, 1, 1, 33, 1],
        [1, 1, 128, 1, 1],
        SERVER,
        [16, 1, 1, 32, 8],
    ] {
        let topology = topology(shape);
        let (plan, places) = (plan(&entries, &request(&topology)), topology.places());
        assert!(plan.time() < Duration::from_secs(26), "{shape:?}");
        let keys = HashSet::<_>::from_iter(plan.races.iter().map(|it| it.situation.key()));
        assert_eq!(
            keys.len(),
            plan.races.len(),
            "{shape:?} repeats a situation"
        );

        let (pairs, cpus) = (pairs(&plan), places.len());
        let place = |cpu| places.iter().find(|it| it.cpu == cpu).unwrap();
        let measured = pairs.iter().map(|&[a, b]| place(a).relation(place(b)));
        let all = places.iter().skip(1).map(|it| it.relation(&places[0]));
        assert_eq!(BTreeSet::from_iter(measured), all.collect(), "{shape:?}");

        let is_whole = pairs.len() == cpus * (cpus - 1) / 2;
        assert_eq!(is_whole, cpus <= MOST_MAPPED, "{shape:?}");
        let says = |words| plan.notes.iter().any(|it| it.contains(words));
        assert_eq!(says("a sample"), !is_whole, "{shape:?}");
        assert_eq!(says("hyperthreads"), shape[..4] == [1; 4], "{shape:?}");
        let sockets = pairs.iter().flatten().map(|&cpu| place(cpu).socket);
        assert!(
            BTreeSet::from_iter(sockets).len() >= shape[0].min(8),
            "{shape:?}"
        );
    }
}

#[test]
fn a_quota_of_one_core_keeps_all_threads_on_one_cpu() {
    let (topology, entries) = (topology(SERVER), contenders());
    let mut request = request(&topology);
    request.cores = 1;
    let plan = plan(&entries, &request);
    assert_eq!(pairs(&plan), BTreeSet::new());
    assert!(plan.notes[0].starts_with("under a quota"));
    for situation in plan.races.iter().map(|it| &it.situation) {
        assert!(situation.has(&CPUS) || situation.count(&THREADS) == 1);
        assert!(situation.count(&LOAD) <= 1);
    }
}

#[test]
fn other_work_on_the_first_two_cpus_counts_in_full() {
    let Survey {
        mut results,
        topology,
    } = survey(SERVER, |_| 1000);
    results.foreign_load = Some(0.01);
    (results.cells[0].trials.iter_mut()).for_each(|trial| trial.cpu_ns = 1500);
    assert_eq!(
        Survey::new(results, topology).results.foreign_load,
        Some(0.25)
    );
}

fn conditions() -> Conditions {
    let cpu = crate::sys::affinity::main_thread_cpus().unwrap()[0];
    Conditions {
        parameters: vec![(&CPUS, paired([cpu; 2]))],
        rounds: 100,
        ..Conditions::new(2, 0, 1, Duration::from_secs(60))
    }
}

#[test]
fn a_way_that_skips_a_turn_fails() {
    struct Skips(Futex);
    impl Way for Skips {
        fn new(seed: u64) -> io::Result<Self> {
            Futex::new(seed).map(Self)
        }
        fn send(&self, to: Side, turn: u32) -> io::Result<()> {
            self.0.send(to, turn + u32::from(turn == 20))
        }
        fn receive(&self, own: Side, sent: u32) -> io::Result<u32> {
            self.0.receive(own, sent)
        }
    }
    let sound = wake::trial::<Futex>(&conditions(), &Latch::new());
    assert_eq!(sound.unwrap().trial.rounds, 100);
    let failure = wake::trial::<Skips>(&conditions(), &Latch::new()).err();
    assert!(failure.unwrap().to_string().starts_with("wrong turn"));
}

#[test]
fn an_increment_that_is_lost_fails() {
    #[derive(Default)]
    struct Forgets;
    impl Operation for Forgets {
        fn apply(&mut self, _: &AtomicU64) -> u64 {
            1
        }
    }
    let conditions = Conditions::new(1, 0, 1, Duration::from_millis(1));
    let failure = operations::trial::<Forgets, 0>(&conditions, &Latch::new()).err();
    assert!(failure.unwrap().to_string().starts_with("lost update"));
}
