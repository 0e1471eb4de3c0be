//! Each strategy at a table of its own, against the same baseline.

use super::figures::{self, Columns, mean, per_second, share};
use crate::report::document::{self, Block, Document};
use crate::tournament::record::{Table, Tournament, Verdict};
use crate::units::count;

pub(super) fn lay_out(document: &mut Document, tournament: &Tournament, tables: &[Table]) {
    let baseline = &tables[0].entrants[1].name;
    for (verdict, opening) in [(Verdict::Better, "Better"), (Verdict::Worse, "Worse")] {
        let judged = tables
            .iter()
            .filter(|t| t.differences[0].verdict == verdict);
        let names: Vec<_> = judged.map(|table| table.names()[0]).collect();
        if !names.is_empty() {
            let names = names.join(", ");
            document
                .verdicts
                .push(format!("{opening} than {baseline}: {names}."));
        }
    }
    if document.verdicts.is_empty() {
        let verdict = format!("No strategy is shown to differ from {baseline}.");
        document.verdicts.push(verdict);
    }

    let columns = Columns::of(tournament);
    let standing = |table: &Table| {
        let challenger = &table.entrants[0];
        let mut row = columns.standing(&challenger.name, challenger, table);
        row.push(figures::verdict(table.differences[0].verdict).to_owned());
        row
    };
    let against = [format!("against {baseline}")];
    document.push(columns.table(against, tables.iter().map(standing)));
    let bar = |table: &Table| figures::bar(&table.entrants[0].name, &table.entrants[0]);
    document.push(columns.chart("Win rates, with 95% intervals", tables.iter().map(bar)));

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
    document.push(Block::Table(document::Table::new(
        header,
        tables.iter().map(play),
    )));
}
