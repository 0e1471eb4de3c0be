//! For tests: records with the times that they ask for.

use crate::host::{Host, Run};
use crate::kinds::barrier;
use crate::race::{Cell, Identity, Results, Role, Situation, parameters};
use crate::trial::Trial;

pub(super) fn situation(threads: usize, load: usize, work_micros: u64) -> Situation {
    let values = [threads as f64, load as f64, 1e3 * work_micros as f64, 0.0];
    Situation {
        kind: &barrier::KIND,
        workload: "barrier".into(),
        values: parameters(&[]).into_iter().zip(values).collect(),
    }
}

/// From each backend's microseconds a round, on two cores. They swing by a tenth, neighbours in turn.
/// A negative time is that of stopped runs.
pub(in crate::report) fn record(
    races: &[(Situation, &[(&str, f64)])],
    trials: u64,
) -> (Results, Run) {
    let mut results = Results::default();
    for (situation, backends) in races {
        for (&(name, micros), phase) in backends.iter().zip(0..) {
            let role = match name {
                "ring" => Role::Ring,
                "spin" => Role::Floor,
                _ => Role::Candidate,
            };
            let mut cell = Cell::new(Identity::named(name), situation.clone());
            cell.backend.role = role;
            for block in 0..trials {
                let swing = 1.1f64.powf(((block + phase) % 2) as f64 - 0.5);
                cell.add(Trial {
                    rounds: 1000,
                    ns: (1e6 * micros.abs() * swing) as u64,
                    cpu_ns: 1_000_000,
                    switches: Some(0),
                    stopped: micros < 0.0,
                    ..Trial::default()
                });
            }
            cell.summarise();
            results.cells.push(cell);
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
    (results, run)
}
