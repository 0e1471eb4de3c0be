//! What speed does not show about a lock, since one that starves a thread is often the fastest.

use super::choice::Choice;
use crate::record::bench::Cell;
use crate::report::bench::naming::describe;
use crate::report::bench::results::Race;
use crate::report::units::{percent, speed, time};

/// A lock starves a thread if it gives it under this part of an even share, where another lock gives
/// it twice as much. Where none does better, it is the scheduler that starves it.
const STARVING: f64 = 0.25;

pub(super) fn starves(cell: &Cell, race: &Race) -> bool {
    let best = race.cells.iter().filter_map(|cell| cell.fairness);
    let limit = STARVING.min(best.fold(0.0, f64::max) / 2.0);
    cell.fairness.is_some_and(|fairness| fairness < limit)
}

pub(super) fn sentences(choice: &Choice, races: &[&Race]) -> impl Iterator<Item = String> {
    let own = || races.iter().filter_map(|race| race.cell(choice.name));
    let fairness = own().filter_map(|cell| cell.fairness).reduce(f64::min);
    let wait = own().filter_map(|cell| cell.longest_wait_ns).max();
    let figures = fairness.zip(wait).map(|(fairness, wait)| {
        let (name, fairness, wait) = (choice.name, percent(fairness), time(wait as f64));
        format!("With {name}, every thread had at least {fairness} of an even share, and the longest wait was {wait}.")
    });
    let cells = races
        .iter()
        .flat_map(|&race| race.cells.iter().map(move |&cell| (cell, race)));
    let starving = cells.filter(|(cell, race)| starves(cell, race));
    let starving = starving.filter_map(|(cell, _)| Some((cell, cell.fairness?)));
    let worst = starving.min_by(|a, b| a.1.total_cmp(&b.1));
    let starvation = worst.map(|(cell, fairness)| {
        let (share, place) = (percent(fairness), describe(&cell.situation));
        format!(
            "{} starves a thread, with {share} of its share ({place}).",
            cell.backend
        )
    });
    let against_std = choice
        .matchups
        .iter()
        .filter(|it| it.theirs.backend == "std");
    let no_mutex = match against_std.map(|it| it.speed.mean).reduce(f64::max) {
        _ if choice.name == "std" => Some("croupier ships no mutex, since std's does well.".into()),
        most => most.map(|most| {
            let most = speed(most);
            format!("croupier ships no mutex, since std's usually does well; here it takes up to {most} as long.")
        }),
    };
    [figures, starvation, no_mutex].into_iter().flatten()
}
