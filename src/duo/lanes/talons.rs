//! Each lane's talon. Its next few cards wait in a queue, so that all lanes can draw together.

use super::cards::{Card, Heap};
use super::table::Middle;
use super::vector::{Each, EachExt, LANES, Which, Wide, four, list, one_in};
use crate::duo::cards::Cards;
use crate::duo::engine::{Dice, Talon};
use fearless_simd::prelude::*;

pub(super) struct Talons<S: Simd> {
    /// Cards' indexes, a byte to each and the first lowest.
    queue: Wide<S>,
    /// How many cards the queue was given, and how many of them have been drawn. The talon still has all.
    queued: Each<S>,
    taken: Each<S>,
    /// How many cards the talon had when the queue was filled.
    stock: Each<S>,
    /// Shuffles of a single card, each of which owes the talon's dice a roll.
    skipped: Each<S>,
    talons: [Talon; LANES],
}

impl<S: Simd> Talons<S> {
    #[inline(always)]
    pub(super) fn new(simd: S) -> Self {
        let (zero, empty) = (
            Each::splat(simd, 0),
            Talon::of(Cards::default(), Dice::new(0)),
        );
        Self {
            queue: Wide::of(zero),
            queued: zero,
            taken: zero,
            stock: zero,
            skipped: zero,
            talons: std::array::from_fn(|_| empty.clone()),
        }
    }

    /// The lane cannot draw before the next `top_up`.
    #[inline(always)]
    pub(super) fn put(&mut self, lane: usize, talon: &Talon) {
        self.talons[lane].clone_from(talon);
        (self.taken[lane], self.skipped[lane]) = (0, 0);
    }

    #[inline(always)]
    pub(super) fn top_up(&mut self) {
        for lane in 0..LANES {
            self.talons[lane].advance(self.taken[lane].into());
            self.fill_queue(lane);
        }
    }

    #[inline(always)]
    fn fill_queue(&mut self, lane: usize) {
        let talon = &mut self.talons[lane];
        let (cards, count) = talon.peek_several();
        self.queue[lane] = u64::from_le_bytes(cards.map(|card| card.index() as u8));
        (self.queued[lane], self.taken[lane], self.stock[lane]) =
            (count as u16, 0, talon.len() as u16);
    }

    #[inline(always)]
    pub(super) fn draw(&mut self, mut due: Each<S>, hand: &mut Heap<S>, middle: &mut Middle<S>) {
        loop {
            let count = due.min(self.queued - self.taken).min(2);
            if count.is_zero().all_true() {
                break;
            }
            self.draw_from_queue(count, hand);
            due -= count;
        }
        if due.is_zero().all_true() {
            return;
        }
        let is_due = !due.is_zero();
        let is_served = self.draw_last_card(is_due, hand, middle);
        for lane in list(is_due & !is_served) {
            self.draw_in_lane(lane, due[lane], hand, middle);
        }
    }

    /// Up to two cards, since a single card and the penalty for one double are nearly all the draws.
    #[inline(always)]
    fn draw_from_queue(&mut self, count: Each<S>, hand: &mut Heap<S>) {
        let (Wide(queue), Wide(gone)) = (self.queue, Wide::of(self.taken * 8 & 63));
        let [next_two, ..] = Wide(four!(|part| queue[part] >> gone[part])).quarters();
        hand.add(Card::from_index(next_two & 0xff, !count.is_zero()).alone());
        hand.add(Card::from_index(next_two >> 8, count.simd_eq(2)).alone());
        self.taken += count;
    }

    /// Weak strategies hoard the deck, and then most draws find one buried card or none. That needs no
    /// shuffle, and the rest of the draw is forgiven. Returns where it was so.
    #[inline(always)]
    fn draw_last_card(
        &mut self,
        is_due: Which<S>,
        hand: &mut Heap<S>,
        middle: &mut Middle<S>,
    ) -> Which<S> {
        let discarded = middle.discards.len();
        let lanes = is_due & self.taken.simd_eq(self.stock) & discarded.is_below(3);
        let mut buried = middle.discards;
        buried.remove(middle.top.alone());
        hand.add(buried.once.only_in(lanes));
        middle.discards.remove(buried.once.only_in(lanes));
        self.skipped += one_in(lanes & discarded.simd_eq(2));
        lanes
    }

    /// Goes past the queue, or reshuffles.
    #[inline(always)]
    fn draw_in_lane(&mut self, lane: usize, due: u16, hand: &mut Heap<S>, middle: &mut Middle<S>) {
        let (talon, mut discards) = (&mut self.talons[lane], middle.discards.get(lane));
        talon.advance(self.taken[lane].into());
        talon.skip_shuffles(std::mem::take(&mut self.skipped[lane]).into());
        let (drawn, _) = talon.draw_several(due.into(), &mut discards, middle.top.get(lane));
        hand.put(lane, hand.get(lane).with(drawn));
        middle.discards.put(lane, discards);
        self.fill_queue(lane);
    }
}
