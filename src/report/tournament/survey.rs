//! Each strategy against three `eager` players.

use super::figures::{self, STANDING_HEADER, mean, per_second, share};
use crate::record::tournament::{Table, Verdict};
use crate::report::document::{self, Block, Document};
use crate::report::units::count;

pub(super) fn lay_out(document: &mut Document, tables: &[Table]) {
    for (verdict, opening) in [(Verdict::Better, "Better"), (Verdict::Worse, "Worse")] {
        let judged = tables
            .iter()
            .filter(|t| t.differences[0].verdict == verdict);
        let names: Vec<_> = judged.map(|table| table.names()[0]).collect();
        if !names.is_empty() {
            let names = names.join(", ");
            document
                .verdicts
                .push(format!("{opening} than eager: {names}."));
        }
    }
    if document.verdicts.is_empty() {
        let verdict = "No strategy is shown to differ from eager.";
        document.verdicts.push(verdict.to_owned());
    }

    let standing = |table: &Table| {
        let challenger = &table.entrants[0];
        let mut row = figures::standing(&challenger.name, challenger, table.rounds);
        row.push(figures::verdict(table.differences[0].verdict).to_owned());
        row
    };
    let header = STANDING_HEADER.into_iter().chain(["against eager"]);
    document.push(Block::Table(document::Table::new(
        header,
        tables.iter().map(standing),
    )));
    let bar = |table: &Table| figures::bar(&table.entrants[0].name, &table.entrants[0]);
    document.push(figures::chart(
        "Win rates, with 95% intervals",
        tables.iter().map(bar),
    ));

    let play = |table: &Table| {
        vec![
            table.entrants[0].name.clone(),
            count(table.rounds),
            mean(table.turns, table.rounds),
            share(table.unfinished, table.rounds),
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
