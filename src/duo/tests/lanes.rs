//! The lanes against the engine that plays one round at a time, on each kind of vector that is here.

use super::properties::{config, tables};
use crate::duo::engine::{Layout, Round, State};
use crate::duo::lanes::{Entry, Exit, LONGEST_ROUND, Lanes, MOST_LANES, Rounds};
use crate::duo::{
    Builtin, Deal, Dice, Entrant, Event, Move, Searcher, Setup, Streams, View, play_round,
};
use crate::sys::cpu::{Portable, Vectors};
use proptest::prelude::*;

/// A round part of the way through, and how the other engine ends it.
struct Case {
    state: State,
    layout: Layout,
    strategies: Vec<Builtin>,
    streams: Streams,
    anchor: usize,
    expected: Exit,
}

impl Case {
    /// The seats, the dealer and the anchor all move with the deal's `number`.
    fn new(table: &[Entrant], (seed, number): (u64, u64), earlier: u32, turns: u32) -> Self {
        let (deal, count) = (Deal::new(seed, number, table.len()), table.len());
        let mut dice = Dice::seeded(seed ^ number);
        let players = Vec::from_iter(table.iter().cycle().skip(dice.below(count)).take(count));
        let seats = || Setup::new(&players, 1).builtins(&deal);
        let state = State::opening(deal.top, dice.below(count), 0);
        let mut after = deal.layout.clone();
        let layout = &mut after;
        let mut round = Round { state, layout };
        let mut before = seats();
        // It stops short of any turn that could end the round.
        while round.state.turns < earlier && round.view().hand().len() > 1 {
            round.take_turn(&mut before, Portable).unwrap();
        }
        round.state.max_turns = round.state.turns + turns;
        let (state, layout) = (round.state, round.layout.clone());
        let outcome = round.play_out(&mut seats(), Portable).unwrap();
        let expected = Exit {
            winner: outcome.winner,
            turns: outcome.turns - state.turns,
            held: after.hands.0.into_iter().flatten().collect(),
        };
        assert_eq!(expected.outcome().points, outcome.points);
        Self {
            state,
            layout,
            strategies: players.iter().filter_map(|it| it.as_builtin()).collect(),
            streams: deal.streams,
            anchor: match state.top.is_attack() {
                true => state.seat,
                false => dice.below(count),
            },
            expected,
        }
    }
}

struct Cases<'a> {
    cases: &'a [Case],
    lanes: [usize; MOST_LANES],
    exits: Vec<Option<Exit>>,
}

impl Rounds for Cases<'_> {
    fn next(&mut self, lane: usize) -> Option<Entry<'_>> {
        let case = self.cases.get(self.exits.len())?;
        self.lanes[lane] = self.exits.len();
        self.exits.push(None);
        Some(Entry {
            state: case.state,
            layout: &case.layout,
            strategies: &case.strategies,
            dice: Some((case.streams, 0)),
            anchor: case.anchor,
        })
    }

    fn end(&mut self, lane: usize, exit: Exit) {
        assert_eq!(self.exits[self.lanes[lane]].replace(exit), None);
    }
}

fn assert_the_engines_agree(cases: &[Case]) {
    let strategies = &cases[0].strategies[..];
    let mut distinct = strategies.to_vec();
    distinct.sort_by_key(|&it| it as u8);
    distinct.dedup();
    let columns = &vec![&distinct[..]; strategies.len()];
    for (kind, vectors) in Vectors::all() {
        let mut rounds = Cases {
            cases,
            lanes: [0; _],
            exits: Vec::new(),
        };
        let rounds = &mut rounds;
        vectors.run(Lanes { columns, rounds });
        for (number, case) in cases.iter().enumerate() {
            let exit = rounds.exits[number];
            assert_eq!(exit, Some(case.expected), "round {number}, {kind}");
        }
    }
}

fn table(names: &str) -> Vec<Entrant> {
    Vec::from_iter(names.split(' ').map(|name| Entrant::builtin(name).unwrap()))
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn every_round_ends_the_same_from_any_turn_on(
        table in tables(),
        seed: u64,
        rounds in 1..3 * MOST_LANES as u64,
        earlier in prop_oneof![Just(0), 0..200u32],
        turns in prop_oneof![0..20u32, 20..600u32],
    ) {
        let case = |number| Case::new(&table, (seed, number), earlier, turns);
        assert_the_engines_agree(&Vec::from_iter((0..rounds).map(case)));
    }
}

#[test]
fn rounds_end_the_same_after_reshuffles_and_forgiven_draws() {
    for names in [
        "random sleepy",
        "random sleepy malicious",
        "random sleepy random sleepy random malicious random",
    ] {
        let table = table(names);
        let cases = Vec::from_iter((0..100).map(|number| Case::new(&table, (1, number), 0, 3000)));
        let holds_all = |case: &Case| case.expected.held.len() == 111;
        assert!(cases.iter().any(holds_all), "{names}");
        assert_the_engines_agree(&cases);
    }
}

#[test]
fn the_longest_round_and_the_longest_pause_fit_in_a_lane() {
    let mut case = Case::new(&table("eager eager eager"), (1, 0), 0, LONGEST_ROUND);
    case.layout.pauses.0 = [1 << 16; _];
    let held = case.layout.hands.0.into_iter().flatten().collect();
    case.expected = Exit {
        winner: None,
        turns: LONGEST_ROUND,
        held,
    };
    assert_the_engines_agree(&[case]);
}

/// A searcher that decides with and without lanes.
#[derive(Default)]
struct Twice(Searcher);

impl crate::duo::Strategy for Twice {
    fn choose(&mut self, view: &View<'_>, dice: &mut Dice) -> Move {
        let before = dice.clone();
        let choice = self.0.search(view, dice, None);
        for (_, vectors) in Vectors::all() {
            let mut own = before.clone();
            assert_eq!(self.0.search(view, &mut own, Some(vectors)), choice);
            assert_eq!(own.key(), dice.key());
        }
        choice
    }

    fn observe(&mut self, event: &Event) {
        self.0.observe(event);
    }
}

#[test]
fn the_searcher_makes_the_same_choices() {
    let searcher = Entrant::new("twice", Twice::default);
    let others = table("eager malicious");
    for (count, max_turns) in [(2, 1000), (3, 25), (7, 100)] {
        let others = others.iter().cycle().take(count - 1);
        let players = Vec::from_iter(others.chain([&searcher]));
        assert!(play_round(&players, max_turns, count as u64).unwrap().turns > 10);
    }
}
