//! What a program's barriers cost it, from the preloaded profiler's totals.

use super::record::Barrier;
use super::survey::read;
use crate::capi::profile::Entry;

/// From a run of so many `seconds` with so many `cores` free.
pub(super) fn of(entries: &[Entry], seconds: f64, cores: f64) -> Vec<Barrier> {
    let used = || entries.iter().filter(|it| read(&it.rounds) > 0);
    let threads = used().map(|it| read(&it.threads)).max().unwrap_or(0);
    let waiting: u64 = used().map(|it| read(&it.waiting_ns)).sum();
    // Several teams can wait for longer in all than the largest lives.
    let whole = (1e9 * seconds * threads as f64).max(waiting as f64);
    used().map(|entry| barrier(entry, whole, cores)).collect()
}

/// `whole` is all the threads' nanoseconds.
fn barrier(entry: &Entry, whole: f64, cores: f64) -> Barrier {
    let (threads, rounds) = (read(&entry.threads), read(&entry.rounds));
    let [waiting, imbalance, span, work] = [
        &entry.waiting_ns,
        &entry.imbalance_ns,
        &entry.span_ns,
        &entry.work_ns,
    ]
    .map(|it| read(it) as f64);
    // Even with perfect balance and a free barrier, the work would keep the cores for so long. Any more
    // waiting than the rest of the span is a wait for a core, the thread's own or a teammate's.
    let curable = waiting.min(threads as f64 * (span - work / cores).max(0.0));
    let imbalance = curable * (imbalance / waiting.max(1.0)).min(1.0);
    let last = entry.last.get(..threads as usize).unwrap_or_default();
    Barrier {
        threads,
        rounds,
        times_made: read(&entry.barriers),
        seconds: span / 1e9,
        thread_seconds: Some(whole / 1e9),
        waiting_share: curable / whole,
        imbalance_share: imbalance / whole,
        overhead_share: (curable - imbalance) / whole,
        core_share: (waiting - curable) / whole,
        last_to_arrive: last
            .iter()
            .map(|it| read(it) as f64 / rounds as f64)
            .collect(),
    }
}
