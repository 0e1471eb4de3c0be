//! Refusing a plan that would ignore part of what was asked.

use super::Request;
use crate::grouping::distinct;
use crate::kinds::{self, Entry, Harness};
use crate::race::{Plan, Race};

fn runs_in(race: &Race, entry: &Entry) -> bool {
    race.contenders.iter().any(|&it| entry.is(it))
}

/// `skips` say why anything was left out.
pub(super) fn check(
    harness: &Harness,
    request: &Request,
    plan: &Plan,
    skips: &[String],
) -> Result<(), String> {
    let is_gate = request.rules.is_gate;
    let because = |otherwise: &str| match skips {
        [] => otherwise.to_owned(),
        _ => distinct(skips.iter().map(String::as_str)).join("; "),
    };
    if plan.races.is_empty() {
        let cause = because("the baseline has no rival");
        return Err(format!("nothing to measure: {cause}"));
    }
    for &(parameter, _) in &request.values {
        if !plan.races.iter().any(|race| race.situation.has(parameter)) {
            return Err(kinds::unused(parameter));
        }
    }
    // A gate must not pass a backend that it has not raced.
    let named = request.backends.iter().flatten().filter(|_| is_gate);
    let is_owed = |it: &&Entry| {
        is_gate && !it.is_built_in && request.backends.is_none() && request.workloads.is_none()
    };
    let own = harness.entries.iter().filter(is_owed).map(|it| vec![it]);
    let names = named.chain(&request.rules.baseline);
    let runs = |it: &&Entry| plan.races.iter().any(|race| runs_in(race, it));
    for namesakes in names.map(|it| harness.find(it)).chain(own) {
        if !namesakes.iter().any(runs) {
            let (name, noun) = (namesakes[0].name(), namesakes[0].kind.noun);
            let cause = because("name the --backends and --workloads that belong together");
            return Err(format!("the {noun} {name} would not run: {cause}"));
        }
    }
    Ok(())
}

/// The baseline's proper name. A gate needs it in every race.
pub(super) fn baseline(harness: &Harness, plan: &Plan) -> Result<Option<String>, String> {
    let Some(name) = &plan.rules.baseline else {
        return Ok(None);
    };
    let namesakes = harness.find(name);
    let proper = |race| Some(namesakes.iter().find(|it| runs_in(race, it))?.name());
    let first = plan.races.iter().find_map(proper);
    match plan.races.iter().find(|race| proper(race) != first) {
        Some(Race { situation, .. }) if plan.rules.is_gate => Err(format!(
            "--baseline {name} would not run in {situation}, so nothing there could be judged; name --workloads or --threads"
        )),
        _ => Ok(first.map(str::to_owned)),
    }
}
