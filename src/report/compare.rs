//! What changed from one `bench` record to another.

use super::bench::describe;
use super::document::{Block, Document, Table};
use super::units::{self, MISSING, counted, time};
use crate::compare::{Comparison, Pair, Side};
use crate::record::bench::Cell;
use crate::stats::DRIFT;

pub(crate) fn document(comparison: &Comparison) -> Document {
    let threshold = format!("{}%", (comparison.threshold * 100.0) as f32);
    let mut document = Document::new("Change from old to new");
    for (name, slower, cells) in comparison.regressions() {
        let cells = counted(cells as u64, "cell");
        document.verdicts.push(format!(
            "Regression: {name} is over {threshold} slower in {slower} of {cells}."
        ));
    }
    if !comparison.can_judge() {
        document
            .verdicts
            .push("No verdict: too few trials for any interval.".into());
    } else if document.verdicts.is_empty() {
        document
            .verdicts
            .push(format!("No clear regression beyond {threshold}."));
    }
    document.warnings = warnings(comparison);
    let header = [
        "situation",
        "backend",
        "old",
        "new",
        "change",
        "relative",
        "interval",
        "",
    ];
    let table = Table::new(
        header,
        comparison.pairs.iter().map(|pair| row(comparison, pair)),
    );
    document.push(Block::Table(Table {
        name_columns: 2,
        ..table
    }));
    document.push(Block::Text(format!(
            "Times are per round. Each interval joins the two runs' own with a drift of {DRIFT}x between runs."
        )));
    if !comparison.unpaired.is_empty() {
        let row = |&(side, cell): &(&str, &Cell)| {
            vec![
                side.to_owned(),
                describe(&cell.situation),
                cell.backend.clone(),
            ]
        };
        let table = Table::new(
            ["only in", "situation", "backend"],
            comparison.unpaired.iter().map(row),
        );
        document.push(Block::Table(Table {
            name_columns: 3,
            ..table
        }));
    }
    document
}

fn row(comparison: &Comparison, pair: &Pair) -> Vec<String> {
    let (old, new) = (pair.old.ns_per_round.median, pair.new.ns_per_round.median);
    let percent = |ratio: f64| format!("{:+.0}%", (ratio - 1.0) * 100.0);
    let interval = pair.change.interval;
    let mark = match (comparison.is_slower(pair), comparison.is_faster(pair)) {
        (true, _) => "slower",
        (_, true) => "faster",
        _ => "",
    };
    vec![
        describe(&pair.old.situation),
        pair.old.backend.clone(),
        time(old),
        time(new),
        format!("{}{}", if new >= old { "+" } else { "" }, time(new - old)),
        percent(pair.change.ratio),
        interval.map_or(MISSING.into(), |(low, high)| {
            format!("{} to {}", percent(low), percent(high))
        }),
        mark.into(),
    ]
}

fn warnings(comparison: &Comparison) -> Vec<String> {
    let mut warnings = Vec::new();
    let mut differ = |what: &str, fact: &dyn Fn(Side) -> String| {
        let (old, new) = (fact(comparison.old), fact(comparison.new));
        if old != new {
            warnings.push(format!(
                "the {what} differ (old: {old}; new: {new}); compare like with like"
            ));
        }
    };
    differ("hosts", &|side| {
        side.run.host.as_ref().map_or("unknown".into(), units::host)
    });
    differ("settings", &|side| {
        let host = side.run.host.clone().unwrap_or_default();
        let pinned = if side.bench.pinned {
            "pinned"
        } else {
            "not pinned"
        };
        let build = if host.debug_build { "debug" } else { "release" };
        format!("{build} build, {pinned}, CPUs {:?}", host.cpus)
    });
    if comparison
        .pairs
        .iter()
        .any(|pair| pair.old.trial_time_ns != pair.new.trial_time_ns)
    {
        warnings.push("the settings differ in trial time; use the same --trial-time".into());
    }
    for (name, side) in [("old", comparison.old), ("new", comparison.new)] {
        if !side.run.complete {
            let cause = side.bench.failure.as_deref().unwrap_or("it was cut short");
            warnings.push(format!("the {name} record is incomplete: {cause}"));
        }
    }
    warnings
}
