//! What `stress` tries on a map: random operations from an empty start, whose history must be linearizable.

use super::keys::Keys;
use super::mix::{Method, Reads};
use super::{MapBackend, READS};
use crate::history::{self, Act, Log, Operation, keyed};
use crate::trial::{Conditions, Control, Failure};
use std::collections::BTreeSet;

/// A history with no writes would pass any map.
const MOST_READS: f64 = 0.95;

pub(super) fn check_one<M: MapBackend>(
    conditions: &Conditions,
    control: &Control,
) -> Result<usize, Failure> {
    let (keys, reads) = (
        Keys::under(conditions),
        Reads::new(conditions.get(&READS).min(MOST_READS)),
    );
    let act = |_, map: &mut M, log: &mut Log| {
        let (key, method) = (keys.draw(&mut log.random), reads.method(log.random.bits()));
        log.add(key, |value| match method {
            Method::Get => Act::Read(map.get(key)),
            Method::Insert if map.insert(key, value) => Act::Put(value),
            Method::Insert => Act::PutRefused(value),
            Method::Remove => Act::Take(map.remove(key)),
        });
    };
    let handles = M::handles(conditions.threads, keys.count as usize);
    let mut team = history::record(conditions, control, handles, act)?;

    let operations = team.iter().flat_map(|it| &it.1.operations);
    let inserted = BTreeSet::from_iter(
        operations
            .filter(|it| matches!(it.act, Act::Put(_)))
            .map(|it| it.key),
    );
    let (map, log) = &mut team[0];
    for key in inserted {
        log.add(key, |_| Act::Read(map.get(key)));
    }
    let mut history = Vec::from_iter(team.into_iter().flat_map(|it| it.1.operations));
    keyed::check(&mut history).map_err(|it| it.into_failure(name))
}

fn name(&Operation { key, act, .. }: &Operation) -> String {
    match act {
        Act::Put(value) => format!("insert({key}, {value}) = true"),
        Act::PutRefused(value) => format!("insert({key}, {value}) = false"),
        Act::Take(value) => format!("remove({key}) = {value:?}"),
        Act::Read(value) => format!("get({key}) = {value:?}"),
    }
}
