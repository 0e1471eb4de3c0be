//! Agreement with an independent implementation: Duo in plain C, with arrays of cards.

use crate::{number, tournament};
use serde_json::Value;

/// What the C program measured. Turns and points are means over all rounds.
struct Figures {
    table: &'static str,
    rounds: f64,
    win_rates: &'static [f64],
    unfinished: f64,
    turns: f64,
    points: f64,
    rounds_here: u64,
}

const BASELINE: [Figures; 6] = [
    Figures {
        table: "eager eager eager eager --max-turns 1000",
        rounds: 2_000_000.0,
        win_rates: &[0.25024, 0.2501, 0.24979, 0.24986],
        unfinished: 0.00000,
        turns: 56.52,
        points: 96.532,
        rounds_here: 100_000,
    },
    Figures {
        table: "eager malicious --max-turns 1000",
        rounds: 500_000.0,
        win_rates: &[0.99923, 0.0],
        unfinished: 0.00077,
        turns: 210.05,
        points: 678.696,
        rounds_here: 20_000,
    },
    Figures {
        table: "random eager sleepy --max-turns 1000",
        rounds: 300_000.0,
        win_rates: &[0.00576, 0.95866, 0.0],
        unfinished: 0.03559,
        turns: 175.00,
        points: 883.897,
        rounds_here: 21_000,
    },
    Figures {
        table: "random sleepy malicious --max-turns 1000",
        rounds: 60_000.0,
        win_rates: &[0.021, 0.0, 0.0],
        unfinished: 0.97900,
        turns: 986.94,
        points: 28.768,
        rounds_here: 4_500,
    },
    Figures {
        table: "eager eager random malicious sleepy eager random --max-turns 60",
        rounds: 500_000.0,
        win_rates: &[0.06426, 0.06419, 0.00123, 0.0, 0.0, 0.06437, 0.00125],
        unfinished: 0.80469,
        turns: 58.22,
        points: 118.728,
        rounds_here: 42_000,
    },
    Figures {
        table: "random random --max-turns 1000",
        rounds: 200_000.0,
        win_rates: &[0.00528, 0.00507],
        unfinished: 0.98965,
        turns: 989.97,
        points: 1.408,
        rounds_here: 6_000,
    },
];

/// Independent runs, whose spread gives the standard error without assuming any distribution.
const RUNS: u64 = 20;

#[test]
fn results_agree_with_the_baseline_within_statistical_error() {
    for figures in BASELINE {
        let Figures {
            table, rounds_here, ..
        } = figures;
        let run = |seed| {
            tournament(&format!(
                "{table} --rounds {} --seed {seed}",
                rounds_here / RUNS
            ))
        };
        let records: Vec<_> = (0..RUNS).map(run).collect();
        let agree = |what: &str, expected: f64, total: &dyn Fn(&Value) -> f64| {
            let means = records.iter().map(|r| total(r) / number(&r["rounds"]));
            let mean = means.clone().sum::<f64>() / RUNS as f64;
            let squares: f64 = means.map(|value| (value - mean).powi(2)).sum();
            let variance = squares / (RUNS * (RUNS - 1)) as f64;
            let error = (variance * (1.0 + rounds_here as f64 / figures.rounds)).sqrt();
            // An event that is too rare to have come up here shows no spread.
            let allowed = 4.0 * error + 3.0 / rounds_here as f64;
            assert!(
                (mean - expected).abs() <= allowed,
                "{what} at {table}: {mean}, not {expected} ± {allowed}"
            );
        };
        agree("turns", figures.turns, &|r| number(&r["turns"]));
        agree("unfinished", figures.unfinished, &|r| {
            number(&r["unfinished"])
        });
        agree("points", figures.points, &|r| {
            let entrants = r["entrants"].as_array().unwrap();
            entrants.iter().map(|e| number(&e["points"])).sum()
        });
        for (entrant, &rate) in figures.win_rates.iter().enumerate() {
            agree("wins", rate, &|r| number(&r["entrants"][entrant]["wins"]));
        }
    }
}
