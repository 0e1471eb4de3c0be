//! The verdict's error rates, on noise resampled from a real default run, busy cells included.

use crate::random::Stream;
use crate::record::bench::{Bench, Cell};
use crate::stats::{Ranking, alpha_per_pair};

const RUNS: usize = 300;

fn real_run() -> Bench {
    serde_json::from_str(include_str!("../../../tests/fixtures/bench.json")).unwrap()
}

/// The times of a backend that is just like `cell`, but slower by `factor`.
fn twin(cell: &Cell, factor: f64, random: &mut Stream) -> Vec<f64> {
    let times = cell.times();
    times
        .iter()
        .map(|_| times[random.below(times.len())] * factor)
        .collect()
}

#[test]
fn equal_backends_get_a_winner_in_at_most_one_whole_run_in_twenty() {
    let (bench, mut random) = (real_run(), Stream::new(1, &[]));
    let situations = bench.situations();
    let alpha = alpha_per_pair(situations.iter().map(Vec::len));
    // Any claim that one backend beats another counts, even in a verdict that names no winner.
    let mut claims_a_win = |cells: &Vec<&Cell>| {
        let model = cells[random.below(cells.len())];
        let times: Vec<_> = cells
            .iter()
            .map(|_| twin(model, 1.0, &mut random))
            .collect();
        Ranking::of(&times, alpha).unwrap().next.is_some()
    };
    let wrong = (0..RUNS)
        .filter(|_| situations.iter().any(&mut claims_a_win))
        .count();
    println!("{wrong} of {RUNS} runs claim a win");
    assert!(wrong * 20 <= RUNS);
}

#[test]
fn a_slowdown_by_half_is_found_nine_times_in_ten() {
    let (bench, mut random) = (real_run(), Stream::new(2, &[]));
    let alpha = alpha_per_pair(bench.situations().iter().map(Vec::len));
    let mut found = 0;
    for cell in &bench.cells {
        let mut is_found = |_: &usize| {
            let times = [twin(cell, 1.0, &mut random), twin(cell, 1.5, &mut random)];
            Ranking::of(&times, alpha).unwrap().fastest == [0]
        };
        let here = (0..RUNS).filter(&mut is_found).count();
        println!(
            "{}, {}: {here} of {RUNS}",
            super::describe(&cell.situation),
            cell.backend
        );
        found += here;
    }
    assert!(found * 10 >= RUNS * bench.cells.len() * 9, "{found}");
}
