//! What to avoid, and why.

use super::choice::Choice;
use crate::grouping::grouped_by;
use crate::record::bench::Kind;
use crate::report::bench::matchup::Matchup;
use crate::report::bench::naming::describe;
use crate::report::units::{and_list, figure, speed};

/// A rival is worth avoiding if somewhere it clearly takes this many times as long.
const SLOW: f64 = 2.0;

/// It has collapsed if it takes this many times as long as the plain choice too.
const COLLAPSED: f64 = 3.0;
const PLAIN: [&str; 2] = ["pthread", "std"];

/// A collapse outranks any gap to the winner, since it is the one that a user would not expect.
pub(super) fn sentence(choice: &Choice, cores: Option<f64>) -> String {
    let mut slow = choice.matchups.clone();
    slow.retain(|matchup| matchup.is_clear() && matchup.speed.mean >= SLOW);
    let has_collapse = slow.iter().any(is_collapse);
    slow.retain(|matchup| !has_collapse || is_collapse(matchup));
    slow.sort_by(|a, b| b.speed.mean.total_cmp(&a.speed.mean));
    let Some(worst) = slow.first() else {
        return "None of the others needs avoiding.".to_owned();
    };
    let rivals = grouped_by(&slow, |matchup| &matchup.theirs.backend);
    let names = Vec::from_iter(rivals.iter().map(|own| &own[0].theirs.backend));
    let subject = if names.len() > 1 { names[0] } else { "it" };
    format!(
        "Avoid {}{}: {subject} takes {} as long ({}){}.",
        and_list(&names),
        if has_collapse || worst.race.kind() == Kind::Lock {
            ""
        } else {
            " for short rounds"
        },
        speed(worst.speed.mean),
        describe(worst.race.situation),
        cores
            .and_then(|cores| cause(worst, cores))
            .unwrap_or_default(),
    )
}

fn is_collapse(matchup: &Matchup) -> bool {
    let plain = PLAIN.iter().find_map(|name| matchup.race.cell(name));
    let plain = plain.filter(|cell| cell.role.can_be_advised());
    plain.is_some_and(|plain| matchup.theirs.time() > COLLAPSED * plain.time())
}

/// What the CPU time and the context switches show, if they show anything.
fn cause(matchup: &Matchup, cores: f64) -> Option<String> {
    let (ours, theirs, situation) = (matchup.ours, matchup.theirs, matchup.race.situation);
    let (our_switches, switches) = (ours.switches_per_round?, theirs.switches_per_round?);
    let threads = situation.threads as f64;
    let is_crowded = threads + situation.load as f64 > cores;
    let cores_used = theirs.cpu_time() / theirs.time();
    let cause = if situation.load > 0 && cores_used < 0.2 {
        "it gives whole time slices to the busy threads".to_owned()
    } else if our_switches < 0.25 * switches && switches > 0.5 * (threads - 1.0) {
        "it sleeps in every round".to_owned()
    } else if switches > 1.5 * our_switches.max(0.5) {
        format!("it switches threads {} times a round", figure(switches))
    } else if is_crowded && theirs.cpu_time() > SLOW * ours.cpu_time() {
        "it spins while others need the core".to_owned()
    } else {
        return None;
    };
    Some(format!(", as {cause}"))
}
