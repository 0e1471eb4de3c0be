//! Each lane's talon. Its next few cards wait in a queue, so that all lanes can draw together.

use super::cards::{Card, Heap, Middle};
use super::vector::{Conditions, Each, MOST_LANES, Numbers, Which, Wide, four};
use crate::duo::cards::Mask;
use crate::duo::engine::{Dice, Talon};
use fearless_simd::prelude::*;

/// The cards that a queue holds.
const QUEUE: u16 = u64::BITS as u16 / 8;

pub(super) struct Talons<S: Simd> {
    /// They are told of what was drawn only when they have to draw themselves.
    talons: [Talon; MOST_LANES],
    /// How many cards each has, how many of those are shuffled, and how many have been drawn.
    stock: Each<S>,
    ready: Each<S>,
    taken: Each<S>,
    /// Cards' indexes, a byte to each and the first lowest, and how many were taken before them.
    queue: Wide<S>,
    before_queue: Each<S>,
    /// Shuffles of a single card, each of which owes the talon's dice a roll.
    skipped: Each<S>,
}

impl<S: Simd> Talons<S> {
    #[inline(always)]
    pub(super) fn new(simd: S) -> Self {
        let zero = Each::<S>::splat(simd, 0);
        Self {
            talons: std::array::from_fn(|_| Talon::full(Dice::new(0))),
            stock: zero,
            ready: zero,
            taken: zero,
            queue: Wide::of(zero),
            before_queue: zero,
            skipped: zero,
        }
    }

    /// The lane cannot draw before the next `top_up`.
    #[inline(always)]
    pub(super) fn put(&mut self, lane: usize, talon: &Talon) {
        self.talons[lane].clone_from(talon);
        self.take_stock(lane);
    }

    #[inline(always)]
    fn take_stock(&mut self, lane: usize) {
        let talon = &self.talons[lane];
        (self.stock[lane], self.ready[lane]) = (talon.len() as u16, talon.ready() as u16);
        (self.taken[lane], self.skipped[lane]) = (0, 0);
    }

    /// Fills all the queues.
    #[inline(always)]
    pub(super) fn top_up(&mut self) {
        self.before_queue = self.taken;
        for lane in self.ready.is_below(self.queue_end()).list() {
            self.talons[lane].prepare(2 * usize::from(QUEUE));
            self.ready[lane] = self.talons[lane].ready() as u16;
        }
        for lane in 0..Each::<S>::LEN {
            self.queue[lane] = self.talons[lane].peek_several(self.taken[lane].into());
        }
    }

    #[inline(always)]
    fn queue_end(&self) -> Each<S> {
        self.stock.min(self.before_queue + QUEUE)
    }

    #[inline(always)]
    pub(super) fn draw(&mut self, due: Each<S>, hand: &mut Heap<S>, middle: &mut Middle<S>) {
        let due = due - self.draw_from_queue(due, hand);
        if due.is_zero().all_true() {
            return;
        }
        let is_due = !due.is_zero();
        let is_served = self.draw_last_card(is_due, hand, middle);
        for lane in (is_due & !is_served).list() {
            self.draw_in_lane(lane, due[lane], hand, middle);
        }
    }

    /// Up to two cards, since a single card and the penalty for one double are nearly all the draws.
    /// Returns how many.
    #[inline(always)]
    fn draw_from_queue(&mut self, due: Each<S>, hand: &mut Heap<S>) -> Each<S> {
        let count = due.min(self.queue_end() - self.taken).min(2);
        let gone = Wide::<S>::of((self.taken - self.before_queue) << 3 & 63);
        let [next_two, ..] = Wide::<S>(four!(|part| self.queue.0[part] >> gone.0[part])).quarters();
        hand.add(Card::from_index(next_two & 0xff, !count.is_zero()).alone());
        hand.add(Card::from_index(next_two >> 8, count.simd_eq(2)).alone());
        self.taken += count;
        count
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
        self.skipped += (lanes & discarded.simd_eq(2)).to_one();
        lanes
    }

    /// For a long penalty, a queue that has run out, or a reshuffle.
    #[inline(always)]
    fn draw_in_lane(&mut self, lane: usize, due: u16, hand: &mut Heap<S>, middle: &mut Middle<S>) {
        let (talon, mut discards) = (&mut self.talons[lane], middle.discards.get(lane));
        talon.advance(self.taken[lane].into());
        talon.skip_shuffles(self.skipped[lane].into());
        let mut cards = hand.get(lane);
        for _ in 0..due {
            if talon.len() == 0 {
                talon.reshuffle(&mut discards, middle.top.get(lane));
            }
            let Some(card) = talon.draw() else { break };
            cards.add(Mask::card(card));
        }
        hand.put(lane, cards);
        middle.discards.put(lane, discards);
        talon.prepare(usize::from(QUEUE).saturating_sub(talon.ready()));
        (self.queue[lane], self.before_queue[lane]) = (talon.peek_several(0), 0);
        self.take_stock(lane);
    }
}
