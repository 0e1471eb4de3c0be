//! The cells and the chart that every kind of tournament shows.

use crate::record::tournament::{Difference, Entrant, Verdict};
use crate::report::chart::{Bar, Chart};
use crate::report::document::Block;
use crate::report::units::{MISSING, count, figure};

pub(super) const STANDING_HEADER: [&str; 4] =
    ["strategy", "win rate", "95% interval", "points/round"];

/// The cells under `STANDING_HEADER`.
pub(super) fn standing(label: &str, entrant: &Entrant, rounds: u64) -> Vec<String> {
    let [low, high] = entrant.interval;
    // Rounded outwards, so that the tiny upper bound of zero wins does not print as zero.
    let (low, high) = ((low * 1e4).floor() / 1e4, (high * 1e4).ceil() / 1e4);
    vec![
        label.to_owned(),
        share(entrant.wins, rounds),
        format!("{} to {}", percent(low), percent(high)),
        mean(entrant.points, rounds),
    ]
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

pub(super) fn chart(title: &str, bars: impl Iterator<Item = Bar>) -> Block {
    Block::Chart(Chart::Bars {
        title: title.to_owned(),
        axis: "rounds won (%)".to_owned(),
        bars: bars.collect(),
    })
}
