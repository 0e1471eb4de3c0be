//! The `ship` workload: the same threads play game after game, and each is replayed afterwards.

use super::faults::WRONG_GAME;
use crate::race::Workload;
use crate::ship::{self, Card, Exchange, Game, PLAYERS, Player, Surroundings};
use crate::signals::Latch;
use crate::trial::{Conditions, Control, Ending, Failure, Measurement, Meter, watchdog};
use crossbeam::utils::CachePadded;

pub(super) static WORKLOAD: Workload =
    Workload::new("ship", PLAYERS, "each game against a replay on one thread");

impl Surroundings for Meter<'_> {
    #[inline]
    fn should_stop(&self) -> bool {
        self.should_stop()
    }

    #[inline]
    fn passed(&mut self, _: u64, _: Card) {
        self.round();
    }

    #[inline]
    fn lingers(&self) -> bool {
        self.has_work()
    }
}

pub(super) fn trial<E: Exchange>(
    conditions: &Conditions,
    interrupt: &Latch,
) -> Result<Measurement, Failure> {
    let seed = conditions.seed;
    let game = move |number: usize| Game {
        seed,
        number: number as u64,
    };
    let (shared, ending) = (conditions.clone(), CachePadded::<Ending>::default());
    let work = move |seat, mut exchange: E, control: &Control| {
        let meet = || {
            (0..=exchange.lag()).for_each(|_| _ = exchange.pass(0));
            seat == 0
        };
        let mut meter = Meter::start(&shared, seat, control, meet);
        let mut player = Player {
            seat,
            exchange,
            ending: &ending,
        };
        let mut finishes = Vec::new();
        loop {
            let finish = player.play(game(finishes.len()), &mut meter);
            finishes.push(finish);
            if finish.end.stop {
                // Seats that lag behind still have work to do, which belongs in the time.
                (0..player.exchange.lag()).for_each(|_| _ = player.exchange.pass(0));
                return Ok((meter.read(), finishes));
            }
        }
    };
    let results = watchdog::run(conditions, interrupt, (E::circle, E::LAUNCH), work)?;
    let (readings, finishes): (Vec<_>, Vec<_>) = results.into_iter().unzip();
    for number in 0..finishes[0].len() {
        // The seats agreed that no earlier game was the last, so each has this one too.
        let seats: Vec<_> = finishes.iter().map(|seat| seat[number]).collect();
        ship::check(game(number), &seats)
            .map_err(|mismatch| WRONG_GAME.in_round(mismatch.round))?;
    }
    Ok(Measurement::of(&readings))
}
