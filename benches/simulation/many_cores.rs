//! The barrier and the team on up to 256 cores, where the cost is in moving cache lines.

use crate::machine::{CPUS, Placement, Random, costs};
use crate::rivals::{Barrier, Central, Dissemination, Hurdles, OneWord, Tree};
use crate::sync::team::{Member, Team};
use crate::{sync, world};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

type Ours = sync::barrier::Barrier;

/// Enough for the barrier's history to start and its tree to settle.
const WARM_UP: u64 = 12;

/// The microseconds a round that the `hurdles` crate publishes, by threads.
const PUBLISHED: [(usize, f64); 4] = [(4, 0.57), (8, 1.45), (16, 2.86), (32, 3.85)];

pub(crate) fn calibrate() -> Vec<String> {
    println!("| threads | `hurdles`, published µs | simulated µs | ratio |");
    println!("| ---: | ---: | ---: | ---: |");
    let mut misses = Vec::new();
    for (threads, published) in PUBLISHED {
        let simulated = time::<Hurdles>(threads, Placement::Spread);
        let ratio = simulated / published;
        println!("| {threads} | {published:.2} | {simulated:.2} | {ratio:.2} |");
        if !(0.5..=2.0).contains(&ratio) {
            misses.push(format!(
                "the model is not within 2x of hurdles at {threads} threads"
            ));
        }
    }
    misses
}

pub(crate) fn barriers() -> Vec<String> {
    let mut misses = [Placement::Spread, Placement::Packed].map(race).concat();
    let [ours, tree] = [nested::<Ours>(), nested::<Tree>()];
    println!(
        "\nWaits in groups of 8 and among all 64, in turn, take {ours:.2} µs a pair, and {tree:.2} with combining trees."
    );
    misses.extend((ours > 1.5 * tree).then(|| "nested barriers are not within 1.5x".to_owned()));
    misses
}

fn race(placement: Placement) -> Vec<String> {
    println!("\nSimulated µs a round, {placement}:\n");
    println!(
        "| cores | `Barrier` | `Team` | one word | central | combining tree | dissemination | `Barrier` over the best | `Team` over the best |"
    );
    println!("{}|", "| ---: ".repeat(9));
    let (mut misses, mut per_core) = (Vec::new(), f64::INFINITY);
    for cores in [2, 4, 8, 16, 64, 256] {
        let times = [
            time::<Ours>,
            |members, placement: Placement| {
                in_a_run(placement.cpus(members), |member| member.wait())
            },
            time::<OneWord>,
            time::<Central>,
            time::<Tree>,
            time::<Dissemination>,
        ]
        .map(|time| time(cores, placement));
        let [ours, team, _, central, tree, dissemination] = times;
        let best = central.min(tree).min(dissemination);
        let times = times.map(|time| format!("{time:.2}")).join(" | ");
        println!(
            "| {cores} | {times} | {:.2}x | {:.2}x |",
            ours / best,
            team / best
        );
        if cores >= 64 && team.max(ours) > 1.5 * best {
            misses.push(format!(
                "the barrier or the team is not within 1.5x of the best on {cores} cores, {placement}"
            ));
        }
        if cores >= 8 && ours > central {
            misses.push(format!(
                "slower than the central barrier on {cores} cores, {placement}"
            ));
        }
        // From 16, since the step from 8 leaves a group of cores for the slower links between them.
        if cores > 16 && ours / cores as f64 > per_core {
            misses.push(format!("worse than linear on {cores} cores, {placement}"));
        }
        per_core = ours / cores as f64;
    }
    misses
}

pub(crate) fn teams() -> Vec<String> {
    println!("\nSimulated µs for a team, with its threads spread over the machine:\n");
    println!("| members | a wait | a reduction | a run | a run with a wait in it |");
    println!("{}|", "| ---: ".repeat(5));
    let mut rows = Vec::new();
    // The last has one member more than there are cores, though the simulation lets two threads share one for free.
    for members in [4, 16, 64, CPUS, CPUS + 1] {
        let cpus = || Placement::Spread.cpus(members);
        let sum = |member: &Member| assert_eq!(member.reduce(1, |a, b| a + b), members);
        let row = [
            in_a_run(cpus(), |member| member.wait()),
            in_a_run(cpus(), sum),
            runs(cpus(), |_| ()),
            runs(cpus(), |member| member.wait()),
        ];
        println!(
            "| {members} | {} |",
            row.map(|it| format!("{it:.2}")).join(" | ")
        );
        rows.push(row);
    }
    // The square of 16 has twice its logarithm, and wider nodes may cost as much again.
    let grows = |row: usize, base: usize| (0..4).any(|it| rows[row][it] > 2.0 * rows[base][it]);
    let miss = "a team's costs grow faster than the logarithm of its size";
    Vec::from_iter((grows(3, 1) || grows(4, 3)).then(|| miss.to_owned()))
}

/// Simulated microseconds a round, with one thread to a core. Every round is checked.
fn time<B: Barrier>(threads: usize, placement: Placement) -> f64 {
    let (barrier, rounds) = (B::new(threads), Rounds::new(threads));
    mean(world::run(
        placement.cpus(threads),
        costs().wake,
        |thread| rounds.play(thread, |round| barrier.wait(thread, round)),
    ))
}

fn nested<B: Barrier>() -> f64 {
    let (all, groups, rounds) = (B::new(64), [(); 8].map(|()| B::new(8)), Rounds::new(64));
    mean(world::run(
        Placement::Packed.cpus(64),
        costs().wake,
        |thread| {
            rounds.play(thread, |round| {
                groups[thread / 8].wait(thread % 8, round);
                all.wait(thread, round);
            })
        },
    ))
}

fn in_a_run(cpus: Vec<usize>, meet: impl Fn(&Member) + Sync) -> f64 {
    let rounds = Rounds::new(cpus.len());
    let play = |member: &Member| rounds.play(member.index(), |_| meet(member));
    with_team(cpus, |team| mean(team.run(play)))
}

/// The work differs from run to run, so that it has to reach every member anew.
fn runs(cpus: Vec<usize>, work: impl Fn(&Member) + Sync) -> f64 {
    let rounds = Rounds::of_caller(cpus.len());
    with_team(cpus, |team| {
        rounds.play(0, |round| match round % 2 {
            0 => _ = team.run(&work),
            _ => _ = team.run(|member| (work(member), round)),
        })
    })
}

pub(crate) fn with_team(cpus: Vec<usize>, call: impl Fn(&mut Team) -> f64 + Sync) -> f64 {
    let members = cpus.len();
    let live = |thread| match thread {
        0 => call(&mut Team::new(members)),
        _ => (sync::shim::thread::serve(), 0.0).1,
    };
    world::run(cpus, costs().wake, live)[0]
}

pub(crate) fn mean(times: Vec<f64>) -> f64 {
    times.iter().sum::<f64>() / times.len() as f64
}

pub(crate) struct Rounds {
    threads: u64,
    timed: u64,
    /// Relaxed: only one simulated CPU runs at a time. The count is not simulated, and costs no time.
    arrivals: AtomicU64,
}

impl Rounds {
    pub(crate) fn new(threads: usize) -> Self {
        Self {
            threads: threads as u64,
            timed: (1000 / threads as u64).max(6),
            arrivals: AtomicU64::new(0),
        }
    }

    /// For the one thread that gives a team its jobs.
    pub(crate) fn of_caller(members: usize) -> Self {
        Self {
            threads: 1,
            ..Self::new(members)
        }
    }

    /// Returns one thread's simulated microseconds a round.
    pub(crate) fn play(&self, thread: usize, mut wait: impl FnMut(u64)) -> f64 {
        let (mut start, mut random) = (0, Random::new(thread as u64));
        for round in 1..=WARM_UP + self.timed {
            // A little jitter, or the threads would fall into one lucky or unlucky order.
            world::elapse(random.below(10));
            self.arrivals.fetch_add(1, Relaxed);
            wait(round);
            let arrivals = self.arrivals.load(Relaxed);
            assert!(arrivals >= round * self.threads, "early release");
            if round == WARM_UP {
                start = world::now();
            }
        }
        (world::now() - start) as f64 / self.timed as f64 / 1000.0
    }
}
