//! The advice on made-up records, in which ours is not always the best.

use super::document;
use super::made_up::{record, situation};
use crate::host::Run;
use crate::race::{Faulty, Results, Situation};
use crate::report::document::{Answer, Finding};
use crate::trial::{FAIRNESS, LONGEST_WAIT};

type Races<'a> = [(Situation, &'a [(&'a str, f64)])];

fn answer((bench, run): &(Results, Run)) -> Answer {
    document(bench, run).answer.unwrap()
}

fn finding(races: &Races, trials: u64) -> Finding {
    answer(&record(races, trials)).findings.remove(0)
}

fn advice(races: &Races) -> Vec<String> {
    finding(races, 20).advice
}

#[test]
fn std_is_advised_when_it_wins_and_when_nothing_beats_it() {
    let first =
        |std| advice(&[(situation(2, 0, 0), &[("adaptive", 10.0), ("std", std)])]).remove(0);
    assert_eq!(first(5.0), "Use std on this machine.");
    assert_eq!(
        first(10.3),
        "Use std on this machine: adaptive does no better."
    );
    assert_eq!(first(13.0), "Use adaptive on this machine.");
}

#[test]
fn a_stranger_s_barrier_is_advised_with_its_worst_case() {
    let advice = advice(&[
        (situation(2, 0, 0), &[("adaptive", 10.0), ("theirs", 1.0)]),
        (situation(4, 0, 0), &[("adaptive", 10.0), ("theirs", 20.0)]),
    ]);
    assert_eq!(advice[0], "Use theirs on this machine.");
    assert_eq!(
        advice[1],
        "At worst it is 0.50x as fast as adaptive (barrier, 4 threads, idle)."
    );
    assert!(advice[2].starts_with("Avoid adaptive for short rounds: it takes 10.0x as long"));
}

#[test]
fn a_collapse_outweighs_a_win_and_is_what_to_avoid() {
    let idle = [("pthread", 6.0), ("a", 0.1), ("b", 0.01), ("spin", 0.001)];
    let busy = [("pthread", 40.0), ("a", 50.0), ("b", 1000.0)];
    let advice = advice(&[(situation(2, 0, 0), &idle), (situation(4, 2, 0), &busy)]);
    assert_eq!(advice[0], "Use a on this machine.");
    assert_eq!(
        advice[2],
        "Avoid b: it takes 20.0x as long (barrier, 4 threads, beside 2 busy), \
        and its threads get only 0.1% of one core."
    );
}

#[test]
fn a_lead_within_the_noise_is_no_choice_and_the_next_command_settles_it() {
    let races: &Races = &[(situation(4, 2, 50), &[("a", 100.0), ("b", 110.5)])];
    let Answer { findings, next } = answer(&record(races, 6));
    let advice = &findings[0].advice;
    assert_eq!(
        advice[0],
        "No clear choice: a leads b, but noise could explain it."
    );
    assert_eq!(
        next.unwrap().1.to_string(),
        "croupier bench --backends a,b --workloads barrier --threads 4 --load 2 --work 50us \
        --cpu-list 0-1 --pin --until-decided"
    );
}

#[test]
fn a_backend_that_failed_is_never_advised() {
    let times = [("a", 1.0), ("b", 5.0), ("c", 9.0)];
    let mut record = record(&[(situation(2, 0, 0), &times)], 20);
    let (backend, workload) = ("a".into(), "barrier".into());
    record.0.faulty.push(Faulty { backend, workload });
    let advice = &answer(&record).findings[0].advice;
    assert_eq!(advice[0], "Use b on this machine.");
}

#[test]
fn the_crossover_is_measured_or_else_called_an_estimate() {
    let crossover = |works: &[u64]| {
        let times = |work: f64| [("a", work + 0.2), ("x", 1e4), ("pthread", work + 9.0)];
        let times = Vec::from_iter(works.iter().map(|&work| times(work as f64)));
        let situations = works.iter().map(|&work| situation(2, 0, work));
        let races = situations.zip(times.iter().map(|it| &it[..]));
        advice(&Vec::from_iter(races)).remove(3)
    };
    assert_eq!(
        crossover(&[1000, 0, 1, 10, 200]),
        "Against pthread, a is 8.33x at 1 µs of work and 1.86x at 10 µs; level from 200 µs (barrier, 2 threads, idle)."
    );
    assert!(crossover(&[10, 100]).contains("1.09x at 100 µs; so probably level from about 200 µs"));
    assert!(crossover(&[0, 1]).contains("; not yet level"));
    assert!(crossover(&[500, 1000]).starts_with("pthread is level with a at any"));
}

#[test]
fn overhead_leaves_out_the_work_and_the_sharing_of_cores() {
    let races: &Races = &[
        (situation(4, 0, 0), &[("a", 5.0), ("pthread", 10.0)]),
        (situation(4, 0, 10), &[("a", 25.0), ("pthread", 40.0)]),
    ];
    let rows = finding(races, 20).grid.unwrap().rows;
    let squares = rows.iter().flat_map(|row| row.squares.iter().flatten());
    assert_eq!(
        Vec::from_iter(squares.map(|square| &square.text)),
        [
            "*2.00x (100%)",
            "1.00x (100%)",
            "*1.60x  (20%)",
            "1.00x  (50%)"
        ]
    );
}

#[test]
fn a_long_run_keeps_its_worst_case_on_the_screen() {
    let times = Vec::from_iter((1..30).map(|lead| [("a", 1.0), ("b", f64::from(lead))]));
    let situations = (1..30).map(|threads| situation(threads, 0, 0));
    let races = Vec::from_iter(situations.zip(times.iter().map(|it| &it[..])));
    let rows = finding(&races, 20).grid.unwrap().rows;
    let shown = rows.iter().filter(|row| !row.is_lesser);
    let shown = Vec::from_iter(shown.map(|row| &row.label));
    assert_eq!(shown.len(), 10);
    assert_eq!([shown[0], shown[9]], ["1 thread", "29 threads"]);
}

/// The advice on locks that take these times, of which the first has this fairness.
fn on_locks(times: &[(&str, f64)], fairness: f64) -> String {
    on_kind("lock", times, fairness)
}

fn on_kind(name: &str, times: &[(&str, f64)], fairness: f64) -> String {
    let (mut bench, run) = record(&[(situation(4, 0, 0), times)], 20);
    let kind = crate::kinds::ALL.iter().find(|it| it.name == name);
    for (cell, fairness) in bench.cells.iter_mut().zip([fairness, 0.9, 0.9]) {
        cell.situation.kind = kind.unwrap();
        cell.summary.metrics = vec![(&FAIRNESS, fairness), (&LONGEST_WAIT, 3e6)];
    }
    answer(&(bench, run)).findings[0].advice.join(" ")
}

#[test]
fn std_s_mutex_is_advised_unless_a_fair_lock_is_well_ahead() {
    let close = on_locks(&[("other", 10.0), ("std", 11.5)], 0.9);
    assert!(close.starts_with("Use std on this machine: other is only 1.15x as fast overall."));
    assert!(
        close.contains("90% of an even share, and the longest wait was 3.00 ms"),
        "{close}"
    );
    assert!(close.ends_with("croupier ships no mutex, since std's does well."));

    let ahead = on_locks(&[("other", 10.0), ("std", 30.0)], 0.9);
    assert!(ahead.starts_with("Use other") && ahead.ends_with("takes up to 3.00x as long."));

    let starving = on_locks(&[("other", 10.0), ("std", 30.0)], 0.02);
    assert!(starving.starts_with("Use std"), "{starving}");
    assert!(starving.contains("other starves a thread, with 2% of its share"));
}

#[test]
fn a_structure_that_starves_a_thread_is_still_advised_but_with_that_fact() {
    let advice = on_kind("queue", &[("quick", 10.0), ("slow", 80.0)], 0.02);
    assert!(
        advice.starts_with("Use quick") && advice.contains("quick starves a thread"),
        "{advice}"
    );
}

/// The advice on two maps, from the second's time with each share of reads. The first takes 10.
fn on_maps(times: &[(f64, f64)]) -> String {
    let kind = crate::kinds::ALL
        .iter()
        .find(|it| it.name == "map")
        .unwrap();
    let fields = Vec::from_iter(times.iter().map(|it| [("a", 10.0), ("b", it.1)]));
    let mix = |&(reads, _): &(f64, f64)| {
        let mut mix = situation(2, 0, 0);
        (mix.kind, mix.workload) = (kind, "map".into());
        mix.values
            .insert(2, (kind.workloads[0].parameters[0], reads));
        mix
    };
    let races = Vec::from_iter(times.iter().map(mix).zip(fields.iter().map(|it| &it[..])));
    finding(&races, 20).advice[2..].join(" ")
}

#[test]
fn a_structure_is_advised_by_mix_with_where_the_lead_changes() {
    assert_eq!(
        on_maps(&[(0.0, 50.0), (0.5, 20.0), (0.9, 10.0), (1.0, 5.0)]),
        "But use b for 100% reads (2.00x). \
         The lead passes from a (50% reads, by 2.00x) to b (100% reads, by 2.00x), in map, 2 threads, idle."
    );
    assert_eq!(
        on_maps(&[(0.5, 20.0), (1.0, 9.9)]),
        "No mix is better served by another."
    );
}

#[test]
fn undecided_has_another_mark_than_tied() {
    let marks = |trials| {
        let times = [("a", 100.0), ("b", 101.0), ("c", 300.0)];
        let grid = finding(&[(situation(2, 0, 0), &times)], trials)
            .grid
            .unwrap();
        let squares = grid.rows[0].squares.iter().flatten();
        Vec::from_iter(squares.map(|it| &*it.text)).join(" ")
    };
    assert_eq!(marks(6), "*1.00x ?0.99x 0.33x");
    assert_eq!(marks(200), "*1.00x *0.99x 0.33x");
}

#[test]
fn slowness_comes_with_a_measured_figure_or_with_none() {
    let avoid = |switches, cpu_time| {
        let mut record = record(&[(situation(4, 0, 0), &[("a", 1.0), ("b", 5.0)])], 20);
        let slow = &mut record.0.cells[1].summary;
        (slow.switches, slow.cpu_time) = (Some(switches), cpu_time);
        answer(&record).findings.remove(0).advice.remove(2)
    };
    assert!(avoid(3.0, 1e3).ends_with("idle), with 3.00 context switches a round against 0.00."));
    assert!(avoid(0.0, 8e3).ends_with("idle), with 8.00x the CPU time."));
    assert!(avoid(0.0, 1e3).ends_with("idle)."));
}
