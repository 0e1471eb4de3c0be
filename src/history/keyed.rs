//! Checking a history in which each key has at most one value at a time. Linearizability is compositional,
//! so it goes key by key.
//!
//! A value is surely there from the first end of its operations to their last start. Gibbons and Korach
//! (SIAM J. Comput. 1997) call that its zone, and show that it is enough to find nothing else inside one.
//! That leaves refused puts, which do not say which value they met. Those take a search.

use super::life::{Life, lives};
use super::{Act, Operation, Stamp, Violation, search, shortest};

/// Returns how many of the operations it has cleared, which is all unless a key's search took too long.
pub(crate) fn check(history: &mut [Operation]) -> Result<usize, Violation> {
    history.sort_unstable_by_key(|it| it.key);
    let mut cleared = 0;
    for own in history.chunk_by(|a, b| a.key == b.key) {
        let mut lives = lives(own)?;
        lives.sort_unstable_by_key(Life::in_by);
        check_zones(own, &lives)?;
        cleared += own.len() * usize::from(search::explain(own, &lives)?);
    }
    Ok(cleared)
}

fn check_zones(history: &[Operation], lives: &[Life]) -> Result<(), Violation> {
    let (zoned, fleeting): (Vec<&Life>, Vec<_>) =
        lives.iter().partition(|it| it.in_by() < it.in_until());
    let both = |first: &Life, second: &Life| {
        let (older, newer) = (first.value(), second.value());
        let what = match first.take {
            Some(_) => format!("one key held both {older} and {newer}"),
            None => format!("{older} was never taken, yet its key got {newer} too"),
        };
        Violation::new(what, first.witnesses().chain(second.witnesses()))
    };
    let overlapping = zoned
        .windows(2)
        .filter(|it| it[1].in_by() < it[0].in_until());
    shortest(overlapping.map(|it| both(it[0], it[1])))?;

    let around = |start: Stamp, end: Stamp| {
        let last = zoned[..zoned.partition_point(|it| it.in_by() < start)].last();
        last.filter(|it| end < it.in_until())
    };
    shortest(
        fleeting
            .iter()
            .filter_map(|it| Some(both(around(it.in_until(), it.in_by())?, it))),
    )?;

    let misses = history
        .iter()
        .filter(|it| matches!(it.act, Act::Take(None) | Act::Read(None)));
    shortest(misses.filter_map(|miss| {
        let life = around(miss.start, miss.end)?;
        let what = match life.take {
            Some(_) => format!("a key was found absent while it held {}", life.value()),
            None => format!(
                "{} was never taken, yet its key was found absent",
                life.value()
            ),
        };
        Some(Violation::new(what, life.witnesses().chain([miss])))
    }))
}
