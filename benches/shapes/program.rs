//! One run of one shape on one kind of barrier.

use crate::shapes::{Barriers, Shape, Step};
use crate::system::{self, PthreadBarrier};
use std::sync::Mutex;
use std::time::{Duration, Instant};
use std::{io, thread};

pub(crate) trait Barrier: Sync {
    fn new(threads: usize) -> Self;
    /// True for the leader.
    fn wait(&self) -> bool;
}

macro_rules! like_std {
    ($($barrier:ty),*) => {$(
        impl Barrier for $barrier {
            fn new(threads: usize) -> Self {
                Self::new(threads)
            }

            fn wait(&self) -> bool {
                self.wait().is_leader()
            }
        }
    )*};
}
like_std!(croupier::Barrier, std::sync::Barrier);

impl Barrier for PthreadBarrier {
    fn new(threads: usize) -> Self {
        Self::new(threads)
    }

    fn wait(&self) -> bool {
        self.wait()
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Cost {
    pub(crate) wall: Duration,
    /// Of the program's own threads, work included.
    pub(crate) cpu: Duration,
}

/// What one worker saw.
struct Reading {
    start: Instant,
    end: Instant,
    cpu: Duration,
    rounds_led: u64,
}

/// A program that uses each barrier once makes this many at a time.
const BATCH: u64 = 5000;

pub(crate) fn run<B: Barrier>(shape: &Shape, threads: usize, rounds: u64) -> io::Result<Cost> {
    if let Barriers::InTurn(barriers) = shape.barriers {
        return run_on::<B>(shape, threads, rounds, barriers);
    }
    let (mut wall, mut cpu) = Default::default();
    for first in (0..rounds).step_by(BATCH as usize) {
        let rounds = BATCH.min(rounds - first);
        let batch = run_on::<B>(shape, threads, rounds, rounds as usize)?;
        (wall, cpu) = (batch.wall + wall, batch.cpu + cpu);
    }
    Ok(Cost { wall, cpu })
}

fn run_on<B: Barrier>(
    shape: &Shape,
    threads: usize,
    rounds: u64,
    barriers: usize,
) -> io::Result<Cost> {
    let before = system::thread_cpu_time();
    let team = |_| {
        (
            Mutex::new(()),
            (0..barriers).map(|_| B::new(threads)).collect(),
        )
    };
    let teams: Vec<(_, Vec<B>)> = (0..shape.teams).map(team).collect();
    let making = system::thread_cpu_time() - before;

    let gate = std::sync::Barrier::new(shape.teams * threads);
    let work = |index: usize| {
        let ((lock, barriers), worker) = (&teams[index / threads], index % threads);
        let prepared = shape
            .is_real_time
            .then(|| system::share_a_core_at_priority(worker));
        gate.wait();
        // All are refused alike, so nobody is left waiting.
        prepared.transpose()?;
        let (start, cpu, mut rounds_led) = (Instant::now(), system::thread_cpu_time(), 0);
        for (round, barrier) in (0..rounds).zip(barriers.iter().cycle()) {
            (shape.work)(&Step {
                worker,
                threads,
                round,
                rounds,
                lock,
            });
            rounds_led += u64::from(barrier.wait());
        }
        let (end, cpu) = (Instant::now(), system::thread_cpu_time() - cpu);
        Ok(Reading {
            start,
            end,
            cpu,
            rounds_led,
        })
    };
    let readings: Vec<_> = thread::scope(|scope| {
        let spawn = |index| scope.spawn(move || work(index));
        let workers: Vec<_> = (0..shape.teams * threads).map(spawn).collect();
        let results = workers.into_iter().map(|worker| worker.join().unwrap());
        results.collect::<io::Result<_>>()
    })?;

    let each = || readings.iter();
    let leaders: u64 = each().map(|own| own.rounds_led).sum();
    assert_eq!(
        leaders,
        rounds * shape.teams as u64,
        "a round has one leader"
    );
    let (start, end) = (
        each().map(|own| own.start).min(),
        each().map(|own| own.end).max(),
    );
    Ok(Cost {
        wall: making + (end.unwrap() - start.unwrap()),
        cpu: making + each().map(|own| own.cpu).sum::<Duration>(),
    })
}
