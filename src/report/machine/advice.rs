//! What follows from a machine's costs, for someone who writes for it.

use crate::machine::{AFTER_SLEEP, FALSE_SHARING, SLEEP, Survey};
use crate::race::Cell;
use crate::units::{and_list, round_time, time};

pub(super) fn sentences(survey: &Survey) -> Vec<String> {
    let sentences = [
        headline(survey),
        after_sleep(survey),
        false_sharing(survey),
        second_thread(survey),
    ];
    match Vec::from_iter(sentences.into_iter().flatten()) {
        none if none.is_empty() => vec!["Too little was measured for any advice.".into()],
        some => some,
    }
}

fn headline(survey: &Survey) -> Option<String> {
    let Some(spin) = survey.longest_spin() else {
        let futex = time(survey.wake("futex", 1, false)?.time());
        return Some(format!(
            "On one core, never spin: sleep at once, for {futex} a round trip. Neither padding nor a second thread can speed a computation up."
        ));
    };
    let spin = format!("Spin for up to {} before you sleep", time(spin));
    let pad = survey.padding().map(|it| format!("pad to {it} bytes"));
    let job = survey.least_job("spin").map(time);
    let split = job.map(|job| format!("split no job under {job}"));
    let parts = Vec::from_iter([Some(spin), pad, split].into_iter().flatten());
    Some(and_list(&parts) + ".")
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
        .map_or(", so padding gains nothing here", |_| "");
    Some(format!(
        "With two counters {distances} bytes apart, an increment takes {times}{end}."
    ))
}

fn second_thread(survey: &Survey) -> Option<String> {
    let job = time(survey.least_job("futex")?);
    Some(format!(
        "If its threads sleep, a job is worth splitting only from {job}."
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
