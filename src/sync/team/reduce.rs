//! Combining the members' values in the order of their indexes.
//!
//! Each member offers its value before a wait and finds the result in its place after it. The last to
//! arrive folds them in between, so no lock here is contended. If that one has no value, as when it
//! is leaving, the first to look afterwards folds them instead.

use super::failure::{discard, lock};
use crate::sync::shim::sync::Mutex;
use crate::sync::wait::Padded;
use std::any::{Any, type_name};
use std::mem;

#[derive(Default)]
struct Place {
    /// The round in which the value was offered, until the result replaces it.
    offered_in: Option<u64>,
    /// An `Option<T>`, whose box serves every later value of that type.
    value: Option<Box<dyn Any + Send>>,
}

impl Place {
    fn value<T: 'static>(&mut self) -> Option<&mut Option<T>> {
        self.value.as_mut()?.downcast_mut()
    }
}

pub(super) struct Offers {
    places: Box<[Padded<Mutex<Place>>]>,
    /// Held for a fold after the wait. It is true if one has panicked.
    is_spoilt: Mutex<bool>,
}

impl Offers {
    pub(super) fn new(members: usize) -> Self {
        Self {
            places: (0..members).map(|_| Padded(Mutex::default())).collect(),
            is_spoilt: Mutex::default(),
        }
    }

    pub(super) fn offer<T: Send + 'static>(&self, index: usize, round: u64, value: T) {
        let mut place = lock(&self.places[index]);
        place.offered_in = Some(round);
        match place.value() {
            Some(old) => *old = Some(value),
            None => place.value = Some(Box::new(Some(value))),
        }
    }

    /// Puts the result in the place of each offer. All of the round's must have been made.
    pub(super) fn fold<T: Clone + 'static>(&self, round: u64, combine: impl Fn(T, T) -> T) {
        let offers = || {
            let places = self.places.iter().map(|place| lock(place));
            places.filter(|place| place.offered_in == Some(round))
        };
        let values = offers().filter_map(|mut place| match place.value() {
            Some(value) => value.take(),
            None => panic!("not all members reduce a value of {}", type_name::<T>()),
        });
        let result = values.reduce(combine);
        for mut place in offers() {
            *place.value().expect("its type was checked") = result.clone();
            place.offered_in = None;
        }
    }

    /// For a member whose round has ended. None if a fold has panicked.
    pub(super) fn result<T: Clone + 'static>(
        &self,
        index: usize,
        round: u64,
        combine: impl Fn(T, T) -> T,
    ) -> Option<T> {
        let place = || lock(&self.places[index]);
        let mut own = place();
        if own.offered_in.is_none() {
            return own.value()?.take();
        }
        drop(own);
        let mut is_spoilt = lock(&self.is_spoilt);
        if place().offered_in.is_some() && !mem::replace(&mut *is_spoilt, true) {
            self.fold(round, combine);
            *is_spoilt = false;
        }
        let mut place = place();
        place.offered_in.is_none().then(|| place.value()?.take())?
    }

    /// Drops whatever a failed run has left.
    pub(super) fn clear(&self) {
        *lock(&self.is_spoilt) = false;
        let take = |place: &Padded<_>| mem::take::<Place>(&mut lock(place));
        self.places.iter().map(take).for_each(discard);
    }
}
