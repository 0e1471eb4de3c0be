//! The cells and the chart that every kind of tournament shows.

use crate::report::chart::{Bar, Chart};
use crate::report::document::{self, Block};
use crate::tournament::record::{Difference, Entrant, Table, Tournament, Verdict};
use crate::units::{MISSING, count, figure};

/// What the standings of one tournament show.
#[derive(Clone, Copy)]
pub(super) struct Columns {
    pub(super) unit: &'static str,
    pub(super) has_forfeits: bool,
}

impl Columns {
    pub(super) fn of(tournament: &Tournament) -> Self {
        Self {
            unit: tournament.unit(),
            has_forfeits: tournament.forfeit,
        }
    }

    /// Of rows from `standing`, each with `more` cells.
    pub(super) fn table(
        self,
        more: impl IntoIterator<Item = String>,
        rows: impl IntoIterator<Item = Vec<String>>,
    ) -> Block {
        let points = format!("points/{}", self.unit);
        let header = ["strategy", "win rate", "95% interval", &points];
        let header = header
            .into_iter()
            .chain(self.has_forfeits.then_some("forfeits"));
        Block::Table(document::Table::new(
            header.map(String::from).chain(more),
            rows,
        ))
    }

    pub(super) fn standing(self, label: &str, entrant: &Entrant, table: &Table) -> Vec<String> {
        let [low, high] = entrant.interval;
        // Rounded outwards, so that the tiny upper bound of zero wins does not print as zero.
        let (low, high) = ((low * 1e4).floor() / 1e4, (high * 1e4).ceil() / 1e4);
        let mut points = mean(entrant.points, table.contests());
        if let Some([_, high]) = entrant.points_interval {
            let radius = high - entrant.points as f64 / table.contests() as f64;
            points += &format!(" ± {:.1}", (radius * 10.0).ceil() / 10.0);
        }
        let mut row = vec![
            label.to_owned(),
            share(entrant.wins, table.contests()),
            format!("{} to {}", percent(low), percent(high)),
            points,
        ];
        row.extend(
            self.has_forfeits
                .then(|| forfeits(entrant.forfeits, entrant.retired)),
        );
        row
    }

    pub(super) fn chart(self, title: &str, bars: impl Iterator<Item = Bar>) -> Block {
        Block::Chart(Chart::Bars {
            title: title.to_owned(),
            axis: format!("{}s won (%)", self.unit),
            bars: bars.collect(),
        })
    }
}

pub(super) fn forfeits(rounds: u64, is_retired: bool) -> String {
    count(rounds) + if is_retired { ", retired" } else { "" }
}

pub(super) fn percent(fraction: f64) -> String {
    format!("{:.2}%", fraction * 100.0)
}

pub(super) fn share(part: u64, whole: u64) -> String {
    ratio(part, whole as f64, percent)
}

pub(super) fn mean(sum: u64, rounds: u64) -> String {
    ratio(sum, rounds as f64, |mean| format!("{mean:.1}"))
}

pub(super) fn per_second(things: u64, seconds: f64) -> String {
    ratio(things, seconds, |rate| match rate {
        1e6.. => format!("{}M", figure(rate / 1e6)),
        _ => count(rate.round() as u64),
    })
}

fn ratio(top: u64, bottom: f64, show: impl Fn(f64) -> String) -> String {
    match bottom {
        0.0 => MISSING.to_owned(),
        _ => show(top as f64 / bottom),
    }
}

/// A difference of win rates and its interval.
pub(super) fn gap(difference: &Difference, rounds: u64) -> [String; 2] {
    if rounds == 0 {
        return [MISSING; 2].map(str::to_owned);
    }
    let signed = |fraction: f64| format!("{:+.2}%", fraction * 100.0);
    let [low, high] = difference.interval.map(signed);
    [signed(difference.difference), format!("{low} to {high}")]
}

pub(super) fn verdict(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Better => "better",
        Verdict::Worse => "worse",
        Verdict::Equal => "equal",
        Verdict::Undecided => "not told apart",
    }
}

/// The names, numbered where one repeats.
pub(super) fn labels(names: &[&str]) -> Vec<String> {
    let label = |(index, name): (usize, &&str)| {
        let among = |names: &[&str]| names.iter().filter(|other| *other == name).count();
        match among(names) {
            1 => (*name).to_owned(),
            _ => format!("{name} #{}", among(&names[..=index])),
        }
    };
    names.iter().enumerate().map(label).collect()
}

pub(super) fn bar(label: &str, entrant: &Entrant) -> Bar {
    let [low, high] = entrant.interval;
    Bar {
        label: label.to_owned(),
        value: entrant.win_rate * 100.0,
        interval: Some((low * 100.0, high * 100.0)),
    }
}
