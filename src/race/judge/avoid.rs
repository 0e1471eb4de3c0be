//! What to avoid, and which measured figure goes with its slowness.

use super::Matchup;
use super::choice::Choice;
use crate::grouping::{grouped_by, sorted_by};
use crate::race::{LOAD, Role};

/// A rival is worth avoiding if somewhere it clearly takes this many times as long.
pub(super) const SLOW: f64 = 2.0;
/// It has collapsed if it takes this many times as long as the plain choice too.
const COLLAPSED: f64 = 3.0;
const PLAIN: [&str; 2] = ["pthread", "std"];

pub(crate) struct Avoid<'a> {
    /// The slowest first.
    pub(crate) names: Vec<&'a str>,
    pub(crate) worst: Matchup<'a>,
    pub(crate) is_collapse: bool,
    pub(crate) symptom: Option<Symptom>,
}

/// A figure of the slowest that stands out. Whether it spins, yields or sleeps is not measured.
pub(crate) enum Symptom {
    /// Beside busy threads, all its threads together ran for this share of one core's time.
    Sidelined(f64),
    /// Context switches a round.
    Switches { theirs: f64, ours: f64 },
    /// So many times the CPU time of the choice.
    CpuTime(f64),
}

impl<'a> Avoid<'a> {
    /// A collapse outranks any gap to the winner, since it is the one that a user would not expect.
    pub(crate) fn of(choice: &Choice<'a>) -> Option<Self> {
        let mut slow = choice.matchups.clone();
        slow.retain(|matchup| matchup.is_clear() && matchup.speed.mean >= SLOW);
        let has_collapse = slow.iter().any(is_collapse);
        slow.retain(|matchup| !has_collapse || is_collapse(matchup));
        let slow = sorted_by(slow, |it| -it.speed.mean);
        let (&worst, rivals) = (slow.first()?, grouped_by(&slow, |it| it.theirs.name()));
        Some(Self {
            names: rivals.iter().map(|own| own[0].theirs.name()).collect(),
            worst,
            is_collapse: has_collapse,
            symptom: symptom(worst).filter(|_| !worst.race.situation.is_paced()),
        })
    }
}

fn is_collapse(matchup: &Matchup) -> bool {
    let plain = PLAIN.iter().find_map(|name| matchup.race.cell(name));
    let plain = plain.filter(|cell| cell.backend.role == Role::Candidate);
    plain.is_some_and(|plain| matchup.theirs.time() > COLLAPSED * plain.time())
}

fn symptom(matchup: Matchup) -> Option<Symptom> {
    let (fast, slow) = (&matchup.ours.summary, &matchup.theirs.summary);
    let (cores_used, cpu_time) = (slow.cpu_time / slow.time, slow.cpu_time / fast.cpu_time);
    match fast.switches.zip(slow.switches) {
        _ if matchup.race.situation.get(&LOAD) > 0.0 && cores_used < 0.2 => {
            Some(Symptom::Sidelined(cores_used))
        }
        Some((ours, theirs)) if theirs > 1.5 * ours.max(0.5) => {
            Some(Symptom::Switches { theirs, ours })
        }
        _ => (cpu_time > SLOW && cpu_time.is_finite()).then_some(Symptom::CpuTime(cpu_time)),
    }
}
