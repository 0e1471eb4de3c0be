//! What the turns so far suggest about a hidden hand.

use crate::duo::cards::{Card, Cards, Face, Mask};
use crate::duo::engine::{Dice, Event, HAND_SIZE};
use crate::sys::cpu::Bits;

/// Clues are kept for this many of a hand's cards. A larger hand is no threat.
const TRACKED: usize = 24;

/// What a player leaves unplayed says something of the cards that it held then, and nothing of
/// those that it draws later, so the clues are kept card by card.
#[derive(Clone, Copy, Default)]
pub(super) struct Belief {
    /// For each card of the hand, oldest first, what it is thought not to be.
    ruled_out: [Mask; TRACKED],
    /// How many more cards the player holds than it was dealt.
    growth: isize,
    style: Style,
}

/// How a player is assumed to choose. Each card that it was thought to lack moves it down a step.
#[derive(Clone, Copy, Default)]
enum Style {
    /// Plays whenever it can, a wild card only if it must, and a joker only for want of a block.
    #[default]
    Thrifty,
    /// Plays whenever it can.
    Eager,
    Unknown,
}

impl Style {
    /// The cards that such a player would sooner have played.
    fn passed_over(self, event: &Event) -> Mask {
        match (self, event.played.map(Card::face)) {
            (Self::Thrifty | Self::Eager, None) => event.allowed,
            (Self::Thrifty, Some(Face::Block)) => event.allowed & !Mask::WILD,
            (Self::Thrifty, Some(Face::Joker)) => event.allowed & !Mask::face(Face::Joker),
            _ => Mask::NONE,
        }
    }

    fn contradicted(self) -> Self {
        match self {
            Self::Thrifty => Self::Eager,
            Self::Eager | Self::Unknown => Self::Unknown,
        }
    }
}

impl Belief {
    /// Takes in one of this player's turns.
    pub(super) fn update(&mut self, event: &Event) {
        if let Some(card) = event.played {
            self.forget(Mask::card(card));
            self.growth -= 1;
        }
        let (held, passed_over) = (self.held(), self.style.passed_over(event));
        for ruled_out in &mut self.ruled_out[..held] {
            *ruled_out = *ruled_out | passed_over;
        }
        self.growth += event.drew as isize;
    }

    /// Takes a hand of `size` out of `pool`, in keeping with the clues as far as the pool allows.
    #[inline(always)]
    pub(super) fn sample(
        &self,
        size: usize,
        pool: &mut Cards,
        dice: &mut Dice,
        bits: impl Bits,
    ) -> Cards {
        let mut hand = Cards::default();
        for age in 0..size {
            let ruled_out = self.ruled_out.get(age).copied().unwrap_or_default();
            let likely = (pool.distinct() & !ruled_out).or(Mask::ALL);
            let card = pool.within(likely).pick(dice.roll() as u32, bits);
            pool.remove(card);
            hand.add(card);
        }
        hand
    }

    /// Drops the oldest card that could have been `played`.
    fn forget(&mut self, played: Mask) {
        let held = &self.ruled_out[..self.held()];
        match held.iter().position(|ruled_out| !ruled_out.meets(played)) {
            Some(age) => {
                self.ruled_out.copy_within(age + 1.., age);
                self.ruled_out[TRACKED - 1] = Mask::NONE;
            }
            None => {
                self.ruled_out.fill(Mask::NONE);
                self.style = self.style.contradicted();
            }
        }
    }

    fn held(&self) -> usize {
        HAND_SIZE.saturating_add_signed(self.growth).min(TRACKED)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::duo::cards::Colour;
    use crate::duo::engine::Action;
    use crate::sys::cpu::Portable;

    /// A turn on which any red card would have fitted.
    fn on_red(played: Option<Card>) -> Event {
        Event {
            turn: 1,
            seat: 0,
            action: played.map_or(Action::Draw, |_| Action::Play),
            played,
            wish: None,
            drew: usize::from(played.is_none()),
            reshuffled: false,
            forgiven: 0,
            allowed: Mask::colour(Colour::Red) | Mask::WILD,
        }
    }

    /// The most red number cards in any of many guesses at the hand.
    fn most_red(belief: &Belief) -> usize {
        let guess = |key| {
            let mut pool = Cards::DECK.within(!Mask::WILD);
            let hand = belief.sample(belief.held(), &mut pool, &mut Dice::new(key), Portable);
            assert_eq!(hand.len(), belief.held());
            hand.of_colour(Colour::Red).len()
        };
        (0..200).map(guess).max().unwrap()
    }

    #[test]
    fn a_pass_rules_out_what_fitted_until_the_player_shows_otherwise() {
        let red = |number| Some(Card::new(Colour::Red, Face::Number(number)));
        let mut belief = Belief::default();
        belief.update(&on_red(None));
        assert_eq!(most_red(&belief), 1, "only the card just drawn can be red");
        belief.update(&on_red(red(1)));
        assert_eq!(most_red(&belief), 0);
        belief.update(&on_red(red(2)));
        assert!(most_red(&belief) > 1);
    }

    #[test]
    fn a_spent_wild_card_rules_out_the_tame_ones_that_fitted() {
        let mut belief = Belief::default();
        belief.update(&on_red(Some(Card::new(Colour::Blue, Face::Joker))));
        assert_eq!(most_red(&belief), 0);
    }
}
