//! What made-up machines are told.

use super::document;
use crate::machine::tests::{SERVER, Shape, survey, topology};
use crate::machine::{CPUS, Relation, Survey};
use crate::race::Cell;
use crate::report::race::made_up;
use crate::report::render::html;
use crate::report::render::terminal::{Terminal, Width};
use crate::trial::unpaired;

/// A line's round trip takes 100 ns for each border, and `padded` gives the times of the three distances.
fn machine(shape: Shape, padded: [u64; 3]) -> Survey {
    let places = topology(shape).places();
    let place = |cpu| places.iter().find(|it| it.cpu == cpu).unwrap();
    survey(shape, |cell: &Cell| match cell.name() {
        "spin" => {
            let [a, b] = unpaired(cell.situation.get(&CPUS)).map(place);
            100 * (1 + a.relation(b) as u64 - Relation::Hyperthreads as u64)
        }
        "8" => padded[0],
        "64" => padded[1],
        "128" => padded[2],
        _ => 30_000,
    })
}

fn shown(survey: &Survey) -> String {
    let document = document(survey, &made_up::record(&[], 0).1);
    let terminal = Terminal {
        width: Width(80),
        verbose: false,
        program: String::new(),
    };
    let text = terminal.details(&document) + &terminal.conclusion(&document);
    anstream::adapter::strip_str(&text).to_string()
}

#[track_caller]
fn assert_says(survey: &Survey, phrases: &[&str]) {
    let text = shown(survey);
    let words = Vec::from_iter(text.split_whitespace()).join(" ");
    for phrase in phrases {
        assert!(words.contains(phrase), "no {phrase:?} in {text}");
    }
    assert!(
        text.lines().all(|line| line.chars().count() <= 80),
        "{text}"
    );
}

#[test]
fn the_advice_follows_from_the_figures() {
    let two_cores = |padded| machine([1, 1, 1, 2, 1], padded);
    let headline = "Spin for up to 30.0 µs before you sleep, pad to 64 bytes and wake a second thread only for jobs over 120 µs.";
    assert_says(
        &two_cores([40, 6, 5]),
        &[headline, "pays from 400 ns", "CPUs 0 and 1"],
    );
    assert_says(&two_cores([40, 20, 5]), &["pad to 128 bytes"]);
    assert_says(
        &two_cores([6, 5, 5]),
        &["before you sleep and wake", "no distance to pad to"],
    );
    assert_says(&machine([1; 5], [0; 3]), &["On one core, never spin"]);

    let mut reversed = two_cores([40, 6, 5]);
    reversed.results.cells.reverse();
    assert_says(&reversed, &[headline]);
}

#[test]
fn only_enough_samples_bound_a_tail() {
    let mut survey = machine([1, 1, 1, 2, 1], [40, 5, 5]);
    for (samples, shown) in [(299, "spin 0.20 (-)"), (300, "spin 0.20 (≤7.00)")] {
        let latency = &mut survey.results.cells[0].summary.latency;
        (latency.samples, latency.max) = (samples, Some(7000));
        assert_says(&survey, &[shown]);
    }
}

#[test]
fn a_server_s_map_is_grouped_and_says_that_it_is_a_sample() {
    let server = machine(SERVER, [40, 5, 5]);
    assert_says(
        &server,
        &[
            "100 ns within a core, 200 ns between cores, 300 ns between caches, \
             400 ns between NUMA nodes and 500 ns between sockets",
            "s0 n0 c0 CPU 128 100",
            "10 of 24 rows",
            "276 of 32,640 pairs",
        ],
    );
    assert_eq!(
        shown(&server).matches("CPU 128").count(),
        1,
        "the map is split"
    );
    let page = html::render(&[document(&server, &made_up::record(&[], 0).1)]).unwrap();
    assert_eq!(page.matches("<td style=").count(), 24 * 23);
}

#[test]
fn a_run_that_was_cut_anywhere_still_has_a_report() {
    let mut survey = machine([1, 1, 1, 3, 1], [40, 5, 5]);
    while survey.results.cells.len() > 1 {
        survey.results.cells.pop();
        assert_says(&survey, &["with its p99"]);
    }
    let mut survey = machine([1, 1, 1, 3, 1], [40, 5, 5]);
    survey.results.cells.retain(|cell| cell.name() == "yield");
    assert_says(&survey, &["Too little was measured"]);
}
