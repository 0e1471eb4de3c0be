//! Who won each situation, in a sentence.

use super::describe;
use crate::record::bench::{Cell, Role};
use crate::report::units::figure;
use crate::stats::{self, MIN_TRIALS, Ranking};

pub(super) fn all(situations: &[Vec<&Cell>]) -> Vec<String> {
    let alpha = stats::alpha_per_pair(situations.iter().map(Vec::len));
    let sentence = |cells: &Vec<&Cell>| {
        format!(
            "{}: {}.",
            describe(&cells[0].situation),
            verdict(cells, alpha)
        )
    };
    situations.iter().map(sentence).collect()
}

fn verdict(cells: &[&Cell], alpha: f64) -> String {
    let playing = |roles: &[Role]| -> Vec<&Cell> {
        cells
            .iter()
            .copied()
            .filter(|cell| roles.contains(&cell.role))
            .collect()
    };
    let (ranked, barriers) = (
        playing(&[Role::Barrier, Role::Ring]),
        playing(&[Role::Barrier]),
    );
    if ranked.len() < 2 {
        return "no verdict, with no rival to compare".into();
    }
    let has_ring = barriers.len() < ranked.len();
    let among_barriers = outcome(&barriers, alpha, true).filter(|_| has_ring);
    // The barriers' verdict would only repeat a tie's margin over the rest.
    let Some(overall) = outcome(&ranked, alpha, among_barriers.is_none()) else {
        return format!("no verdict from fewer than {MIN_TRIALS} trials");
    };
    match among_barriers {
        Some(among) => format!("{overall}. Of the barriers, {among}"),
        None => overall,
    }
}

fn outcome(cells: &[&Cell], alpha: f64, with_margin_of_tie: bool) -> Option<String> {
    let times: Vec<_> = cells.iter().map(|cell| cell.times()).collect();
    let Ranking { fastest, next } = Ranking::of(&times, alpha)?;
    let name = |index: usize| cells[index].backend.as_str();
    let margin = next.map(|(next, ratio)| {
        let [mean, low, high] = [ratio.mean, ratio.low, ratio.high].map(figure);
        format!("{mean}x as fast as {} ({low} to {high})", name(next))
    });
    let (&last, others) = fastest.split_last()?;
    let Some(&first) = others.first() else {
        return Some(format!("{} wins, {}", name(last), margin?));
    };
    let others = others
        .iter()
        .map(|&index| name(index))
        .collect::<Vec<_>>()
        .join(", ");
    let margin = margin
        .filter(|_| with_margin_of_tie)
        .map(|margin| format!("; {} is {margin}", name(first)))
        .unwrap_or_default();
    Some(format!(
        "no clear difference between {others} and {}{margin}",
        name(last)
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::bench::{Situation, Trial};

    /// Times that swing by a tenth, each backend's in its own rhythm.
    fn verdict_on(backends: &[(&str, Role, u64)], trials: u64) -> String {
        let situation = Situation {
            workload: "ship".into(),
            threads: 4,
            load: 0,
            work_ns: 0,
            imbalance: 0.0,
        };
        let cell = |(&(name, role, ns), phase): (&(&str, Role, u64), u64)| {
            let ns = |block| ns * (10 + (block + phase) % 2);
            let trial = |block| Trial {
                rounds: 10,
                ns: ns(block),
                cpu_ns: 1,
                switches: 0,
                throttled: 0,
            };
            let trials = (0..trials).map(trial).collect();
            Cell::summarising(
                (name, role),
                situation.clone(),
                1,
                trials,
                Default::default(),
            )
        };
        let cells: Vec<_> = backends.iter().zip(0..).map(cell).collect();
        verdict(&cells.iter().collect::<Vec<_>>(), 0.05)
    }

    #[test]
    fn a_tie_is_called_a_tie() {
        let backends = [
            ("a", Role::Barrier, 100),
            ("b", Role::Barrier, 101),
            ("c", Role::Barrier, 300),
        ];
        assert_eq!(
            verdict_on(&backends, 10),
            "no clear difference between a and b; a is 3.00x as fast as c (3.00 to 3.00)"
        );
        assert_eq!(
            verdict_on(&backends, 5),
            "no verdict from fewer than 6 trials"
        );
    }

    #[test]
    fn the_fastest_barrier_is_named_apart_from_the_ring_and_the_floor() {
        let backends = [
            ("ring", Role::Ring, 100),
            ("spin", Role::Floor, 1),
            ("a", Role::Barrier, 200),
            ("b", Role::Barrier, 800),
        ];
        assert_eq!(
            verdict_on(&backends, 10),
            "ring wins, 2.00x as fast as a (2.00 to 2.00). Of the barriers, a wins, 4.00x as fast as b (3.72 to 4.30)"
        );
    }
}
