//! The stop protocol under loom: whenever a stop comes, all leave after the same wait.

use super::Exchange;
use super::{Card, Finish, Game, Hand, Player, Surroundings, check};
use crate::Barrier;
use crate::capi::futex::FutexBarrier;
use crate::kinds::barrier::{contenders::Handle, mailboxes::Mailboxes, ring::Ring};
use crate::testing::model::{explore, explore_with, on_threads};
use crate::trial::{End, Ending, Lobby};

const GAME: Game = Game { seed: 1, number: 0 };

/// Stops when the lobby does, and in any case once it has announced this many rounds.
struct Impatient<'a>(&'a Lobby, u64);

impl Surroundings for Impatient<'_> {
    fn should_stop(&self) -> bool {
        self.1 == 0 || self.0.is_stopping()
    }

    fn passed(&mut self, _: u64, _: Card) {
        self.1 = self.1.saturating_sub(1);
    }
}

/// The dealer starts the lobby and stops it, racing with the players.
fn stopped_by_the_dealer<E: Exchange>() {
    let (lobby, ending) = (Lobby::default(), Ending::default());
    let seats = E::circle(2).into_iter().map(Some);
    let finishes = on_threads([None].into_iter().chain(seats), move |thread, exchange| {
        let Some(exchange) = exchange else {
            lobby.start();
            lobby.stop();
            return None;
        };
        assert!(lobby.wait_for_start());
        let mut player = Player {
            seat: thread - 1,
            exchange,
            ending: &ending,
        };
        Some(player.play(GAME, &mut Impatient(&lobby, 1)))
    });
    assert_eq!(
        check(GAME, &finishes.into_iter().flatten().collect::<Vec<_>>()),
        Ok(())
    );
}

#[test]
fn a_stop_from_the_dealer_is_agreed() {
    explore(2, stopped_by_the_dealer::<Mailboxes<Handle<FutexBarrier>>>);
    explore(2, stopped_by_the_dealer::<Mailboxes<Handle<Barrier>>>);
    explore(2, stopped_by_the_dealer::<Ring>);
}

/// Each seat asks to stop after so many `rounds`, and one round sooner in each further game.
fn stopped_by_the_players<E: Exchange>(rounds: &'static [u64], games: u64) {
    let (lobby, ending) = (Lobby::default(), Ending::default());
    let finishes = on_threads(E::circle(rounds.len()), move |seat, exchange| {
        let mut player = Player {
            seat,
            exchange,
            ending: &ending,
        };
        let play = |number| {
            let patience = rounds[seat].saturating_sub(number);
            player.play(Game { number, ..GAME }, &mut Impatient(&lobby, patience))
        };
        (0..games).map(play).collect::<Vec<_>>()
    });
    for number in 0..games {
        let game: Vec<_> = finishes.iter().map(|own| own[number as usize]).collect();
        assert_eq!(check(Game { number, ..GAME }, &game), Ok(()));
    }
}

#[test]
fn the_earliest_proposal_ends_each_game() {
    explore_with(0, 2, || {
        stopped_by_the_players::<Mailboxes<Handle<Barrier>>>(&[1, 2], 2)
    });
    explore_with(0, 2, || stopped_by_the_players::<Ring>(&[1, 2], 2));
    explore_with(0, 1, || stopped_by_the_players::<Ring>(&[1, 0, 1], 1));
}

/// The smallest game in which the end is learnt late: three seats, of which one asks to stop at once.
#[test]
fn the_ring_s_seats_agree_on_a_stop_that_reaches_them_late() {
    explore_with(0, 2, || {
        let (lobby, ending) = (Lobby::default(), Ending::default());
        let finishes = on_threads(Ring::circle(3), move |seat, exchange| {
            let mut player = Player {
                seat,
                exchange,
                ending: &ending,
            };
            player.play(GAME, &mut Impatient(&lobby, [0, u64::MAX][seat.min(1)]))
        });
        assert_eq!(
            finishes[0].end,
            End {
                wait: 0,
                stop: true
            }
        );
        assert_eq!(check(GAME, &finishes), Ok(()));
    });
}

#[test]
fn a_win_outranks_a_stop_and_an_overrun_is_taken_back() {
    explore(1, || {
        let (lobby, ending) = (Lobby::default(), Ending::default());
        let hands = [
            GAME.hand(0),
            Hand([0, 4, 8, 12, 16, 20, 24].map(Card)),
            GAME.hand(2),
        ];
        let finishes = on_threads(Ring::circle(3), move |seat, exchange| {
            let mut player = Player {
                seat,
                exchange,
                ending: &ending,
            };
            player.play_hand(GAME, hands[seat], &mut Impatient(&lobby, seat as u64))
        });
        assert_eq!(
            finishes,
            hands.map(|hand| Finish {
                end: End {
                    wait: 0,
                    stop: true
                },
                hand
            })
        );
        assert!(finishes[1].sails());
    });
}
