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

/// The gate's status, from the cells that `count`.
fn status(old: &Results, new: &Results, count: impl Fn(usize) -> bool) -> usize {
    let run: Run = serde_json::from_str(r#"{"complete": true}"#).unwrap();
    let [old, new] = [old, new].map(|results| Side { results, run: &run });
    let pairs = Comparison::new(old, new, 0.25).unwrap().pairs;
    let status = |index: usize| match pairs[index].finding {
        Finding::Within | Finding::Faster => 0,
        Finding::Unclear | Finding::TooFewTrials => 1,
        Finding::Slower | Finding::NewlyStopped => 3,
    };
    let counted = (0..pairs.len()).filter(|&index| count(index));
    counted.map(status).max().unwrap()
}

/// How many of `runs` pairs of runs get each status, from the cells that `factor` changes, or from all if it changes none.
fn statuses(seed: u64, runs: usize, factor: impl Fn(usize, &Cell) -> f64) -> [usize; 4] {
    let (real, mut random) = (real_runs(), Stream::new(seed, &[]));
    let is_planted = |index: usize| factor(index, &real[0].cells[index]) > 1.0;
    let is_null = !(0..real[0].cells.len()).any(is_planted);
    let mut counts = [0; 4];
    for _ in 0..runs {
        let old = resampled(&real, &mut random);
        let new = slowed(&resampled(&real, &mut random), &factor);
        counts[status(&old, &new, |index| is_null || is_planted(index))] += 1;
    }
    counts
}

fn show(truth: &str, [passed, unclear, _, failed]: [usize; 4]) {
    println!("compare, {truth}: status 0 in {passed}, 1 in {unclear} and 3 in {failed}");
}

#[test]
fn the_real_runs_drift_far_and_neither_is_a_regression() {
    let [first, second] = real_runs();
    let typical = |cell: &Cell| cell.times().geometric_mean();
    let mut cells = first.cells.iter().zip(&second.cells);
    assert!(cells.any(|(a, b)| typical(b) / typical(a) > 1.5));
    assert!(status(&first, &second, |_| true).max(status(&second, &first, |_| true)) < 3);
}

#[test]
fn a_build_is_a_regression_against_itself_in_at_most_one_whole_run_in_twenty() {
    let counts = statuses(1, 5 * RUNS, |_, _| 1.0);
    show("the same build", counts);
    assert!(counts[3] * 20 <= 5 * RUNS);
}

#[test]
fn no_cell_of_a_real_run_passes_just_beyond_the_threshold() {
    for real in real_runs() {
        for target in 0..real.cells.len() {
            let new = slowed(&real, |index, _| if index == target { 1.27 } else { 1.0 });
            assert_ne!(status(&real, &new, |index| index == target), 0, "{target}");
        }
    }
}

#[test]
fn only_the_controls_show_drift() {
    let [real, _] = real_runs();
    let status_with = |controls: f64, others: f64| {
        let factor = |_, cell: &Cell| match cell.name() {
            "std" | "pthread" => controls,
            _ => others,
        };
        status(&real, &slowed(&real, factor), |_| true)
    };
    assert_eq!(status_with(1.4, 1.4), 0);
    assert_eq!(status_with(1.0, 1.6), 3);
    // A quicker machine hides nothing, and a far slower one clears nothing.
    assert_eq!(status_with(0.7, 1.1), 3);
    assert_eq!(status_with(2.0, 2.0), 1);
}

#[test]
fn a_worse_mix_of_placements_is_unclear() {
    let [real, _] = real_runs();
    let mut new = slowed(&real, |index, _| if index == 0 { 3.5 } else { 1.0 });
    new.cells[0].sample[0] = real.cells[0].sample[0];
    assert_eq!(status(&real, &new, |_| true), 1);
}

#[test]
fn one_cell_three_times_slower_is_found_through_noise_and_drift() {
    let ([real, _], runs) = (real_runs(), RUNS / 10);
    let mut counts = [0; 4];
    for target in 0..real.cells.len() {
        let factor = |index, _: &Cell| if index == target { 3.0 } else { 1.0 };
        let here = statuses(target as u64, runs, factor);
        counts = [0, 1, 2, 3].map(|status| counts[status] + here[status]);
    }
    show("3x in any one cell", counts);
    assert!(counts[0] * 50 <= counts[3]);
}

#[test]
fn a_smaller_slowdown_is_found_if_it_is_wide() {
    let adaptive = |_, cell: &Cell| {
        if cell.name() == "adaptive" { 1.75 } else { 1.0 }
    };
    let (one, all) = (statuses(2, RUNS, adaptive), statuses(3, RUNS, |_, _| 2.0));
    show("one backend at 1.75x", one);
    show("every backend at 2x", all);
    assert!(one[0] + all[0] == 0 && one[3] * 10 >= RUNS * 9);
}
