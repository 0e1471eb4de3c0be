//! The `map` workload: gets, and equal numbers of inserts and removes, on keys that all threads share.

use super::keys::Keys;
use super::{KEYS, MapBackend, READS};
use crate::random::{Quick, Stream, split, term};
use crate::trial::operator::{Operator, Unwatched, Watch};
use crate::trial::{Conditions, Failure, Fault};
use std::hint::select_unpredictable;

const FOREIGN: Fault = Fault("wrong value: a key gave one that was never inserted under it");
const REFUSED: Fault = Fault("no room: a map that was under half full refused new keys");
const LOST: Fault = Fault("lost entry: fewer are left than were inserted and not removed");
const REVIVED: Fault = Fault("extra entry: more are left than were inserted and not removed");
const CHANGED: Fault =
    Fault("changed entry: those that are left are not those that were inserted and not removed");

/// So many operations in a row all read or all write, each on a key of its own. A draw for each would
/// cost a mispredicted branch, which is several times all the rest of the harness.
const BURST: usize = 8;

#[derive(Clone, Copy)]
pub(super) enum Method {
    Get,
    Insert,
    Remove,
}

/// The share of gets, out of 2^32.
#[derive(Clone, Copy)]
pub(super) struct Reads(u64);

impl Reads {
    pub(super) fn new(share: f64) -> Self {
        Self((share * (1u64 << 32) as f64) as u64)
    }

    #[inline(always)]
    pub(super) fn method(self, bits: u64) -> Method {
        let write = select_unpredictable(bits.is_multiple_of(2), Method::Insert, Method::Remove);
        select_unpredictable(bits >> 32 < self.0, Method::Get, write)
    }
}

pub(super) struct Mix<M> {
    map: M,
    keys: Keys,
    reads: Reads,
    random: Quick,
    /// A value is a number that no other has, above the bits of its key.
    number: u64,
    stride: u64,
    /// Of its inserts, less those of its removes.
    entries: i64,
    checksum: u64,
    /// Has one of a key's bits set, if a value was not its key's.
    foreign: u64,
}

impl<M: MapBackend> Operator for Mix<M> {
    fn team(conditions: &Conditions) -> Result<Vec<Self>, Failure> {
        let (keys, reads) = (Keys::under(conditions), Reads::new(conditions.get(&READS)));
        let unit = keys.count.next_power_of_two();
        let mix = |(thread, map)| Self {
            map,
            keys: keys.clone(),
            reads,
            random: Stream::new(conditions.seed, &[1, thread as u64]).quick(),
            number: thread as u64 * unit,
            stride: conditions.threads as u64 * unit,
            entries: 0,
            checksum: 0,
            foreign: 0,
        };
        let handles = M::handles(conditions.threads, keys.count as usize);
        let mut team = Vec::from_iter(handles.into_iter().enumerate().map(mix));
        team.first_mut().ok_or(Fault::TEAM)?.prefill()?;
        Ok(team)
    }

    #[inline(always)]
    fn operate<W: Watch>(&mut self, watch: &W) -> bool {
        let key = self.keys.draw(&mut self.random);
        match self.reads.method(self.random.bits()) {
            Method::Get => self.get(key, watch),
            Method::Insert => self.insert(key, watch),
            Method::Remove => self.remove(key, watch),
        }
        true
    }

    #[inline(always)]
    fn burst(&mut self) -> u64 {
        let method = self.reads.method(self.random.bits());
        let pairs: [_; BURST / 2] = self.keys.draw_pairs(&mut self.random);
        match method {
            Method::Get => pairs
                .as_flattened()
                .iter()
                .for_each(|&key| self.get(key, &Unwatched)),
            Method::Insert | Method::Remove => pairs.iter().for_each(|&[new, old]| {
                self.insert(new, &Unwatched);
                self.remove(old, &Unwatched);
            }),
        }
        BURST as u64
    }

    fn check(mut team: Vec<Self>, _: &[u64]) -> Result<(), Failure> {
        let first = &mut team[0];
        for key in 0..first.keys.count {
            let value = first.map.get(key);
            first.strike_off(key, value);
        }
        let checksum = team
            .iter()
            .fold(0u64, |sum, it| sum.wrapping_add(it.checksum));
        Err(Failure::from(
            match team.iter().map(|it| it.entries).sum() {
                _ if team
                    .iter()
                    .any(|it| it.foreign % it.keys.count.next_power_of_two() != 0) =>
                {
                    FOREIGN
                }
                1i64.. => LOST,
                ..0 => REVIVED,
                0 if checksum != 0 => CHANGED,
                0 => return Ok(()),
            },
        ))
    }

    fn chores(conditions: &Conditions) -> u64 {
        3 * conditions.get(&KEYS) as u64
    }
}

impl<M: MapBackend> Mix<M> {
    /// The mix leaves each key as likely present as not, so the map starts half full. It is then used for a
    /// while, since one that has only grown may be halfway through a resize, and has no tombstones yet.
    fn prefill(&mut self) -> Result<(), Fault> {
        let count = self.keys.count;
        let any_key = |mix: &mut Self| split(mix.random.bits(), count).0;
        // Each draw has an even chance or better, so these are plenty.
        let mut draws = 0..2 * count + 100;
        while self.entries < count as i64 / 2 {
            draws.next().ok_or(REFUSED)?;
            let key = any_key(self);
            self.insert(key, &Unwatched);
        }
        for _ in 0..count / 2 {
            let (old, new) = (any_key(self), any_key(self));
            self.remove(old, &Unwatched);
            self.insert(new, &Unwatched);
        }
        Ok(())
    }

    #[inline(always)]
    fn get(&mut self, key: u64, watch: &impl Watch) {
        let value: Option<u64> =
            watch.around(M::get as fn(_, _) -> _, |get| get(&mut self.map, key));
        self.foreign |= value.map_or(0, |value| value ^ key);
    }

    #[inline(always)]
    fn remove(&mut self, key: u64, watch: &impl Watch) {
        let value = watch.around(M::remove as fn(_, _) -> _, |remove| {
            remove(&mut self.map, key)
        });
        self.strike_off(key, value);
    }

    #[inline(always)]
    fn insert(&mut self, key: u64, watch: &impl Watch) {
        self.number += self.stride;
        let value = self.number | key;
        if watch.around(M::insert as fn(_, _, _) -> _, |insert| {
            insert(&mut self.map, key, value)
        }) {
            (self.entries, self.checksum) =
                (self.entries + 1, self.checksum.wrapping_add(term(value)));
        }
    }

    #[inline(always)]
    fn strike_off(&mut self, key: u64, value: Option<u64>) {
        if let Some(value) = value {
            (self.entries, self.checksum) =
                (self.entries - 1, self.checksum.wrapping_sub(term(value)));
            self.foreign |= value ^ key;
        }
    }
}
