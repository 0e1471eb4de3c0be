//! Who won each situation, in a sentence.

use crate::race::Cell;
use crate::race::judge::Race;
use crate::stats::MIN_TRIALS;
use crate::units::{and_list, figure, round_percent};

pub(in crate::report) fn sentence(race: &Race) -> String {
    format!("{}: {}.", race.situation, verdict(race))
}

fn verdict(race: &Race) -> String {
    let (ranked, barriers) = (race.ranked(), race.candidates());
    if ranked.len() < 2 {
        return "no verdict, with no rival to compare".into();
    }
    let has_ring = barriers.len() < ranked.len();
    let among_barriers = outcome(race, barriers, true).filter(|_| has_ring);
    // The barriers' verdict would only repeat a tie's margin over the rest.
    let Some(overall) = outcome(race, ranked, among_barriers.is_none()) else {
        return format!("no verdict from fewer than {MIN_TRIALS} trials");
    };
    match among_barriers {
        Some(among) => format!("{overall}. Of the barriers, {among}"),
        None => overall,
    }
}

fn outcome<'a>(race: &Race<'a>, field: Vec<&'a Cell>, with_margin_of_tie: bool) -> Option<String> {
    let ranking = race.rank(field)?;
    let (fastest, undecided) = (ranking.fastest, ranking.undecided);
    let margin = ranking.next.map(|(next, ratio)| {
        let [mean, low, high] = [ratio.mean, ratio.low, ratio.high].map(figure);
        format!("{mean}x as fast as {} ({low} to {high})", next.name())
    });
    let first = fastest[0].name();
    let names = fastest.iter().chain(&undecided).map(|it| it.name());
    let names = and_list(&Vec::from_iter(names));
    let within = round_percent(race.test.margin);
    let tie = match (&fastest[..], &undecided[..]) {
        ([_], []) => return Some(format!("{first} wins, {}", margin?)),
        (_, []) => format!("{names} are equal within {within}"),
        _ if race.test.is_sequential => format!("still undecided between {names}"),
        _ => format!("undecided between {names}"),
    };
    Some(match margin.filter(|_| with_margin_of_tie) {
        Some(margin) => format!("{tie}; {first} is {margin}"),
        None => tie,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::race::judge::Standings;
    use crate::report::race::made_up::{self, situation};

    fn verdict_on(backends: &[(&str, f64)], trials: u64, margin: Option<f64>) -> String {
        let (mut bench, run) = made_up::record(&[(situation(4, 0, 0), backends)], trials);
        bench.margin = margin;
        verdict(&Standings::new(&bench, &run).races[0])
    }

    #[test]
    fn too_much_noise_is_undecided_and_too_few_trials_no_verdict() {
        let backends = [("a", 100.0), ("b", 101.0), ("c", 300.0)];
        assert_eq!(
            verdict_on(&backends, 10, None),
            "undecided between a and b; a is 3.00x as fast as c (3.00 to 3.00)"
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
