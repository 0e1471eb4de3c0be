//! Every strategy against every other: the league table, and behind it the matrix.

use super::figures::{self, mean, percent, share};
use crate::report::chart::Bar;
use crate::report::document::{self, Block, Document};
use crate::tournament::record::{Entrant, Table, Tournament, Verdict, pairs};
use crate::units::{MISSING, count, counted};
use std::iter::once;

/// More stretches of places than this are summed up, to keep the column narrow.
const MOST_RUNS: usize = 3;

/// One strategy's side of one table.
#[derive(Clone, Copy)]
struct Side<'a> {
    own: &'a Entrant,
    is_better: bool,
    is_level: bool,
}

/// One row of the matrix.
struct Contender<'a> {
    index: usize,
    label: &'a str,
    /// By opponent; `None` against itself, and where nothing was played.
    sides: Vec<Option<Side<'a>>>,
}

impl Contender<'_> {
    fn sides(&self) -> impl Iterator<Item = Side<'_>> {
        self.sides.iter().flatten().copied()
    }

    fn beaten(&self) -> usize {
        self.sides().filter(|side| side.is_better).count()
    }

    /// The places of those whom it met, and cannot be told apart from.
    fn level_with(&self, ranking: &[Self]) -> String {
        let is_level = |other: &Self| self.sides[other.index].is_some_and(|it| it.is_level);
        let places = (1..=ranking.len()).filter(|place| is_level(&ranking[place - 1]));
        let places = Vec::from_iter(places);
        let runs = places.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
            [first, .., last] => format!("{first}-{last}"),
            _ => run[0].to_string(),
        });
        let runs = Vec::from_iter(runs);
        match places[..] {
            [first, .., last] if runs.len() > MOST_RUNS => {
                format!("{} of {first}-{last}", places.len())
            }
            _ => runs.join(","),
        }
    }

    fn forfeits(&self) -> String {
        let rounds = self.sides().map(|side| side.own.forfeits).sum();
        figures::forfeits(rounds, self.sides().any(|side| side.own.retired))
    }

    fn mean_win_rate(&self) -> f64 {
        let sum = self.sides().fold(0.0, |sum, side| sum + side.own.win_rate);
        sum / self.sides().count().max(1) as f64
    }
}

pub(super) fn lay_out(document: &mut Document, tournament: &Tournament, tables: &[Table]) {
    let labels = figures::labels(&tournament.paired_names());
    let ranking = rank(tables, &labels);
    let (best, others) = (ranking[0].label, ranking.len() - 1);
    let played = tables.iter().filter(|table| table.rounds > 0).count();
    document.verdicts.push(match ranking[0].beaten() {
        // Pairs are played in order, so the first entrants would be favoured.
        _ if played < tables.len() => format!(
            "The run reached only {played} of {}, so the places mean little.",
            counted(tables.len() as u64, "pair")
        ),
        0 => "No strategy is shown to be better than another.".to_owned(),
        all if all == others => format!("{best} is better than every other strategy."),
        some => format!("{best} ranks first: it is better than {some} of the other {others}."),
    });

    let row = |(place, contender): (usize, &Contender<'_>)| {
        let mut row = vec![
            format!("{}. {}", place + 1, contender.label),
            format!("{} of {}", contender.beaten(), contender.sides().count()),
            percent(contender.mean_win_rate()),
            contender.level_with(&ranking),
        ];
        row.extend(tournament.forfeit.then(|| contender.forfeits()));
        row
    };
    let mut header = vec!["league", "better than", "win rate", "level with"];
    header.extend(tournament.forfeit.then_some("forfeits"));
    let league = document::Table::new(header, ranking.iter().enumerate().map(row));
    document.push(Block::Table(league.with_lesser(["better than"])));
    document.push(Block::Text(
        "The win rate is the mean over its opponents. \"Level with\" has the places of those that it \
         cannot be told apart from, one on one."
            .to_owned(),
    ));
    let bars = ranking.iter().map(|contender| Bar {
        label: contender.label.to_owned(),
        value: contender.mean_win_rate() * 100.0,
        interval: None,
    });
    let title = "Mean win rate, one on one";
    document.push(figures::chart(tournament.unit(), title, bars));

    document.push(Block::LesserSection("Every pair"));
    let heading = "How often each row beats each column; * marks the better of a pair";
    document.push(Block::Heading(heading.to_owned()));
    document.push(Block::Table(matrix(&ranking)));
    let comparisons = counted(tables.len() as u64, "comparison");
    let heading = format!("Paired differences, corrected for {comparisons}");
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
            let verdict = table.differences[0].verdict;
            let side = |entrant: usize, if_better| Side {
                own: &table.entrants[entrant],
                is_better: verdict == if_better,
                is_level: verdict == Verdict::Undecided,
            };
            ranking[first].sides[second] = Some(side(0, Verdict::Better));
            ranking[second].sides[first] = Some(side(1, Verdict::Worse));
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
            Some(side) if side.is_better => format!("*{}", percent(side.own.win_rate)),
            Some(side) => percent(side.own.win_rate),
            None => MISSING.to_owned(),
        };
        let label = once(own.label.to_owned());
        label.chain(ranking.iter().map(cell)).collect()
    };
    let header = once("strategy").chain(ranking.iter().map(|it| it.label));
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
            share(table.unfinished, table.contests()),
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
