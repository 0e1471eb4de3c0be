//! The gate's error rates, on runs resampled from two real default runs and the drift between them.

use super::{Comparison, Finding, Side};
use crate::host::Run;
use crate::race::{Cell, Results};
use crate::random::Stream;
use crate::trial::Trial;
use statrs::statistics::Statistics;

const RUNS: usize = 200;

/// One machine on two occasions. Whole situations differ by up to 1.56x between them.
fn real_runs() -> [Results; 2] {
    ["bench", "bench-again"]
        .map(|name| crate::record::saved_race(format!("tests/fixtures/{name}.json")))
}

fn copy(cell: &Cell, trials: impl Iterator<Item = Trial>, factor: f64) -> Cell {
    let slowed = |trial: Trial| Trial {
        ns: (trial.ns as f64 * factor) as u64,
        ..trial
    };
    let mut copy = Cell::new(cell.backend.clone(), cell.situation.clone());
    trials.for_each(|trial| copy.add(slowed(trial)));
    copy
}

fn slowed(bench: &Results, factor: impl Fn(usize, &Cell) -> f64) -> Results {
    let cells = bench.cells.iter().enumerate();
    let slowed =
        |(i, cell): (usize, &Cell)| copy(cell, cell.trials.iter().cloned(), factor(i, cell));
    Results {
        cells: cells.map(slowed).collect(),
        ..Results::default()
    }
}

/// Each situation takes its trials from either real run, so that it drifts as they did. On top of
/// that each cell drifts by itself, by up to a tenth either way.
fn resampled(real: &[Results; 2], random: &mut Stream) -> Results {
    let mut bench = Results::default();
    for (first, second) in real[0].situations().into_iter().zip(real[1].situations()) {
        for cell in [&first, &second][random.below(2)] {
            let own_drift = 1.1f64.powf(random.below(201) as f64 / 100.0 - 1.0);
            let trials = &cell.trials;
            let drawn = trials
                .iter()
                .map(|_| trials[random.below(trials.len())].clone());
            bench.cells.push(copy(cell, drawn, own_drift));
        }
    }
    bench
}

/// Whether the gate would fail on any of the cells that `counts`.
fn fails(old: &Results, new: &Results, counts: impl Fn(usize) -> bool) -> bool {
    let run: Run = serde_json::from_str(r#"{"complete": true}"#).unwrap();
    let [old, new] = [old, new].map(|results| Side { results, run: &run });
    let pairs = Comparison::new(old, new, 0.25).unwrap().pairs;
    let failing = |finding| matches!(finding, Finding::Slower | Finding::TooNoisy);
    (0..pairs.len()).any(|index| counts(index) && failing(pairs[index].finding))
}

/// How many of `runs` pairs of runs fail on a cell that `factor` changes, or on any if it changes none.
fn failures(seed: u64, runs: usize, factor: impl Fn(usize, &Cell) -> f64) -> usize {
    let (real, mut random) = (real_runs(), Stream::new(seed, &[]));
    let is_planted = |index: usize| factor(index, &real[0].cells[index]) > 1.0;
    let is_null = !(0..real[0].cells.len()).any(is_planted);
    let mut is_failed = |_: &usize| {
        let old = resampled(&real, &mut random);
        let new = slowed(&resampled(&real, &mut random), &factor);
        fails(&old, &new, |index| is_null || is_planted(index))
    };
    (0..runs).filter(&mut is_failed).count()
}

#[test]
fn the_real_runs_drift_far_and_pass_against_each_other() {
    let [first, second] = real_runs();
    let typical = |cell: &Cell| cell.times().geometric_mean();
    let mut cells = first.cells.iter().zip(&second.cells);
    assert!(cells.any(|(a, b)| typical(b) / typical(a) > 1.5));
    assert!(!fails(&first, &second, |_| true) && !fails(&second, &first, |_| true));
}

#[test]
fn a_build_fails_against_itself_in_at_most_one_whole_run_in_twenty() {
    let alarms = failures(1, 5 * RUNS, |_, _| 1.0);
    println!("gate, the same build: fails {alarms} of {}", 5 * RUNS);
    assert!(alarms * 20 <= 5 * RUNS);
}

#[test]
fn any_one_cell_of_a_real_run_fails_at_three_times_slower() {
    for real in real_runs() {
        for target in 0..real.cells.len() {
            let new = slowed(&real, |index, _| if index == target { 3.0 } else { 1.0 });
            assert!(fails(&real, &new, |index| index == target), "{target}");
        }
    }
}

#[test]
fn a_worse_mix_of_placements_passes_unless_it_is_a_collapse() {
    let [real, _] = real_runs();
    let fails_with_one_lucky_trial = |factor| {
        let mut new = slowed(&real, |index, _| if index == 0 { factor } else { 1.0 });
        new.cells[0].sample[0] = real.cells[0].sample[0];
        fails(&real, &new, |_| true)
    };
    assert!(!fails_with_one_lucky_trial(3.5) && fails_with_one_lucky_trial(6.0));
}

#[test]
fn one_cell_three_times_slower_is_found_through_noise_and_drift() {
    let ([real, _], runs) = (real_runs(), RUNS / 10);
    let mut found = 0;
    for (target, cell) in real.cells.iter().enumerate() {
        let factor = |index, _: &Cell| if index == target { 3.0 } else { 1.0 };
        let here = failures(target as u64, runs, factor);
        let situation = &cell.situation;
        if here < runs {
            println!(
                "gate, 3x in {situation}, {}: fails {here} of {runs}",
                cell.name()
            );
        }
        found += here;
    }
    println!(
        "gate, 3x in any one cell: fails {found} of {}",
        runs * real.cells.len()
    );
    assert!(found * 100 >= runs * real.cells.len() * 95);
}

#[test]
fn a_smaller_slowdown_is_found_if_it_is_wide() {
    let adaptive = |_, cell: &Cell| {
        if cell.name() == "adaptive" { 1.75 } else { 1.0 }
    };
    let (one, all) = (failures(2, RUNS, adaptive), failures(3, RUNS, |_, _| 2.0));
    println!(
        "gate, one backend at 1.75x: fails {one} of {RUNS}; every backend at 2x: {all} of {RUNS}"
    );
    assert!(one.min(all) * 10 >= RUNS * 9);
}
