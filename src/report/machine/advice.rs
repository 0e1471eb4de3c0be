//! What follows from a machine's costs, for someone who writes for it.

use crate::machine::{AFTER_SLEEP, FALSE_SHARING, SLEEP, Survey};
use crate::race::Cell;
use crate::units::{and_list, round_time, time};

pub(super) fn sentences(survey: &Survey) -> Vec<String> {
    let sentences = [
        headline(survey),
        second_thread(survey),
        after_sleep(survey),
        false_sharing(survey),
    ];
    match Vec::from_iter(sentences.into_iter().flatten()) {
        none if none.is_empty() => vec!["Too little was measured for any advice.".into()],
        some => some,
    }
}

/// A waiter that spins for as long as one wake takes never loses more than twice what it would with foresight.
fn headline(survey: &Survey) -> Option<String> {
    let Some(wake) = survey.one_wake() else {
        let futex = time(survey.wake("futex", 1, false)?.time());
        let rest = match survey.topology.places().len() {
            1 => " Neither padding nor a second thread can speed a computation up.",
            _ => "",
        };
        return Some(format!(
            "On one core, never spin: sleep at once, for {futex} a round trip.{rest}"
        ));
    };
    let spin = format!("Spin for up to {} before you sleep", time(wake));
    let pad = survey.padding().map(|it| format!("pad to {it} bytes"));
    let split = format!(
        "wake a second thread only for jobs over {}",
        least_job(2.0 * wake)
    );
    let parts = Vec::from_iter([Some(spin), pad, Some(split)].into_iter().flatten());
    Some(and_list(&parts) + ".")
}

/// Two threads save half of a job, and pay a round trip for it.
fn least_job(round_trip: f64) -> String {
    time(2.0 * round_trip)
}

fn after_sleep(survey: &Survey) -> Option<String> {
    let sleep = |cell: &Cell| round_time(cell.situation.get(&SLEEP));
    let [times, sleeps] = lists(survey.cells(&AFTER_SLEEP), sleep)?;
    Some(format!("After a sleep of {sleeps}, a wake takes {times}."))
}

fn false_sharing(survey: &Survey) -> Option<String> {
    let [times, distances] = lists(survey.cells(&FALSE_SHARING), |cell| cell.name().into())?;
    let end = survey
        .padding()
        .map_or(", which shows no distance to pad to", |_| "");
    Some(format!(
        "With two counters {distances} bytes apart, an increment takes {times}{end}."
    ))
}

fn second_thread(survey: &Survey) -> Option<String> {
    let job = least_job(survey.wake("spin", 2, false)?.time());
    Some(format!(
        "A thread that already spins on a neighbouring core pays from {job}."
    ))
}

/// The cells' times, and what tells them apart.
fn lists<'a>(
    cells: impl Iterator<Item = &'a Cell>,
    label: impl Fn(&Cell) -> String,
) -> Option<[String; 2]> {
    let (times, labels): (Vec<_>, Vec<_>) = cells.map(|it| (time(it.time()), label(it))).unzip();
    (!times.is_empty()).then(|| [and_list(&times), and_list(&labels)])
}
