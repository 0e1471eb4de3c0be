//! Combining the members' values in the order of their indexes.
//!
//! Each member and each node has a place. A member offers its value before a wait. The last to come to a
//! node gathers the values below it into that node's place, and at the root folds them. On its way back it
//! hands the result down, so the cache misses grow only with the depth of the tree and no lock is contended.
//!
//! That one may have no value, as when it is leaving, or a poisoning may release a waiter before it. A
//! member that then finds no result in its place does what is left itself.

use super::failure::{discard, lock};
use crate::sync::shim::sync::Mutex;
use crate::sync::wait::Padded;
use std::any::{Any, type_name};
use std::mem;
use std::ops::Range;

#[derive(Clone, Copy, Default, PartialEq)]
enum Content {
    #[default]
    Nothing,
    /// Of that round. The values may have gone up already, but the result is due here.
    Offer(u64),
    Result,
}

/// One value needs no further allocation, and a small one lies on one cache line.
#[repr(align(64))]
struct Values<T> {
    first: Option<T>,
    rest: Vec<T>,
}

#[derive(Default)]
struct Place {
    content: Content,
    /// A `Values<T>`, whose box serves every later value of that type.
    values: Option<Box<dyn Any + Send>>,
}

impl Place {
    #[inline]
    fn values<T: 'static>(&mut self) -> Option<&mut Values<T>> {
        self.values.as_mut()?.downcast_mut()
    }

    #[inline]
    fn push<T: Send + 'static>(&mut self, value: T) {
        match self.values() {
            Some(Values {
                first: Some(_),
                rest,
            }) => rest.push(value),
            Some(Values { first, .. }) => *first = Some(value),
            None => {
                let (first, rest) = (Some(value), Vec::new());
                self.values = Some(Box::new(Values { first, rest }));
            }
        }
    }

    #[inline]
    fn take_result<T: 'static>(&mut self) -> Option<T> {
        (self.content == Content::Result).then_some(())?;
        self.content = Content::Nothing;
        self.values()?.first.take()
    }
}

pub(super) struct Offers {
    /// The members' and then the nodes', with the root's last.
    places: Box<[Padded<Mutex<Place>>]>,
    /// The places just below each.
    children: Box<[Range<usize>]>,
    /// Held for a fold after the wait. It is true if one has panicked.
    is_spoilt: Mutex<bool>,
}

/// One member's part in one round's reduction.
pub(super) struct Reduction<'a, T> {
    pub(super) offers: &'a Offers,
    pub(super) round: u64,
    pub(super) combine: &'a dyn Fn(T, T) -> T,
}

impl Offers {
    pub(super) fn new(children: Box<[Range<usize>]>) -> Self {
        Self {
            places: children.iter().map(|_| Padded(Mutex::default())).collect(),
            children,
            is_spoilt: Mutex::default(),
        }
    }

    #[inline]
    fn root(&self) -> usize {
        self.places.len() - 1
    }

    /// Drops whatever a failed run has left.
    pub(super) fn clear(&self) {
        *lock(&self.is_spoilt) = false;
        let take = |place: &Padded<_>| mem::take::<Place>(&mut lock(place));
        self.places.iter().map(take).for_each(discard);
    }
}

impl<T: Clone + Send + 'static> Reduction<'_, T> {
    #[inline]
    pub(super) fn offer(&self, member: usize, value: T) {
        let mut place = lock(&self.offers.places[member]);
        place.content = Content::Offer(self.round);
        place.push(value);
    }

    /// For the last to come to `node`. All of the round's offers below it must have been made.
    pub(super) fn gather(&self, node: usize) {
        if node == self.offers.root() {
            let mut result = None;
            self.take_below(node, &mut |value| {
                result = Some(match result.take() {
                    Some(so_far) => (self.combine)(so_far, value),
                    None => value,
                });
            });
            result.inspect(|result| self.hand_down(node, result));
        } else {
            let mut place = lock(&self.offers.places[node]);
            place.content = Content::Offer(self.round);
            self.take_below(node, &mut |value| place.push(value));
        }
    }

    /// For whoever gathered at `node`, once the round has ended.
    pub(super) fn scatter(&self, node: usize) {
        if !self.pass_on(node) {
            self.catch_up(node);
            self.pass_on(node);
        }
    }

    /// For a member whose round has ended. None if a fold has panicked.
    #[inline]
    pub(super) fn result(&self, member: usize) -> Option<T> {
        let take = || lock(&self.offers.places[member]).take_result();
        take().or_else(|| {
            self.catch_up(member);
            take()
        })
    }

    fn take_below(&self, node: usize, take: &mut impl FnMut(T)) {
        for child in self.offers.children[node].clone() {
            let mut place = lock(&self.offers.places[child]);
            if place.content != Content::Offer(self.round) {
                drop(place);
                self.take_below(child, take);
            } else if let Some(Values { first, rest }) = place.values() {
                (first.take().into_iter().chain(rest.drain(..))).for_each(&mut *take);
            } else {
                panic!("not all members reduce a value of {}", type_name::<T>());
            }
        }
    }

    /// Puts `result` in each nearest place below `node` where it is due.
    fn hand_down(&self, node: usize, result: &T) {
        for child in self.offers.children[node].clone() {
            let mut place = lock(&self.offers.places[child]);
            if place.content == Content::Offer(self.round) {
                place.push(result.clone());
                place.content = Content::Result;
            } else {
                drop(place);
                self.hand_down(child, result);
            }
        }
    }

    /// Returns whether `node` had the result. Its lock is held throughout, so whoever finds none there
    /// finds it below.
    fn pass_on(&self, node: usize) -> bool {
        let mut place = lock(&self.offers.places[node]);
        let result = place.take_result();
        result
            .inspect(|result| self.hand_down(node, result))
            .is_some()
    }

    /// Folds, unless that is done, and brings the result down to `place`.
    #[cold]
    fn catch_up(&self, place: usize) {
        let mut is_spoilt = lock(&self.offers.is_spoilt);
        if !mem::replace(&mut *is_spoilt, true) {
            self.gather(self.offers.root());
            *is_spoilt = false;
        }
        drop(is_spoilt);
        let parent =
            |&child: &usize| (self.offers.children.iter()).position(|it| it.contains(&child));
        let above = Vec::from_iter(std::iter::successors(parent(&place), parent));
        above
            .into_iter()
            .rev()
            .for_each(|node| _ = self.pass_on(node));
    }
}
