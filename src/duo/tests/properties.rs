//! What holds for any seed and any table.

use crate::duo::engine::{Fault, Layout, Players};
use crate::duo::play::Play;
use crate::duo::{Cards, Deal, Entrant, Event, Move, Setup, View};
use crate::sys::cpu::{Bits, Job, Portable};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

pub(super) fn config() -> Config {
    Config {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

pub(super) fn tables() -> impl Strategy<Value = Vec<Entrant>> {
    let quick = Entrant::builtins().into_iter().filter(|e| !e.is_slow());
    prop::collection::vec(prop::sample::select(quick.collect::<Vec<_>>()), 2..=7)
}

/// Counts the cards after every turn, and the awkward draws that it has seen.
struct Auditor<P> {
    players: P,
    reshuffles_in_mid_draw: u32,
    draws_from_nothing: u32,
    talon_before: usize,
}

impl<P: Players> Players for Auditor<P> {
    fn choose(&mut self, view: View<'_>, bits: impl Bits) -> Result<Move, Fault> {
        self.players.choose(view, bits)
    }

    fn observe(&mut self, event: Event, _: Cards, after: &Layout) -> Result<(), Fault> {
        let talon = after.talon.cards();
        assert_eq!(talon.len(), after.talon.len(), "a third copy in the talon");
        let mut copies = [0; 64];
        let heaps = after.hands.0.into_iter().chain([talon, after.discards]);
        for card in heaps.flatten() {
            copies[card.index() as usize] += 1;
        }
        let mut deck = Cards::DECK.iter();
        assert!(deck.all(|card| copies[card.index() as usize] == 2));
        assert_eq!(copies.iter().sum::<u32>(), 112);

        self.reshuffles_in_mid_draw += u32::from(event.reshuffled && self.talon_before > 0);
        self.draws_from_nothing += u32::from(event.forgiven > 0 && !event.reshuffled);
        self.talon_before = talon.len();
        Ok(())
    }
}

/// Plays a round under audit, and returns the two counts of awkward draws.
fn audit(players: &[&Entrant], seed: u64) -> (u32, u32) {
    let (setup, deal) = (Setup::new(players, 400), Deal::new(seed, 0, players.len()));
    let mut auditor = Auditor {
        players: setup.builtins(&deal),
        reshuffles_in_mid_draw: 0,
        draws_from_nothing: 0,
        talon_before: deal.layout.talon.len(),
    };
    Play(&setup.opening(&deal), &mut auditor)
        .run(Portable)
        .unwrap();
    (auditor.reshuffles_in_mid_draw, auditor.draws_from_nothing)
}

#[test]
fn no_card_is_lost_when_the_talon_runs_out() {
    let cast = ["random", "malicious", "sleepy"].map(|name| Entrant::builtin(name).unwrap());
    for count in 2..=7 {
        let players: Vec<_> = cast.iter().cycle().take(count).collect();
        let audits: Vec<_> = (0..40).map(|seed| audit(&players, seed)).collect();
        assert!(audits.iter().any(|&(in_mid_draw, _)| in_mid_draw > 0));
        assert!(audits.iter().any(|&(_, from_nothing)| from_nothing > 0));
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn all_112_cards_are_always_accounted_for(table in tables(), seed: u64) {
        audit(&table.iter().collect::<Vec<_>>(), seed);
    }

    #[test]
    fn the_fast_the_portable_and_the_transcribed_round_agree(table in tables(), seed: u64) {
        let players: Vec<_> = table.iter().collect();
        let (setup, deal) = (Setup::new(&players, 400), Deal::new(seed, 0, players.len()));
        let portable = Play(&setup.opening(&deal), &mut setup.builtins(&deal)).run(Portable).unwrap();
        prop_assert_eq!(setup.play(&deal), Ok((portable, Vec::new())));
        prop_assert_eq!(setup.transcribe(&deal).outcome, Ok(portable));
    }

    #[test]
    fn rotations_share_the_talon(table in tables(), seed: u64) {
        let players: Vec<_> = table.iter().collect();
        let deal = Deal::new(seed, 0, players.len());
        // Other dice lead to other turns, but the cards must come in the same order.
        let talons = |rotation| {
            let setup = Setup { rotation, ..Setup::new(&players, 400) };
            let turns = setup.transcribe(&deal).turns.into_iter();
            turns.take_while(|turn| !turn.event.reshuffled).map(|turn| turn.talon).collect::<Vec<_>>()
        };
        let (first, second) = (talons(0), talons(1));
        for talon in first {
            let same_size = second.iter().find(|other| other.len() == talon.len());
            prop_assert!(same_size.is_none_or(|&other| other == talon));
        }
    }
}
