//! For tests: records with the times that they ask for.

use crate::record::bench::{Bench, Cell, Role, Situation, Trial};
use crate::record::{Host, Run};

pub(super) fn situation(threads: usize, load: usize, work_micros: u64) -> Situation {
    Situation {
        workload: "barrier".into(),
        threads,
        load,
        work_ns: 1000 * work_micros,
        imbalance: 0.0,
    }
}

/// From each backend's microseconds a round, on two cores. They swing by a tenth, neighbours in turn.
pub(super) fn record(races: &[(Situation, &[(&str, f64)])], trials: u64) -> (Bench, Run) {
    let mut bench = Bench::default();
    for (situation, backends) in races {
        for (&(name, micros), phase) in backends.iter().zip(0..) {
            let trial = |block: u64| {
                let swing = 1.1f64.powf(((block + phase) % 2) as f64 - 0.5);
                Trial {
                    rounds: 1000,
                    ns: (1e6 * micros * swing) as u64,
                    cpu_ns: 1_000_000,
                    ..Trial::default()
                }
            };
            let role = match name {
                "ring" => Role::Ring,
                "spin" => Role::Floor,
                _ => Role::Barrier,
            };
            let (situation, trials) = (situation.clone(), (0..trials).map(trial).collect());
            let cell = Cell::summarising((name, role), situation, 1, trials, Default::default());
            bench.cells.push(cell);
        }
    }
    let run = Run {
        complete: true,
        version: String::new(),
        command: "croupier bench --cpu-list 0-1 --pin".into(),
        host: Some(Host {
            cpus: vec![0, 1],
            ..Host::default()
        }),
    };
    (bench, run)
}
