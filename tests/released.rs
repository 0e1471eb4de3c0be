//! A program written against the whole public API of release e739d1f. Add to it, and never edit it.

use croupier::{Barrier, BarrierWaitResult, Poisoned};
use std::error::Error;
use std::fmt::Debug;
use std::panic::{RefUnwindSafe, UnwindSafe};

fn is_plain<T: Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe>() {}

#[test]
fn the_barrier() {
    static BARRIER: Barrier = Barrier::new(1);
    is_plain::<(Barrier, BarrierWaitResult, Poisoned)>();
    let result: BarrierWaitResult = BARRIER.wait();
    assert!(result.is_leader() && BARRIER.wait_checked().unwrap().is_leader());
    BARRIER.poison();
    let error @ Poisoned { .. } = BARRIER.wait_checked().unwrap_err();
    assert_eq!(BARRIER.wait_checked().err(), Some(error));
    let error: Box<dyn Error + Send + Sync> = error.into();
    assert_eq!(error.to_string(), "the barrier is poisoned");
}

#[cfg(feature = "harness")]
mod harness {
    use croupier::duo::{
        Action, Card, Cards, Colour, Dice, Entrant, Error, Event, Face, Move, Offence, Outcome,
        Strategy, View, play_round,
    };
    use croupier::{Backend, Harness};
    use std::fmt::{Debug, Display};
    use std::hash::Hash;
    use std::process::ExitCode;
    use std::time::Duration;

    struct Alone;

    impl Backend for Alone {
        const SPINS_ONLY: bool = true;

        fn team(threads: usize) -> Vec<Self> {
            (0..threads).map(|_| Self).collect()
        }

        fn wait(&mut self) -> bool {
            true
        }

        fn launch(threads: usize, worker: &(dyn Fn(usize) + Sync)) -> std::io::Result<()> {
            (0..threads).for_each(worker);
            Ok(())
        }
    }

    /// Asks the view and the events for everything.
    struct Curious;

    impl Strategy for Curious {
        fn choose(&mut self, view: &View<'_>, dice: &mut Dice) -> Move {
            let (seat, next): (usize, usize) = (view.seat(), view.next_seat());
            assert_eq!((view.players(), seat + next), (2, 1));
            let hidden = view.hand_size(next) + view.talon_size();
            assert_eq!(view.unseen().len(), hidden);
            assert!(view.discards().count(view.top()) > 0 && view.turn() <= view.max_turns());
            assert_eq!((view.pauses(seat), view.score(seat)), (0u32, 0u32));
            assert_eq!(view.pending_draw() * view.pending_pause(), 0u32);
            assert!(view.hand().of_colour(view.colour()).points() <= view.hand().points());
            assert!(format!("{view:?}").starts_with("View"));
            let playable: Cards = view.playable();
            let card = playable.iter().nth(dice.clone().below(playable.len()));
            assert_eq!(card.is_none(), playable.is_empty());
            card.map_or(Move::PASS, |card| Move::play(card).naming(Colour::Green))
        }

        fn observe(&mut self, event: &Event) {
            let Event {
                turn,
                seat,
                action,
                played,
                wish,
                drew,
                reshuffled,
                ..
            } = *event;
            assert!(turn >= 1u32 && seat < 2usize && (drew > 0usize || !reshuffled));
            assert_eq!(
                wish.is_some(),
                played.is_some_and(|card| card.face() == Face::Change)
            );
            match action {
                Action::Play => assert!(event.would_have_fitted(played.unwrap())),
                Action::Draw | Action::Penalty | Action::Pause => assert_eq!(played, None),
            }
        }
    }

    #[test]
    fn the_harness() {
        let _: [fn(Harness) -> ExitCode; 1] = [Harness::run];
        let _: Harness = Harness::default();
        let harness = Harness::new()
            .backend::<Alone>("alone")
            // These names were free in that release.
            .backend::<Alone>("crossbeam")
            .backend::<Alone>("spin")
            .backend::<Alone>("croupier")
            .strategy("curious", || Curious);
        let time = harness.time_rounds(("barrier", "alone"), (1, 0), 1000);
        assert!(time.unwrap() > Duration::ZERO);
    }

    #[test]
    fn cards_and_moves() {
        fn is_key<T: Copy + Debug + Eq + Hash + Send + Sync>() {}
        fn shown<T: Display + Ord>(value: T) -> String {
            value.to_string()
        }
        is_key::<(Card, Cards, Colour, Face, Action)>();
        const CHANGE: Card = Card::new(Colour::Red, Face::Change);
        const NAMED: Move = Move::play(CHANGE).naming(Colour::Blue);
        assert_eq!(
            Colour::ALL,
            [Colour::Blue, Colour::Red, Colour::Green, Colour::Yellow]
        );
        assert_eq!(
            [shown(CHANGE), shown(CHANGE.colour()), shown(CHANGE.face())],
            ["red-change", "red", "change"]
        );
        let faces = [Face::Number(3), Face::Joker, Face::Double, Face::Block];
        assert_eq!(
            faces.map(|face| Card::new(Colour::Red, face).points()),
            [3, 50, 20, 50]
        );
        assert_eq!(
            (NAMED.card(), NAMED.wish()),
            (Some(CHANGE), Some(Colour::Blue))
        );
        assert!(NAMED != Move::PASS && Cards::default().is_empty());
    }

    #[test]
    fn rounds_and_their_errors() {
        let (own, eager) = (
            Entrant::new("curious", || Curious),
            Entrant::builtin("eager").unwrap(),
        );
        let Outcome {
            winner,
            points,
            turns,
            ..
        } = play_round(&[&own, &eager.clone()], 1000, 7).unwrap();
        assert!(winner < Some(2) && points > 0u32 && turns > 0u32);
        assert_eq!(
            (own.name(), &*format!("{own:?}")),
            ("curious", "Entrant(\"curious\")")
        );

        assert_eq!(play_round(&[&own], 1, 0), Err(Error::Players(1)));
        assert_eq!(play_round(&[&own; 2], 0, 0), Err(Error::TurnLimit(0)));
        let Err(Error::UnknownStrategy {
            name,
            nearest,
            known,
            ..
        }) = Entrant::builtin("eagr")
        else {
            panic!("there is no such strategy");
        };
        assert!(name == "eagr" && known.contains(&nearest.unwrap()));

        let broken = Entrant::new("broken", || -> Curious { panic!("no") });
        let error = play_round(&[&eager, &broken], 9, 7).unwrap_err();
        let _: &dyn std::error::Error = &error.clone();
        let Error::Misplay {
            strategy,
            seat,
            offence,
            seed,
            round,
            ..
        } = error
        else {
            panic!("{error}");
        };
        assert_eq!(
            (&*strategy, seat, seed, round),
            ("broken", 1usize, 7u64, 1u64)
        );
        assert_eq!(offence, Offence::Panicked("no".into()));
        let card = Card::new(Colour::Red, Face::Joker);
        assert_ne!(Offence::NotHeld(card), Offence::DoesNotFit(card));
    }
}

#[cfg(feature = "harness")]
#[test]
fn a_reader_writer_lock() {
    struct Mine(std::sync::RwLock<()>);

    impl croupier::RwLockBackend for Mine {
        fn new() -> Self {
            Self(Default::default())
        }

        fn read<T>(&self, section: impl FnOnce() -> T) -> T {
            self.0.read().map(|_guard| section()).unwrap()
        }

        fn write<T>(&self, section: impl FnOnce() -> T) -> T {
            self.0.write().map(|_guard| section()).unwrap()
        }
    }
    let harness = croupier::Harness::new().rwlock::<Mine>("mine");
    assert!(
        harness
            .time_rounds(("rwlock", "mine"), (2, 0), 1000)
            .is_ok()
    );
}
