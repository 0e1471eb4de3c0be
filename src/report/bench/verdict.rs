//! Who won each situation, in a sentence.

use super::describe;
use super::results::Race;
use crate::record::bench::{Cell, Role};
use crate::report::units::{and_list, figure, round_percent};
use crate::stats::{MIN_TRIALS, Ranking, Test};

pub(crate) fn sentence(race: &Race) -> String {
    format!("{}: {}.", describe(race.situation), verdict(race))
}

fn verdict(race: &Race) -> String {
    let [ranked, barriers] = Role::RANKED_GROUPS.map(|has| race.cells_with_role(has));
    if ranked.len() < 2 {
        return "no verdict, with no rival to compare".into();
    }
    let has_ring = barriers.len() < ranked.len();
    let among_barriers = outcome(&barriers, race.test, true).filter(|_| has_ring);
    // The barriers' verdict would only repeat a tie's margin over the rest.
    let Some(overall) = outcome(&ranked, race.test, among_barriers.is_none()) else {
        return format!("no verdict from fewer than {MIN_TRIALS} trials");
    };
    match among_barriers {
        Some(among) => format!("{overall}. Of the barriers, {among}"),
        None => overall,
    }
}

fn outcome(cells: &[&Cell], test: Test, with_margin_of_tie: bool) -> Option<String> {
    let times: Vec<_> = cells.iter().map(|cell| cell.times()).collect();
    let Ranking {
        fastest,
        next,
        is_decided,
    } = Ranking::of(&times, test)?;
    let name = |index: usize| cells[index].backend.as_str();
    let margin = next.map(|(next, ratio)| {
        let [mean, low, high] = [ratio.mean, ratio.low, ratio.high].map(figure);
        format!("{mean}x as fast as {} ({low} to {high})", name(next))
    });
    let (&first, tied) = fastest.split_first()?;
    if tied.is_empty() {
        return Some(format!("{} wins, {}", name(first), margin?));
    }
    let names = and_list(&Vec::from_iter(fastest.iter().map(|&index| name(index))));
    let tie = match test.margin {
        None => format!("no clear difference between {names}"),
        Some(within) if is_decided => format!("{names} are equal within {}", round_percent(within)),
        Some(_) => format!("still undecided between {names}"),
    };
    Some(match margin.filter(|_| with_margin_of_tie) {
        Some(margin) => format!("{tie}; {} is {margin}", name(first)),
        None => tie,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::bench::made_up::{self, situation};
    use crate::report::bench::results::Results;

    fn verdict_on(backends: &[(&str, f64)], trials: u64, margin: Option<f64>) -> String {
        let (mut bench, run) = made_up::record(&[(situation(4, 0, 0), backends)], trials);
        bench.margin = margin;
        verdict(&Results::new(&bench, &run).races[0])
    }

    #[test]
    fn a_tie_is_called_a_tie() {
        let backends = [("a", 100.0), ("b", 101.0), ("c", 300.0)];
        assert_eq!(
            verdict_on(&backends, 10, None),
            "no clear difference between a and b; a is 3.00x as fast as c (3.00 to 3.00)"
        );
        assert_eq!(
            verdict_on(&backends, 5, None),
            "no verdict from fewer than 6 trials"
        );
    }

    #[test]
    fn a_run_until_decided_tells_equal_from_undecided() {
        let verdict = |trials| verdict_on(&[("a", 100.0), ("b", 101.0)], trials, Some(0.05));
        assert_eq!(verdict(20), "still undecided between a and b");
        assert_eq!(verdict(200), "a and b are equal within 5%");
    }

    #[test]
    fn the_fastest_barrier_is_named_apart_from_the_ring_and_the_floor() {
        let backends = [("ring", 100.0), ("spin", 1.0), ("a", 200.0), ("b", 800.0)];
        assert_eq!(
            verdict_on(&backends, 10, None),
            "ring wins, 2.00x as fast as a (2.00 to 2.00). Of the barriers, a wins, 4.00x as fast as b (3.59 to 4.45)"
        );
    }
}
