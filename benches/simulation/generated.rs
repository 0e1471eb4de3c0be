//! The waiting policy on generated programs, against the best fixed spin for each of their phases.
//!
//! A run's cost is its time plus the CPU time of an average thread, so neither spinning nor sleeping is free.

use crate::machine::{MICROSECOND, Random};
use crate::rivals::{Barrier, Fixed, SleepingLock};
use crate::{sync, world};
use std::fmt;

const PROGRAMS: u64 = 40;
const PHASES: usize = 3;
const ROUNDS: u64 = 400;

/// The fixed spins, in quarters of the machine's wake time. The first always sleeps, as pthread does.
const SPINS: [u64; 5] = [0, 2, 8, 16, u64::MAX];

/// Nanoseconds throughout.
struct Program {
    seed: u64,
    threads: usize,
    wake: u64,
    /// Before one wait in this many, a thread loses its core for a millisecond.
    stalls: u64,
    phases: [Phase; PHASES],
}

#[derive(Clone, Copy)]
struct Phase {
    /// Each thread does from half of this to all of it, in each round.
    work: u64,
    extra: Extra,
}

#[derive(Clone, Copy)]
enum Extra {
    None,
    /// In one round of `period`, by the first thread or by each in turn.
    Straggler {
        work: u64,
        period: u64,
        rotates: bool,
    },
    /// Every thread holds one mutex for this long.
    Lock(u64),
}

/// Of one phase.
#[derive(Clone, Copy)]
struct Cost {
    time: f64,
    cpu: f64,
}

impl Cost {
    fn total(self) -> f64 {
        self.time + self.cpu
    }
}

impl Program {
    fn new(seed: u64) -> Self {
        let mut random = Random::new(seed);
        let mut micros =
            |choices: &[u64]| MICROSECOND * choices[random.below(choices.len() as u64) as usize];
        let wake = micros(&[5, 12, 25, 80, 150]);
        let lengths = [(); PHASES].map(|()| {
            [
                micros(&[0, 0, 2, 10, 50]),
                micros(&[8, 20, 35, 60, 100, 300]),
                micros(&[1, 5, 20]),
            ]
        });
        let phases = lengths.map(|[work, extra, held]| Phase {
            work,
            extra: match random.below(6) {
                0 => Extra::None,
                1 => Extra::Lock(held),
                kind => Extra::Straggler {
                    work: extra,
                    period: if kind < 4 { 1 } else { 2 + random.below(7) },
                    rotates: kind % 2 == 0,
                },
            },
        });
        Self {
            seed,
            threads: [2, 2, 4][random.below(3) as usize],
            wake,
            stalls: [1 << 30, 1000, 200][random.below(3) as usize],
            phases,
        }
    }

    fn run(&self, barrier: impl Barrier) -> [Cost; PHASES] {
        let lock = SleepingLock::new();
        let ends = world::run((0..self.threads).collect(), self.wake, |thread| {
            let (mut random, mut round) = (Random::new(self.seed << 8 | thread as u64), 0);
            self.phases.map(|phase| {
                let before = (world::now(), world::cpu_time());
                for _ in 0..ROUNDS {
                    round += 1;
                    if random.below(self.stalls) == 0 {
                        world::stall(1000 * MICROSECOND);
                    }
                    world::elapse(phase.work - random.below(phase.work / 2 + 1));
                    phase.extra.play(round, (thread, self.threads), &lock);
                    barrier.wait(thread, round);
                }
                (world::now() - before.0, world::cpu_time() - before.1)
            })
        });
        std::array::from_fn(|phase| {
            let mean = |of: fn((u64, u64)) -> u64| {
                ends.iter().map(|own| of(own[phase])).sum::<u64>() as f64 / self.threads as f64
            };
            Cost {
                time: mean(|it| it.0),
                cpu: mean(|it| it.1),
            }
        })
    }
}

impl Extra {
    fn play(self, round: u64, (thread, threads): (usize, usize), lock: &SleepingLock) {
        match self {
            Self::None => {}
            Self::Lock(time) => lock.hold_for(time),
            Self::Straggler {
                work,
                period,
                rotates,
            } => {
                let straggler = u64::from(rotates) * (round / period) % threads as u64;
                if round.is_multiple_of(period) && thread as u64 == straggler {
                    world::elapse(work);
                }
            }
        }
    }
}

pub(crate) fn report() -> Vec<String> {
    let figures = Vec::from_iter((1..=PROGRAMS).map(Program::new).map(|program| {
        let ours = program.run(sync::barrier::Barrier::new(program.threads));
        let fixed =
            |spin: u64| Fixed::spinning(program.threads, (program.wake / 4).saturating_mul(spin));
        let fixed = SPINS.map(|spin| program.run(fixed(spin)));
        let sum = |costs: [Cost; PHASES], of: fn(Cost) -> f64| costs.map(of).iter().sum::<f64>();
        let best = std::array::from_fn(|phase| {
            let costs = fixed.iter().map(|costs| costs[phase]);
            costs
                .min_by(|a, b| a.total().total_cmp(&b.total()))
                .expect("there are spins")
        });
        let over_best = |costs| sum(costs, Cost::total) / sum(best, Cost::total);
        let over_sleeping = |of| sum(ours, of) / sum(fixed[0], of);
        let time = over_sleeping(|it| it.time);
        let vain_cpu = if time > 0.9 {
            over_sleeping(|it| it.cpu)
        } else {
            1.0
        };
        let costs = [ours, fixed[0], fixed[2], fixed[4]].map(over_best);
        (costs, [time, vain_cpu], program)
    }));
    println!(
        "\nThe cost of {PROGRAMS} generated programs, over that with the best fixed spin for each phase:\n"
    );
    println!("| policy | mean | worst |\n| --- | ---: | ---: |");
    let names = ["ours", "always sleep", "spin for two wakes", "always spin"];
    let mut means = Vec::new();
    for (policy, name) in names.iter().enumerate() {
        let ratios = || figures.iter().map(|it| it.0[policy]);
        let mean = (ratios().map(f64::ln).sum::<f64>() / PROGRAMS as f64).exp();
        let worst = ratios().fold(0.0, f64::max);
        println!("| {name} | {mean:.2}x | {worst:.2}x |");
        means.push(mean);
    }
    let worst = figures.iter().max_by(|a, b| a.0[0].total_cmp(&b.0[0]));
    println!("\nOur worst has {}.", worst.expect("there are programs").2);
    let [time, cpu] = [0, 1].map(|it| figures.iter().map(|own| own.1[it]).fold(0.0, f64::max));
    println!(
        "Against always sleeping, ours takes at most {time:.2}x the time. Where it saves under a tenth, it takes at most {cpu:.2}x the CPU time."
    );
    let misses = [
        (
            means[1..].iter().any(|&mean| mean < means[0]),
            "one fixed spin is better on the whole than the policy",
        ),
        (
            time > 1.0 / 0.9,
            "the policy is under 0.9x as fast as always sleeping",
        ),
    ];
    Vec::from_iter(misses.iter().filter(|it| it.0).map(|it| it.1.to_owned()))
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let micros = |time| time / MICROSECOND;
        let phases = self.phases.map(|Phase { work, extra }| {
            let extra = match extra {
                Extra::None => String::new(),
                Extra::Lock(time) => format!(" and a lock for {}", micros(time)),
                Extra::Straggler {
                    work,
                    period,
                    rotates,
                } => {
                    let which = if rotates { "changing" } else { "steady" };
                    format!(
                        " and a {which} straggler's {} in 1 round of {period}",
                        micros(work)
                    )
                }
            };
            format!("{} µs of work{extra}", micros(work))
        });
        let (threads, wake) = (self.threads, micros(self.wake));
        write!(
            f,
            "{threads} threads and wakes of {wake} µs: {}",
            phases.join(", then ")
        )
    }
}
