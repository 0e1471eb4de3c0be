//! The verdict's error rates, on noise resampled from a real default run, busy cells included.
//!
//! `scripts/error_rates.sh` points `CROUPIER_NOISE` at a run on the machine at hand.

use crate::race::{Cell, Results};
use crate::random::Stream;
use crate::stats::{Ranking, Test};
use std::env;
use std::time::Duration;

const RUNS: usize = 300;

fn real_run() -> Results {
    crate::record::saved_race(
        env::var_os("CROUPIER_NOISE").unwrap_or("tests/fixtures/bench.json".into()),
    )
}

/// Over the first `blocks` of each one's times.
fn rank(times: &[Vec<f64>], blocks: usize, test: Test) -> Option<Ranking<usize>> {
    Ranking::of((0..times.len()).collect(), |it| &times[it][..blocks], test)
}

/// The times of a backend that is just like `cell`, but slower by `factor`.
fn twin(cell: &Cell, factor: f64, trials: usize, random: &mut Stream) -> Vec<f64> {
    let times = cell.times();
    Vec::from_iter((0..trials).map(|_| times[random.below(times.len())] * factor))
}

fn name(cell: &Cell) -> String {
    format!("{}, {}", cell.situation, cell.name())
}

#[test]
fn equal_backends_get_a_winner_in_at_most_one_whole_run_in_twenty() {
    let (bench, mut random) = (real_run(), Stream::new(1, &[]));
    let situations = bench.situations();
    let test = Test::of_run(situations.iter().map(Vec::len), None);
    // Any claim that one backend beats another counts, even in a verdict that names no winner.
    let mut claims_a_win = |cells: &Vec<&Cell>| {
        let model = cells[random.below(cells.len())];
        let times = cells
            .iter()
            .map(|_| twin(model, 1.0, model.trials.len(), &mut random));
        rank(&Vec::from_iter(times), model.trials.len(), test)
            .unwrap()
            .next
            .is_some()
    };
    let wrong = (0..RUNS)
        .filter(|_| situations.iter().any(&mut claims_a_win))
        .count();
    println!("default plan, equal backends: {wrong} of {RUNS} runs name a winner");
    assert!(wrong * 20 <= RUNS);
}

#[test]
fn a_slowdown_by_half_is_found_nine_times_in_ten() {
    let (bench, mut random) = (real_run(), Stream::new(2, &[]));
    let test = Test::of_run(bench.situations().iter().map(Vec::len), None);
    let mut found = 0;
    for cell in &bench.cells {
        let mut is_found = |_: &usize| {
            let times = [1.0, 1.5].map(|factor| twin(cell, factor, cell.trials.len(), &mut random));
            matches!(
                rank(&times, cell.trials.len(), test).unwrap().next,
                Some((1, _))
            )
        };
        let here = (0..RUNS).filter(&mut is_found).count();
        if here * 2 < RUNS {
            println!(
                "default plan, 1.5x in {}: found in {here} of {RUNS}",
                name(cell)
            );
        }
        found += here;
    }
    let all = RUNS * bench.cells.len();
    println!("default plan, 1.5x in any cell: found in {found} of {all}");
    assert!(found * 10 >= all * 9);
}

/// Runs `cell` against a twin until that is decided or `cap` is spent, and returns any winner.
fn until_decided(cell: &Cell, factor: f64, cap: Duration, random: &mut Stream) -> Option<usize> {
    let most = (cap.as_nanos() as u64 / cell.trial_time_ns.unwrap() / 2) as usize;
    let times = [1.0, factor].map(|factor| twin(cell, factor, most, random));
    let test = Test::of_run([2], Some(0.05));
    // A real run looks after every block. Thinning out the later looks keeps this test quick.
    let looks = std::iter::successors(Some(10), |blocks| Some(blocks + 1 + blocks / 30));
    let look = |blocks| rank(&times, blocks, test);
    let mut rankings = looks.take_while(|&blocks| blocks <= most).filter_map(look);
    let decided = rankings.find(|ranking| ranking.undecided.is_empty())?;
    decided.next.map(|_| decided.fastest[0])
}

#[test]
fn until_decided_finds_small_differences_and_seldom_invents_one() {
    const RUNS: usize = 40;
    let (bench, mut random) = (real_run(), Stream::new(3, &[]));
    let spread = |cell: &&Cell| {
        Test::of_run([2], None)
            .mean(cell.times().to_vec())
            .map(|t| t.high / t.low)
    };
    let (idle, mut busy): (Vec<_>, Vec<_>) = bench
        .cells
        .iter()
        .partition(|c| c.situation.count(&crate::race::LOAD) == 0);
    busy.sort_by(|a, b| spread(b).unwrap().total_cmp(&spread(a).unwrap()));
    let mut winners = |cells: &[&Cell], factor, minutes| {
        let runs = cells.iter().flat_map(|cell| [cell; RUNS]);
        Vec::from_iter(
            runs.map(|cell| until_decided(cell, factor, Duration::from_mins(minutes), &mut random)),
        )
    };
    let mut expect_found = |what: &str, cells, factor, minutes| {
        let winners = winners(cells, factor, minutes);
        let found = winners.iter().filter(|&&winner| winner == Some(0)).count();
        println!(
            "until decided, {factor}x in {what}: found in {found} of {}",
            winners.len()
        );
        assert!(found * 10 >= winners.len() * 9);
    };
    expect_found("any idle cell, within a minute", &idle, 1.1, 1);
    expect_found(&name(busy[0]), &busy[..1], 1.5, 3);
    expect_found(&name(busy[1]), &busy[1..2], 1.5, 3);
    let winners = winners(&[&idle[..], &busy[..4]].concat(), 1.0, 3);
    let wrong = winners.iter().flatten().count();
    println!(
        "until decided, equal backends: {wrong} of {} runs name a winner",
        winners.len()
    );
    assert!(wrong * 20 <= winners.len());
}
