//! Every strategy against every other: the league table, and behind it the matrix.

use super::figures::{self, mean, percent, share};
use crate::report::chart::Bar;
use crate::report::document::{self, Block, Document};
use crate::tournament::record::{Entrant, Table, Tournament, Verdict, pairs};
use crate::units::{MISSING, and_list, count, counted};
use std::iter::once;

/// More stretches of places than this are summed up, to keep the column narrow.
const MOST_RUNS: usize = 3;

/// More who share first place are only counted.
const MOST_NAMED: usize = 4;

/// One strategy's side of one table.
#[derive(Clone, Copy)]
struct Side<'a> {
    own: &'a Entrant,
    is_better: bool,
    is_level: bool,
    /// The two won equally often with every deal, as copies of one strategy do.
    is_twin: bool,
}

/// One row of the matrix.
struct Contender<'a> {
    index: usize,
    label: &'a str,
    /// By opponent; `None` against itself, and where nothing was played.
    sides: Vec<Option<Side<'a>>>,
    /// The most opponents beaten by it or by a twin, which meets the same ones with other dice.
    score: usize,
}

impl Contender<'_> {
    fn sides(&self) -> impl Iterator<Item = Side<'_>> {
        self.sides.iter().flatten().copied()
    }

    fn beaten(&self) -> usize {
        self.sides().filter(|side| side.is_better).count()
    }

    /// Only a verdict sets one above another, since a gap in win rates may be luck.
    fn place(&self, ranking: &[Self]) -> usize {
        1 + ranking.partition_point(|other| other.score > self.score)
    }

    /// The places of those whom it met, and cannot be told apart from.
    fn level_with(&self, ranking: &[Self]) -> String {
        let is_level = |other: &&Self| self.sides[other.index].is_some_and(|it| it.is_level);
        let level = Vec::from_iter(ranking.iter().filter(is_level).map(|it| it.place(ranking)));
        let mut places = level.clone();
        places.dedup();
        let is_between = |a, b| {
            ranking
                .iter()
                .any(|it| (a + 1..b).contains(&it.place(ranking)))
        };
        let runs = places
            .chunk_by(|&a, &b| !is_between(a, b))
            .map(|run| match run {
                [first, .., last] => format!("{first}-{last}"),
                _ => run[0].to_string(),
            });
        let runs = Vec::from_iter(runs);
        match level[..] {
            [first, .., last] if runs.len() > MOST_RUNS => {
                format!("{} of {first}-{last}", level.len())
            }
            _ => runs.join(","),
        }
    }

    fn forfeits(&self) -> String {
        let rounds = self.sides().map(|side| side.own.forfeits).sum();
        figures::forfeits(rounds, self.sides().any(|side| side.own.retired))
    }

    fn mean_win_rate(&self) -> f64 {
        // Added in order of size, so that the order of the opponents cannot change the last bit.
        let mut rates = Vec::from_iter(self.sides().map(|side| side.own.win_rate));
        rates.sort_by(f64::total_cmp);
        rates.iter().fold(0.0, |sum, rate| sum + rate) / rates.len().max(1) as f64
    }
}

pub(super) fn lay_out(document: &mut Document, tournament: &Tournament, tables: &[Table]) {
    let labels = figures::labels(&tournament.paired_names());
    let ranking = rank(tables, &labels);
    let leaders = ranking.iter().filter(|it| it.place(&ranking) == 1);
    let leaders = Vec::from_iter(leaders.map(|it| it.label));
    let (best, others) = (and_list(&leaders), ranking.len() - 1);
    let played = tables.iter().filter(|table| table.rounds > 0).count();
    document.verdicts.push(match ranking[0].score {
        // Pairs are played in order, so the first entrants would be favoured.
        _ if played < tables.len() => format!(
            "The run reached only {played} of {}, so the places mean little.",
            counted(tables.len() as u64, "pair")
        ),
        0 => "No strategy is shown to be better than another.".to_owned(),
        _ if leaders.len() > MOST_NAMED => {
            format!("{} strategies share first place.", leaders.len())
        }
        _ if leaders.len() > 1 => format!("{best} share first place."),
        all if all == others => format!("{best} is better than every other strategy."),
        some => format!("{best} ranks first: it is better than {some} of the other {others}."),
    });

    let row = |contender: &Contender<'_>| {
        let mut row = vec![
            format!("{}. {}", contender.place(&ranking), contender.label),
            format!("{} of {}", contender.beaten(), contender.sides().count()),
            percent(contender.mean_win_rate()),
            contender.level_with(&ranking),
        ];
        row.extend(tournament.forfeit.then(|| contender.forfeits()));
        row
    };
    let mut header = vec!["league", "better than", "win rate", "level with"];
    header.extend(tournament.forfeit.then_some("forfeits"));
    let league = document::Table::new(header, ranking.iter().map(row));
    document.push(Block::Table(league.with_lesser(["better than"])));
    document.push(Block::Text(
        "Places go by opponents beaten. The win rate is the mean over its opponents. \"Level with\" has \
         the places of those that it cannot be told apart from, one on one."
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

/// By the number of opponents beaten beyond doubt, then by the mean win rate, and then by name.
fn rank<'a>(tables: &'a [Table], labels: &'a [String]) -> Vec<Contender<'a>> {
    let contender = |(index, label): (usize, &'a String)| Contender {
        index,
        label,
        sides: vec![None; labels.len()],
        score: 0,
    };
    let mut ranking: Vec<_> = labels.iter().enumerate().map(contender).collect();
    for ((first, second), table) in pairs(labels.len()).zip(tables) {
        if table.rounds > 0 {
            let verdict = table.differences[0].verdict;
            let products = Vec::from_iter(table.entrants.iter().flat_map(|it| &it.win_products));
            let is_twin = products.iter().all(|&it| *it > 0 && it == products[0]);
            let side = |entrant: usize, if_better| Side {
                own: &table.entrants[entrant],
                is_better: verdict == if_better,
                is_level: verdict == Verdict::Undecided,
                is_twin,
            };
            ranking[first].sides[second] = Some(side(0, Verdict::Better));
            ranking[second].sides[first] = Some(side(1, Verdict::Worse));
        }
    }
    let beaten = Vec::from_iter(ranking.iter().map(Contender::beaten));
    for own in &mut ranking {
        let twins =
            (0..labels.len()).filter(|&other| own.sides[other].is_some_and(|it| it.is_twin));
        own.score = twins.fold(beaten[own.index], |most, twin| most.max(beaten[twin]));
    }
    ranking.sort_by(|a, b| {
        let by_rate = b.mean_win_rate().total_cmp(&a.mean_win_rate());
        b.score
            .cmp(&a.score)
            .then(by_rate)
            .then(a.label.cmp(b.label))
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
