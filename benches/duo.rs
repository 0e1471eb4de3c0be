//! Throughput of the Duo engine on one thread. An element is a turn.
//!
//! Every round has a deal of its own, and shuffling and dealing are inside the timing.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use croupier::duo::{Entrant, play_round};
use std::hint::black_box;

/// Each table, with the rounds in one iteration: too many for a branch predictor to learn.
const TABLES: [(&str, u64); 5] = [
    ("eager eager eager eager", 20_000),
    ("eager malicious", 5_000),
    ("random sleepy malicious", 1_000),
    ("tactician tactician tactician tactician", 20_000),
    ("searcher tactician", 10),
];

fn distinct_deals(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("duo/distinct-deals");
    group.sample_size(10);
    for (names, rounds) in TABLES {
        let entrants = names.split(' ').map(|name| Entrant::builtin(name).unwrap());
        let entrants: Vec<_> = entrants.collect();
        let players: Vec<_> = entrants.iter().collect();
        let turns = |seed| u64::from(play_round(&players, 1000, black_box(seed)).unwrap().turns);
        let play = || (0..rounds).map(turns).sum::<u64>();

        group.throughput(Throughput::Elements(play()));
        group.bench_function(names.replace(' ', "-"), |bencher| bencher.iter(play));
    }
    group.finish();
}

criterion_group!(benches, distinct_deals);
criterion_main!(benches);
