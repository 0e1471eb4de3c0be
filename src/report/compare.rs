//! What changed from one race's record to another.

use super::document::{Block, Document, Table};
use super::race::warning;
use crate::race::Cell;
use crate::race::judge::compare::{Comparison, Finding, Pair, Side};
use crate::race::judge::doubt;
use crate::stats::MIN_TRIALS;
use crate::units::{self, MISSING, change, counted, figure, time};

pub(crate) fn document(comparison: &Comparison) -> Document {
    let mut document = Document::new("Change from old to new");
    document.verdicts = verdicts(comparison);
    document.warnings = warnings(comparison);
    let header = [
        "situation",
        "backend",
        "old",
        "new",
        "change",
        "relative",
        "interval",
        "drift",
        "",
    ];
    let mut table = Table::new(header, comparison.pairs.iter().map(row));
    table.name_columns = 2;
    document.push(Block::Table(table.with_lesser(["change", "drift"])));
    document.push(Block::Text(
        "The relative change is the median ratio of any new trial to any old one, and the new time is the \
        old one changed by that much. Its interval covers the trials' noise and the change in the quickest trial, and its lower end is then divided by the drift allowed."
            .into(),
    ));
    if !comparison.unpaired.is_empty() {
        let row = |&(side, cell): &(&str, &Cell)| {
            let place = cell.situation.to_string();
            vec![side.to_owned(), place, cell.name().to_owned()]
        };
        let rows = comparison.unpaired.iter().map(row);
        let mut table = Table::new(["only in", "situation", "backend"], rows);
        table.name_columns = 3;
        document.push(Block::Table(table));
    }
    document
}

/// The first is the headline, which says how many cells it does not speak for.
fn verdicts(comparison: &Comparison) -> Vec<String> {
    let threshold = units::round_percent(comparison.threshold);
    let cells = |count: usize| counted(count as u64, "cell");
    let regression = |(name, slower, of): (&str, usize, usize)| {
        let of = cells(of);
        format!("Regression: {name} is over {threshold} slower in {slower} of {of}")
    };
    let regressions = comparison.regressions().into_iter();
    let mut verdicts: Vec<_> = regressions.map(regression).collect();
    match gaps(comparison) {
        Some(gaps) if verdicts.is_empty() => verdicts.push(format!("No verdict: {gaps}")),
        Some(gaps) => verdicts.push(format!("There may be more: {gaps}")),
        None if verdicts.is_empty() => verdicts.push(format!(
            "No clear regression beyond {threshold} in {}",
            cells(comparison.pairs.len())
        )),
        None => {}
    }
    if let Some(left_out) = left_out(comparison) {
        verdicts[0] += &format!("; {left_out}");
    }
    if let unclear @ 1.. = comparison.count(Finding::Unclear) {
        verdicts.push(format!(
            "Unclear in {}: the change is beyond {threshold}, but noise or drift could explain it",
            cells(unclear)
        ));
    }
    verdicts.into_iter().map(|text| text + ".").collect()
}

/// Why the comparison could have missed a regression, if it could.
pub(crate) fn gaps(comparison: &Comparison) -> Option<String> {
    let Side { results, run } = comparison.new;
    let run = match &results.failure {
        Some(failure) => Some(format!("the new run ended in a failure: {failure}")),
        None => (!run.complete).then(|| "the new run is incomplete".to_owned()),
    };
    let among = |finding| {
        let (count, of) = (comparison.count(finding), comparison.pairs.len() as u64);
        (count > 0).then(|| format!("{count} of {}", counted(of, "shared cell")))
    };
    let few = among(Finding::TooFewTrials).map(|cells| {
        format!("too few trials for an interval in {cells} (use --trials {MIN_TRIALS} or more)")
    });
    let noisy = among(Finding::TooNoisy).map(|cells| {
        format!(
            "too much noise to confirm a large slowdown in {cells} (use --pin or more --trials)"
        )
    });
    let gaps: Vec<_> = [run, few, noisy].into_iter().flatten().collect();
    (!gaps.is_empty()).then(|| gaps.join("; "))
}

/// How many cells only one record has, if any.
pub(crate) fn left_out(comparison: &Comparison) -> Option<String> {
    let count = comparison.unpaired.len() as u64;
    let verb = if count == 1 { "was" } else { "were" };
    (count > 0).then(|| format!("{} {verb} not compared", counted(count, "cell")))
}

fn row(pair: &Pair) -> Vec<String> {
    // A cell with two speeds has no one time, and its two means could belie the change beside them.
    let (old, new) = (pair.old.time(), pair.old.time() * pair.change.ratio);
    let interval = pair.change.interval;
    let mark = match pair.finding {
        Finding::Within => "",
        Finding::Slower => "slower",
        Finding::Faster => "faster",
        Finding::Unclear => "unclear",
        Finding::TooNoisy | Finding::TooFewTrials => "not judged",
    };
    vec![
        pair.old.situation.to_string(),
        pair.old.name().to_owned(),
        time(old),
        time(new),
        format!("{}{}", if new >= old { "+" } else { "" }, time(new - old)),
        change(pair.change.ratio),
        interval.map_or(MISSING.into(), |(low, high)| {
            format!("{} to {}", change(low), change(high))
        }),
        interval.map_or(MISSING.into(), |_| figure(pair.drift) + "x"),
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
        let host = side.run.host.as_ref();
        host.map_or("unknown".into(), ToString::to_string)
    });
    differ("settings", &|side| {
        let host = side.run.host.clone().unwrap_or_default();
        let not = if side.results.pinned { "" } else { "not " };
        let build = if host.debug_build { "debug" } else { "release" };
        format!("{build} build, {not}pinned, CPUs {:?}", host.cpus)
    });
    let differs_in_time = |pair: &Pair| pair.old.trial_time_ns != pair.new.trial_time_ns;
    if comparison.pairs.iter().any(differs_in_time) {
        warnings.push("the settings differ in trial time; use the same --trial-time".into());
    }
    for (name, Side { results, run }) in [("old", comparison.old), ("new", comparison.new)] {
        if !run.complete {
            let cause = results.failure.as_deref().unwrap_or("it was cut short");
            warnings.push(format!("the {name} record is incomplete: {cause}"));
        }
        let doubts = doubt::of_figures(results).map(warning::text);
        warnings.extend(doubts.map(|doubt| format!("in the {name} record: {doubt}")));
    }
    warnings
}
