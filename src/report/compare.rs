//! What changed from one race's record to another.

use super::command::Command;
use super::document::{Block, Document, Table};
use super::race::{next, warning};
use crate::race::judge::compare::{Comparison, Finding, Pair, Side};
use crate::race::judge::doubt;
use crate::race::{Cell, MAX_TRIALS};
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
        "drift",
        "relative",
        "interval",
        "",
    ];
    let mut table = Table::new(header, comparison.pairs.iter().map(row));
    table.name_columns = 2;
    document.push(Block::Table(table.with_lesser(["change", "drift"])));
    document.push(Block::Text(
        "The new time is the old one times the median ratio of any new trial to any old one. Drift is how far std and \
        pthread both moved, where they ran, and the relative change is what is left. Its interval covers the trials' noise and the doubt in the drift."
            .into(),
    ));
    if comparison
        .pairs
        .iter()
        .any(|it| it.old.situation.is_paced())
    {
        document.push(Block::Text(
            "At a set rate, the time is a trial's p99 latency.".into(),
        ));
    }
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
    if let Some(command) = deciding_command(comparison) {
        let purpose = "To decide what is unclear, run this on each build, with a file for each, and compare those:";
        document.push(Block::Text(purpose.to_owned()));
        document.push(Block::Command(command));
    }
    document
}

/// The first is the headline, which says how many cells it does not speak for.
fn verdicts(comparison: &Comparison) -> Vec<String> {
    let threshold = units::round_percent(comparison.threshold);
    let cells = |count: usize| counted(count as u64, "cell");
    let mut verdicts = Vec::new();
    for (finding, what) in [
        (Finding::Slower, &*format!("is over {threshold} slower")),
        (Finding::NewlyStopped, "now has runs that hang or crawl"),
    ] {
        for (name, found, of) in comparison.backends_with(finding) {
            let of = cells(of);
            verdicts.push(format!("Regression: {name} {what} in {found} of {of}"));
        }
    }
    match gaps(comparison) {
        Some(gaps) if verdicts.is_empty() => verdicts.push(format!("No verdict: {gaps}")),
        Some(gaps) => verdicts.push(format!("There may be more: {gaps}")),
        None if verdicts.is_empty() => verdicts.push(format!(
            "No regression beyond {threshold} in {}",
            cells(comparison.pairs.len())
        )),
        None => {}
    }
    if let Some(left_out) = left_out(comparison) {
        verdicts[0] += &format!("; {left_out}");
    }
    verdicts.into_iter().map(|text| text + ".").collect()
}

/// The new run with four times the trials, and with only the unclear situation if there is just one.
fn deciding_command(comparison: &Comparison) -> Option<Command> {
    let unclear = || comparison.with(Finding::Unclear).map(|it| it.new);
    let (own, place) = (
        Command::of_run(comparison.new.run),
        &unclear().next()?.situation,
    );
    let command = match place.kind.has_flags && unclear().all(|it| it.situation == *place) {
        true => next::again(&own, place, None, None)
            .with_flag("--trial-time", own.value_of("--trial-time")),
        false => own,
    };
    let trials = (4 * unclear().map(|it| it.sample.len()).max()?).min(MAX_TRIALS);
    Some(
        command
            .setting("--trials", &trials.to_string())
            .setting("--json", "again.json"),
    )
}

/// Why the comparison could have missed a regression, if it could.
pub(crate) fn gaps(comparison: &Comparison) -> Option<String> {
    let Side { results, run } = comparison.new;
    let run = match &results.failure {
        Some(failure) => Some(format!("the new run ended in a failure: {failure}")),
        None => (!run.complete).then(|| "the new run is incomplete".to_owned()),
    };
    let among = |finding| {
        let (count, of) = (
            comparison.with(finding).count(),
            comparison.pairs.len() as u64,
        );
        (count > 0).then(|| format!("{count} of {}", counted(of, "shared cell")))
    };
    let few = among(Finding::TooFewTrials).map(|cells| {
        format!("too few trials for an interval in {cells} (use --trials {MIN_TRIALS} or more)")
    });
    let unclear = among(Finding::Unclear).map(|cells| {
        let threshold = units::round_percent(comparison.threshold);
        format!("it may be over {threshold} slower in {cells}, but that is not clear")
    });
    let gaps: Vec<_> = [run, few, unclear].into_iter().flatten().collect();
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
    let (old, new) = (pair.old.time(), pair.old.time() * pair.ratio);
    let mark = match pair.finding {
        Finding::Within => "",
        Finding::Slower => "slower",
        Finding::Faster => "faster",
        Finding::Unclear => "unclear",
        Finding::NewlyStopped => "stopped",
        Finding::TooFewTrials => "not judged",
    };
    vec![
        pair.old.situation.to_string(),
        pair.old.name().to_owned(),
        time(old),
        time(new),
        format!("{}{}", if new >= old { "+" } else { "" }, time(new - old)),
        figure(pair.drift) + "x",
        change(pair.ratio / pair.drift),
        pair.interval.map_or(MISSING.into(), |(low, high)| {
            format!("{} to {}", change(low), change(high))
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
