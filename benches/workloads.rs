//! Every backend of every workload through criterion, on the checked trials of `croupier bench`.

use criterion::{Criterion, SamplingMode};
use croupier::Harness;
use std::thread::available_parallelism;
use std::time::Duration;

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    let (harness, cores) = (
        Harness::new(),
        available_parallelism().map_or(1, usize::from),
    );
    let situations = [
        ("barrier", 2, 0),
        ("barrier", 64, 0),
        ("ship", 4, 0),
        ("ship", 7, 0),
        ("ship", 7, cores),
        ("channel", 2, 0),
        ("channel", 7, 0),
        ("channel", 4, cores),
        ("stream", 2, 0),
        ("stream", 2, cores),
        ("fan-in", 4, 0),
        ("mpmc", 2, 0),
        ("mpmc", 8, cores),
        ("request", 2, cores),
        ("fork-join", 2, 0),
        ("fork-join", 7, 0),
        ("fork-join", 4, cores),
        ("loop", 2, 0),
        ("loop", 2, cores),
        ("lock", 2, 0),
        ("lock", 7, cores),
        ("rwlock", 2, 0),
        ("rwlock", 7, cores),
        ("queue", 2, 0),
        ("queue", 7, cores),
        ("map", 2, 0),
        ("map", 7, cores),
    ];
    for (workload, threads, load) in situations {
        let mut group =
            criterion.benchmark_group(format!("{workload}/{threads} threads/{load} busy"));
        // Equal samples, since a very short one would mostly time a team that is settling in.
        group.sampling_mode(SamplingMode::Flat);
        for backend in harness.backends_of(workload, threads) {
            group.bench_function(backend, |bencher| {
                bencher.iter_custom(|rounds| {
                    let time = harness.time_rounds((workload, backend), (threads, load), rounds);
                    time.unwrap_or_else(|error| panic!("{backend}: {error}"))
                });
            });
        }
        group.finish();
    }
    criterion.final_summary();
}
