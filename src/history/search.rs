//! Searching for an order of one key's values in which every refused put meets one of them.
//!
//! As in Lowe's just-in-time linearization (CCPE 2017), the key changes only when an operation's end forces
//! it to. The one choice is which value goes in next, and the most urgent is nearly always right.

use super::life::Life;
use super::{Act, NEVER, Operation, Stamp, Violation};
use std::collections::HashSet;

/// The search gives up after so many steps for each operation, and a few more.
const STEPS_EACH: usize = 100;
const SPARE_STEPS: usize = 100_000;

/// What must be so by the end of an operation. Values go by their index.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Due {
    In(usize),
    Out(usize),
    /// At some instant `since` then, the key had a value, or had none.
    Seen {
        since: Stamp,
        has_value: bool,
    },
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct State {
    /// How many of the deadlines are met.
    met: usize,
    value: Option<usize>,
    /// The key last changed just before this.
    changed: Stamp,
    /// The values below this were due, and so have gone in. Those in `early` have gone in too.
    next_due: usize,
    early: Vec<usize>,
}

enum Stop {
    Explained,
    Stuck,
    NeedsValue,
}

struct Search<'a> {
    lives: &'a [Life<'a>],
    deadlines: Vec<(Stamp, Due)>,
    /// For each value, the earliest start of its own put or a later value's.
    earliest_put: Vec<Stamp>,
    steps: usize,
}

/// `lives` are in the order in which they are due in. Returns false if it gave up.
pub(super) fn explain(history: &[Operation], lives: &[Life]) -> Result<bool, Violation> {
    let mut search = Search::new(history, lives);
    // The states in which a value was chosen, each with the next to try there.
    let (mut choices, mut dead_ends) = (Vec::new(), HashSet::new());
    let (mut state, mut furthest) = (State::default(), 0);
    while search.steps < SPARE_STEPS + STEPS_EACH * history.len() {
        let stop = search.advance(&mut state);
        furthest = furthest.max(state.met);
        match stop {
            Stop::Explained => return Ok(true),
            Stop::NeedsValue if !dead_ends.contains(&state) => {
                choices.push((state.next_due, state))
            }
            Stop::NeedsValue | Stop::Stuck => {}
        }
        state = loop {
            let Some((next, from)) = choices.last_mut() else {
                return Err(violation(history, search.deadlines[furthest].0));
            };
            match search.put_in(from, next) {
                Some(state) => break state,
                None => dead_ends.extend(choices.pop().map(|it| it.1)),
            }
        };
    }
    Ok(false)
}

impl<'a> Search<'a> {
    fn new(history: &[Operation], lives: &'a [Life]) -> Self {
        let seen = history.iter().filter_map(|it| {
            let has_value = match it.act {
                Act::PutRefused(_) => true,
                Act::Take(None) | Act::Read(None) => false,
                _ => return None,
            };
            Some((
                it.end,
                Due::Seen {
                    since: it.start,
                    has_value,
                },
            ))
        });
        let own = |(index, it): (_, &Life)| {
            [(it.in_by(), Due::In(index)), (it.out_by(), Due::Out(index))]
        };
        let own = lives
            .iter()
            .enumerate()
            .flat_map(own)
            .filter(|it| it.0 != NEVER);
        let mut deadlines = Vec::from_iter(seen.chain(own));
        deadlines.sort_unstable();
        let mut earliest_put = Vec::from_iter(lives.iter().map(|it| it.put.start));
        for index in (1..lives.len()).rev() {
            earliest_put[index - 1] = earliest_put[index - 1].min(earliest_put[index]);
        }
        Self {
            lives,
            deadlines,
            earliest_put,
            steps: 0,
        }
    }

    /// Meets deadlines for as long as that takes no choice.
    fn advance(&mut self, state: &mut State) -> Stop {
        while let Some(&(time, due)) = self.deadlines.get(state.met) {
            self.steps += 1;
            let is_met = match due {
                Due::In(value) => state.early.contains(&value),
                Due::Out(value) => state.value != Some(value),
                Due::Seen { since, has_value } => {
                    state.value.is_some() == has_value || state.changed > since
                }
            };
            match state.value {
                _ if is_met => state.met += 1,
                Some(value) if self.lives[value].in_until() < time => {
                    (state.value, state.changed) = (None, time)
                }
                Some(_) => return Stop::Stuck,
                None => return Stop::NeedsValue,
            }
            if let (true, Due::In(value)) = (is_met, due) {
                state.early.retain(|&it| it != value);
                state.next_due = value + 1;
            }
        }
        Stop::Explained
    }

    /// The state in which the first value from `next` on that can go in has done so.
    fn put_in(&mut self, from: &State, next: &mut usize) -> Option<State> {
        let time = self.deadlines[from.met].0;
        let is_waiting = |value: &usize| !from.early.contains(value);
        while self
            .earliest_put
            .get(*next)
            .is_some_and(|&start| start < time)
        {
            let (value, life) = (*next, &self.lives[*next]);
            (*next, self.steps) = (value + 1, self.steps + 1);
            // It must be able to leave before any other has to be in.
            let mut others = (from.next_due..self.lives.len())
                .filter(is_waiting)
                .filter(|&it| it != value);
            let fits = others
                .next()
                .is_none_or(|it| life.in_until() < self.lives[it].in_by());
            if life.put.start < time && is_waiting(&value) && fits {
                let mut state = from.clone();
                (state.value, state.changed) = (Some(value), time);
                state
                    .early
                    .insert(state.early.partition_point(|&it| it < value), value);
                return Some(state);
            }
        }
        None
    }
}

/// No order gets past `time`. The zones allowed one, so a put that was refused by then is to blame.
fn violation(history: &[Operation], time: Stamp) -> Violation {
    let refused = history
        .iter()
        .filter(|it| matches!(it.act, Act::PutRefused(_)) && it.end <= time);
    let start = refused.max_by_key(|it| it.end).map_or(time, |it| it.start);
    let earlier = history
        .iter()
        .filter(|it| it.end < start)
        .max_by_key(|it| it.start);
    let during = history
        .iter()
        .filter(|it| it.end > start && it.start < time);
    let what = "a value was refused, though no order lets its key have one then";
    Violation::new(what, earlier.into_iter().chain(during))
}
