//! Every strategy against every other: the ranking and the matrix.

use super::figures::{self, mean, percent, share};
use crate::record::tournament::{Table, Verdict, pairs};
use crate::report::chart::Bar;
use crate::report::document::{self, Block, Document};
use crate::report::units::{MISSING, count, counted};

/// One strategy's side of one table.
#[derive(Clone, Copy)]
struct Side<'a> {
    table: &'a Table,
    entrant: usize,
}

/// One row of the matrix.
struct Contender<'a> {
    index: usize,
    label: &'a str,
    /// By opponent; `None` against itself, and where nothing was played.
    sides: Vec<Option<Side<'a>>>,
}

impl Side<'_> {
    fn is_better(self) -> bool {
        self.table.differences[0].verdict == [Verdict::Better, Verdict::Worse][self.entrant]
    }

    fn win_rate(self) -> f64 {
        self.table.entrants[self.entrant].win_rate
    }
}

impl Contender<'_> {
    fn sides(&self) -> impl Iterator<Item = Side<'_>> {
        self.sides.iter().flatten().copied()
    }

    fn beaten(&self) -> usize {
        self.sides().filter(|side| side.is_better()).count()
    }

    fn mean_win_rate(&self) -> f64 {
        let sum = self.sides().fold(0.0, |sum, side| sum + side.win_rate());
        sum / self.sides().count().max(1) as f64
    }
}

pub(super) fn lay_out(document: &mut Document, tables: &[Table], names: &[&str]) {
    let labels = figures::labels(names);
    let ranking = rank(tables, &labels);
    let (best, others) = (ranking[0].label, ranking.len() - 1);
    document.verdicts.push(match ranking[0].beaten() {
        0 => "No strategy is shown to be better than another.".to_owned(),
        all if all == others => format!("{best} is better than every other strategy."),
        some => format!("{best} ranks first: it is better than {some} of the other {others}."),
    });

    let row = |(place, contender): (usize, &Contender<'_>)| {
        vec![
            format!("{}. {}", place + 1, contender.label),
            format!("{} of {others}", contender.beaten()),
            percent(contender.mean_win_rate()),
        ]
    };
    let header = ["ranking", "better than", "mean win rate"];
    let rows = ranking.iter().enumerate().map(row);
    document.push(Block::Table(document::Table::new(header, rows)));
    let bars = ranking.iter().map(|contender| Bar {
        label: contender.label.to_owned(),
        value: contender.mean_win_rate() * 100.0,
        interval: None,
    });
    document.push(figures::chart("Mean win rate, one on one", bars));

    document.push(Block::Section("Every pair"));
    let heading = "How often each row beats each column; * marks the better of a pair";
    document.push(Block::Heading(heading.to_owned()));
    document.push(Block::Table(matrix(&ranking)));
    let heading = format!(
        "Paired differences, corrected for {}",
        counted(tables.len() as u64, "comparison")
    );
    document.push(Block::Heading(heading));
    document.push(Block::Table(differences(tables, &labels)));
}

/// By the number of opponents beaten beyond doubt, and then by the mean win rate.
fn rank<'a>(tables: &'a [Table], labels: &'a [String]) -> Vec<Contender<'a>> {
    let contender = |(index, label): (usize, &'a String)| Contender {
        index,
        label,
        sides: vec![None; labels.len()],
    };
    let mut ranking: Vec<_> = labels.iter().enumerate().map(contender).collect();
    for ((first, second), table) in pairs(labels.len()).zip(tables) {
        if table.rounds > 0 {
            ranking[first].sides[second] = Some(Side { table, entrant: 0 });
            ranking[second].sides[first] = Some(Side { table, entrant: 1 });
        }
    }
    ranking.sort_by(|a, b| {
        let by_rate = b.mean_win_rate().total_cmp(&a.mean_win_rate());
        b.beaten().cmp(&a.beaten()).then(by_rate)
    });
    ranking
}

fn matrix(ranking: &[Contender<'_>]) -> document::Table {
    let row = |own: &Contender<'_>| {
        let cell = |other: &Contender<'_>| match own.sides[other.index] {
            Some(side) if side.is_better() => format!("*{}", percent(side.win_rate())),
            Some(side) => percent(side.win_rate()),
            None => MISSING.to_owned(),
        };
        let label = [own.label.to_owned()].into_iter();
        label.chain(ranking.iter().map(cell)).collect()
    };
    let header = ["strategy"]
        .into_iter()
        .chain(ranking.iter().map(|c| c.label));
    document::Table::new(header, ranking.iter().map(row))
}

fn differences(tables: &[Table], labels: &[String]) -> document::Table {
    let row = |((first, second), table): ((usize, usize), &Table)| {
        let [gap, interval] = figures::gap(&table.differences[0], table.rounds);
        vec![
            labels[first].clone(),
            labels[second].clone(),
            gap,
            interval,
            count(table.rounds),
            mean(table.turns, table.rounds),
            share(table.unfinished, table.rounds),
        ]
    };
    let header = [
        "strategy",
        "against",
        "gap",
        "95% interval",
        "rounds",
        "turns/round",
        "unfinished",
    ];
    document::Table {
        name_columns: 2,
        ..document::Table::new(header, pairs(labels.len()).zip(tables).map(row))
            .with_lesser(["turns/round", "rounds"])
    }
}
