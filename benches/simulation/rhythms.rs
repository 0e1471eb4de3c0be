//! Two threads in the rhythms and phases that a waiting policy can fall into step with, or fail to leave.

use crate::machine::{MICROSECOND, costs};
use crate::rivals::{self, Barrier as _};
use crate::sync::barrier::Barrier;
use crate::sync::channel;
use crate::world;
use std::sync::Mutex;

const LONG: u64 = 300 * MICROSECOND;
const SHORT: u64 = 3 * MICROSECOND;
const STEPS: u64 = 300;

pub(crate) fn report() -> Vec<String> {
    println!("\n| two simulated threads | wakes take | figure | limit |");
    println!("| --- | ---: | ---: | ---: |");
    let mut misses = Vec::new();
    let mut row = |what: &str, wake: u64, figure: f64, limit: f64| {
        let wake = wake / MICROSECOND;
        println!("| {what} | {wake} µs | {figure:.2} | {limit} |");
        misses.extend((figure > limit).then(|| format!("{what}, with wakes of {wake} µs")));
    };
    for wake in [costs().wake, 25 * MICROSECOND, 80 * MICROSECOND] {
        let worst = (3..=8)
            .map(|period| solver(wake, period))
            .fold(0.0, f64::max);
        row(
            "sleeps a step, with one long wait in 3 to 8",
            wake,
            worst,
            1.3,
        );
        row(
            "sleeps a step, with the long wait on a channel",
            wake,
            with_a_channel(wake),
            1.3,
        );
        row(
            "time over always sleeping, as phases alternate",
            wake,
            phases(wake),
            0.67,
        );
    }
    for wake in [80, 200].map(|it| it * MICROSECOND) {
        row(
            "rounds until both spin again, after one sleep",
            wake,
            recovery(wake),
            100.0,
        );
    }
    misses
}

fn sleeps_a_step(wake: u64, step: impl Fn(usize) + Sync) -> f64 {
    let sleeps = world::run(vec![0, 1], wake, |thread| {
        (0..STEPS).for_each(|_| step(thread));
        world::sleeps()
    });
    sleeps.iter().sum::<u64>() as f64 / STEPS as f64
}

fn solver(wake: u64, period: u64) -> f64 {
    let barrier = Barrier::new(2);
    sleeps_a_step(wake, |thread| {
        for wait in 0..period {
            world::elapse(thread as u64 * if wait == 0 { LONG } else { SHORT });
            barrier.wait();
        }
    })
}

fn with_a_channel(wake: u64) -> f64 {
    let (barrier, (sender, receiver)) = (Barrier::new(2), channel::bounded(1));
    let (sender, receiver) = (Mutex::new(Some(sender)), Mutex::new(Some(receiver)));
    let figure = sleeps_a_step(wake, |thread| {
        if thread == 0 {
            receiver.lock().unwrap().as_mut().unwrap().recv().unwrap();
        } else {
            world::elapse(LONG);
            sender.lock().unwrap().as_mut().unwrap().send(()).unwrap();
        }
        for _ in 0..3 {
            world::elapse(thread as u64 * SHORT);
            barrier.wait();
        }
    });
    // Closing a channel takes simulated accesses.
    let ends = Mutex::new(Some((sender, receiver)));
    world::run(vec![0], wake, |_| drop(ends.lock().unwrap().take()));
    figure
}

/// A straggler and then bare rounds, each for as long as the other if every wait sleeps.
fn phases(wake: u64) -> f64 {
    let time = |wait: &(dyn Fn(usize, u64) + Sync)| {
        let (straggling, bare) = (30, 30 * LONG / wake);
        world::run(vec![0, 1], wake, |thread| {
            for round in 0..3 * (straggling + bare) {
                if thread == 1 && round % (straggling + bare) < straggling {
                    world::elapse(LONG);
                }
                wait(thread, round + 1);
            }
            world::now()
        })[0]
    };
    let (ours, sleeping) = (Barrier::new(2), rivals::Fixed::new(2));
    let ours = time(&|_, _| _ = ours.wait());
    ours as f64 / time(&|thread, round| sleeping.wait(thread, round)) as f64
}

/// New threads, which have never measured a wake.
fn recovery(wake: u64) -> f64 {
    let barrier = Barrier::new(2);
    let last_sleeps = world::run(vec![0, 1], wake, |thread| {
        world::elapse(thread as u64 * 10 * LONG);
        let has_slept = |_: &u64| {
            let before = world::sleeps();
            barrier.wait();
            world::sleeps() > before
        };
        (0..STEPS).filter(has_slept).fold(0, u64::max)
    });
    last_sleeps[0].max(last_sleeps[1]) as f64
}
