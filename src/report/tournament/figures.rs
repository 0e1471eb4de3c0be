//! The cells and the chart that every kind of tournament shows.

use crate::report::chart::{Bar, Chart};
use crate::report::document::{self, Block};
use crate::tournament::record::{Difference, Entrant, Table, Tournament, Verdict};
use crate::units::{MISSING, count, figure};

/// Of rows from `standing`, each with one more cell if there is a `last` column.
pub(super) fn standings(
    tournament: &Tournament,
    last: Option<&str>,
    rows: impl Iterator<Item = Vec<String>>,
) -> Block {
    let points = format!("points/{}", tournament.unit());
    let mut header = vec!["strategy", "win rate", "95% interval", &points];
    header.extend(tournament.forfeit.then_some("forfeits"));
    header.extend(last);
    Block::Table(document::Table::new(header, rows))
}

pub(super) fn standing(
    tournament: &Tournament,
    label: &str,
    entrant: &Entrant,
    table: &Table,
) -> Vec<String> {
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
    if tournament.forfeit {
        row.push(forfeits(entrant.forfeits, entrant.retired));
    }
    row
}

pub(super) fn chart(unit: &str, title: &str, bars: impl Iterator<Item = Bar>) -> Block {
    Block::Chart(Chart::Bars {
        title: title.to_owned(),
        axis: format!("{unit}s won (%)"),
        bars: bars.collect(),
    })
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

/// The chart of these entrants, each under its label.
pub(super) fn win_rates<'a>(
    unit: &str,
    entrants: impl Iterator<Item = (&'a String, &'a Entrant)>,
) -> Block {
    let bars = entrants.map(|(label, entrant)| Bar {
        label: label.clone(),
        value: entrant.win_rate * 100.0,
        interval: Some((entrant.interval[0] * 100.0, entrant.interval[1] * 100.0)),
    });
    chart(unit, "Win rates, with 95% intervals", bars)
}
