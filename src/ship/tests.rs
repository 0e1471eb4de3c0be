use super::Exchange;
use super::replay::Replay;
use super::{Card, Finish, Game, Hand, PLAYERS, Player, Surroundings, check};
use crate::kinds::barrier::{
    channels::Channels, contenders::Handle, mailboxes::Mailboxes, ring::Ring,
};
use crate::kinds::channel::{Crossbeam, Mpsc};
use crate::testing::try_on_threads;
use crate::trial::{End, Ending};
use crate::{capi::futex::FutexBarrier, kinds::barrier::pthread::PthreadBarrier};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::thread;

/// Notes each card that it passes, and asks to stop, or panics, after a number of them.
struct Witness {
    passed: Vec<Card>,
    stops_after: usize,
    panics_after: usize,
}

impl Surroundings for Witness {
    fn should_stop(&self) -> bool {
        self.passed.len() >= self.stops_after
    }

    fn passed(&mut self, round: u64, card: Card) {
        self.passed.push(card);
        assert_eq!(round, self.passed.len() as u64);
        assert_ne!(self.passed.len(), self.panics_after, "a planted panic");
    }
}

type Outcomes = Vec<thread::Result<(Finish, Vec<Card>)>>;

/// The last seat stops or panics as told.
fn play<E: Exchange>(
    game: Game,
    players: usize,
    stops_after: usize,
    panics_after: usize,
) -> Outcomes {
    let ending = Ending::default();
    try_on_threads(E::circle(players), move |seat, exchange| {
        let own = |rounds| {
            if seat == players - 1 {
                rounds
            } else {
                usize::MAX
            }
        };
        let (stops_after, panics_after) = (own(stops_after), own(panics_after));
        let mut witness = Witness {
            passed: Vec::new(),
            stops_after,
            panics_after,
        };
        (
            Player {
                seat,
                exchange,
                ending: &ending,
            }
            .play(game, &mut witness),
            witness.passed,
        )
    })
}

type Play = fn(Game, usize, usize, usize) -> Outcomes;

fn backends() -> Vec<Play> {
    vec![
        play::<Mailboxes<Handle<std::sync::Barrier>>>,
        play::<Mailboxes<Handle<PthreadBarrier>>>,
        play::<Mailboxes<Handle<FutexBarrier>>>,
        play::<Mailboxes<Handle<crate::Barrier>>>,
        play::<Ring>,
        play::<Channels<Mpsc>>,
        play::<Channels<Crossbeam>>,
    ]
}

fn to_the_end(game: Game, players: usize) -> Replay {
    let mut replay = Replay::deal(game, players);
    while !replay.is_won() {
        replay.round(|_, _| {});
    }
    replay
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn cards_are_conserved_and_move_one_seat_to_the_right(seed: u64, players in PLAYERS) {
        let mut replay = Replay::deal(Game { seed, number: 0 }, players);
        let all = |hands: &[Hand]| hands.iter().flat_map(|hand| hand.0).collect::<std::collections::BTreeSet<_>>();
        let dealt = all(&replay.hands);
        prop_assert_eq!(dealt.len(), players * Hand::SIZE);
        for _ in 0..200 {
            let (before, mut passes) = (replay.hands.clone(), Vec::new());
            replay.round(|seat, card| passes.push((seat, card)));
            prop_assert_eq!(&all(&replay.hands), &dealt);
            for (seat, card) in passes {
                prop_assert!(before[seat].0.contains(&card) && replay.hands[(seat + 1) % players].0.contains(&card));
            }
        }
    }

    #[test]
    fn every_backend_equals_the_replay(seed: u64, number in 0..9u64, players in PLAYERS, stops_after in 0..1500usize) {
        let game = Game { seed, number };
        for play in backends() {
            let outcomes = play(game, players, stops_after, usize::MAX).into_iter().map(Result::unwrap);
            let (finishes, traces): (Vec<_>, Vec<_>) = outcomes.unzip();
            prop_assert_eq!(check(game, &finishes), Ok(()));
            let (mut replay, mut expected) = (Replay::deal(game, players), vec![Vec::new(); players]);
            while replay.rounds < finishes[0].end.wait {
                replay.round(|seat, card| expected[seat].push(card));
            }
            prop_assert_eq!(traces, expected);
        }
    }
}

#[test]
fn a_panicking_player_ends_the_game_for_all() {
    let game = Game { seed: 7, number: 0 };
    let rounds = to_the_end(game, 5).rounds as usize;
    for (play, panics_after) in backends()
        .into_iter()
        .flat_map(|play| [(play, 1), (play, rounds)])
    {
        let mut outcomes = play(game, 5, usize::MAX, panics_after);
        assert!(outcomes.pop().unwrap().is_err());
        let ends: Vec<_> = outcomes
            .into_iter()
            .map(|outcome| outcome.unwrap().0.end)
            .collect();
        assert_eq!(ends, [ends[0]; 4]);
        assert!(ends[0].wait <= panics_after as u64 + 3);
    }
}

#[test]
fn a_game_won_on_the_deal_has_no_rounds() {
    let mut games = (0..).map(|seed| Game { seed, number: 0 });
    let game = games.find(|&game| Replay::deal(game, 7).is_won()).unwrap();
    for play in backends() {
        for (finish, passed) in play(game, 7, usize::MAX, usize::MAX).into_iter().flatten() {
            assert_eq!(
                (finish.end, passed),
                (
                    End {
                        wait: 0,
                        stop: false
                    },
                    vec![]
                )
            );
        }
    }
}

#[test]
fn the_check_refuses_each_kind_of_wrong_result() {
    let game = Game { seed: 3, number: 1 };
    let finishes = |replay: &Replay, stop| -> Vec<_> {
        replay
            .hands
            .iter()
            .map(|&hand| Finish {
                end: End {
                    wait: replay.rounds,
                    stop,
                },
                hand,
            })
            .collect()
    };
    let mut replay = to_the_end(game, 4);
    let mut swapped = finishes(&replay, false);
    assert_eq!(check(game, &swapped), Ok(()));
    swapped.swap(2, 3);
    assert!(check(game, &swapped).is_err());
    replay.round(|_, _| {});
    assert!(
        check(game, &finishes(&replay, true)).is_err(),
        "played on past a win"
    );
    assert!(
        check(game, &finishes(&Replay::deal(game, 4), false)).is_err(),
        "ended for no reason"
    );
}

/// Figures from 10,000 games each of an independent simulation.
#[test]
fn games_are_as_long_as_the_rules_make_them() {
    for (players, expected) in [(4, 6100.0), (7, 2300.0)] {
        let rounds = |number| to_the_end(Game { seed: 1, number }, players).rounds as f64;
        let (low, high) = crate::stats::median((0..400).map(rounds))
            .interval()
            .unwrap();
        assert!(
            low < expected && expected < high,
            "{players} players: {low} to {high}"
        );
    }
}

#[test]
fn cards_read_as_people_write_them() {
    assert_eq!(
        Hand([0, 1, 35, 36, 42, 47, 51].map(Card)).to_string(),
        "2♣ 2♦ 10♠ J♣ Q♥ K♠ A♠"
    );
}
