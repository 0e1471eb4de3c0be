//! Each strategy at a table of its own, against the same baseline.

use super::figures::{self, mean, per_second, share};
use crate::report::document::{self, Block, Document};
use crate::tournament::record::{Table, Tournament, Verdict};
use crate::units::count;

pub(super) fn lay_out(document: &mut Document, tournament: &Tournament, tables: &[Table]) {
    let baseline = &tables[0].entrants[1].name;
    for (verdict, opening) in [(Verdict::Better, "Better"), (Verdict::Worse, "Worse")] {
        let is_judged = |table: &&Table| table.differences[0].verdict == verdict;
        let names = Vec::from_iter(tables.iter().filter(is_judged).map(|it| it.names()[0]));
        if !names.is_empty() {
            let verdict = format!("{opening} than {baseline}: {}.", names.join(", "));
            document.verdicts.push(verdict);
        }
    }
    if document.verdicts.is_empty() {
        let verdict = format!("No strategy is shown to differ from {baseline}.");
        document.verdicts.push(verdict);
    }

    let rows = tables.iter().map(|table| {
        let challenger = &table.entrants[0];
        let mut row = figures::standing(tournament, &challenger.name, challenger, table);
        row.push(figures::verdict(table.differences[0].verdict).to_owned());
        row
    });
    let against = format!("against {baseline}");
    document.push(figures::standings(tournament, Some(&against), rows));
    let challengers = tables.iter().map(|table| &table.entrants[0]);
    let labelled = challengers.map(|it| (&it.name, it));
    document.push(figures::win_rates(tournament.unit(), labelled));

    let play = |table: &Table| {
        vec![
            table.entrants[0].name.clone(),
            count(table.rounds),
            mean(table.turns, table.rounds),
            share(table.unfinished, table.contests()),
            per_second(table.rounds, table.seconds),
            per_second(table.turns, table.seconds),
        ]
    };
    let header = [
        "table of",
        "rounds",
        "turns/round",
        "unfinished",
        "rounds/s",
        "turns/s",
    ];
    let rows = tables.iter().map(play);
    document.push(Block::Table(document::Table::new(header, rows)));
}
