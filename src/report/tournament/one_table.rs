//! Entrants that shared one table.

use super::figures::{self, mean, percent, share};
use crate::report::document::{self, Block, Document};
use crate::tournament::record::{Difference, Table, Tournament, Verdict};
use crate::units::and_list;

pub(super) fn lay_out(document: &mut Document, tournament: &Tournament, table: &Table) {
    let (margin, unit) = (tournament.margin, tournament.unit());
    let labels = figures::labels(&table.names());
    document.verdicts.push(conclusion(table, &labels, margin));

    let entrants = || labels.iter().zip(&table.entrants);
    let rows = entrants().map(|(label, it)| figures::standing(tournament, label, it, table));
    document.push(figures::standings(tournament, None, rows));
    document.push(figures::win_rates(unit, entrants()));
    document.push(Block::Text(format!(
        "A round took {} turns on average, and {} of the {unit}s were unfinished.",
        mean(table.turns, table.rounds),
        share(table.unfinished, table.contests()),
    )));

    let row = |difference: &Difference| {
        let [gap, interval] = figures::gap(difference, table.rounds);
        let [first, second] = [difference.first, difference.second].map(|i| labels[i].clone());
        let verdict = figures::verdict(difference.verdict).to_owned();
        vec![first, second, gap, interval, verdict]
    };
    let header = ["strategy", "against", "gap", "95% interval", "verdict"];
    document.push(Block::Heading(match (margin, table.differences.len()) {
        (Some(_), _) => "Paired difference; all intervals allow for the early stop".to_owned(),
        (None, 1) => "Paired difference".to_owned(),
        (None, n) => format!("Paired differences, corrected for {n} comparisons"),
    }));
    document.push(Block::Table(document::Table {
        name_columns: 2,
        ..document::Table::new(header, table.differences.iter().map(row))
    }));
}

fn conclusion(table: &Table, labels: &[String], margin: Option<f64>) -> String {
    let beaten_by = |entrant: usize| {
        let loser = move |d: &Difference| match d.verdict {
            Verdict::Better if d.first == entrant => Some(labels[d.second].as_str()),
            Verdict::Worse if d.second == entrant => Some(labels[d.first].as_str()),
            _ => None,
        };
        Vec::from_iter(table.differences.iter().filter_map(loser))
    };
    let beaten = Vec::from_iter((0..labels.len()).map(beaten_by));
    let best = (0..labels.len())
        .max_by_key(|&entrant| (beaten[entrant].len(), table.entrants[entrant].wins))
        .expect("a table has entrants");
    let equals = (0..labels.len()).filter(|&entrant| beaten[entrant] == beaten[best]);
    let (equals, beaten) = (Vec::from_iter(equals.map(|it| &labels[it])), &beaten[best]);
    let verb = if equals.len() == 1 { "is" } else { "are" };
    match margin {
        _ if !beaten.is_empty() => {
            format!(
                "{} {verb} better than {}.",
                and_list(&equals),
                beaten.join(", ")
            )
        }
        Some(margin) if table.differences[0].verdict == Verdict::Equal => format!(
            "{} and {} are equal: their win rates differ by less than {}.",
            labels[0],
            labels[1],
            percent(margin)
        ),
        Some(_) => "Undecided: the run ended before the test could tell.".to_owned(),
        None => "No entrant is shown to be better than another.".to_owned(),
    }
}
