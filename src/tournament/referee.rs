//! Plays one deal of a table in all its rotations, and counts what happens.

use super::schedule::{Schedule, Seating};
use super::tally::Tally;
use super::totals::Totals;
use super::transcripts::TranscriptSink;
use crate::duo::{self, Deal, Forfeit, Outcome, Setup, Tracker};

/// One thread's part in a table.
pub(super) struct Referee<'a> {
    pub(super) schedule: &'a Schedule,
    pub(super) worker: usize,
    pub(super) tracker: Option<&'a Tracker>,
    pub(super) sink: Option<&'a dyn TranscriptSink>,
    /// The last deal's transcripts, if there is a sink.
    pub(super) text: Vec<u8>,
}

impl Referee<'_> {
    /// After an error, `totals` holds part of the deal.
    pub(super) fn play_deal(&mut self, number: u64, totals: &mut Totals) -> Result<(), duo::Error> {
        let (seating, mut tally) = (self.schedule.seating(number), Tally::default());
        let cards = seating.game().is_none().then(|| seating.cards());
        self.text.clear();
        for rotation in 0..self.schedule.entrants.len() {
            let mut first = seating.setup(rotation, self.tracker);
            first.worker = self.worker;
            let mut round = |setup: &mut Setup<'_>, deal: &Deal| {
                let outcome = self.play_round(&seating, setup, deal, totals)?;
                tally.add_round(&seating, rotation, outcome, totals);
                Ok::<_, duo::Error>(outcome)
            };
            let winner = match &cards {
                Some(cards) => round(&mut first, cards)?.winner,
                None => {
                    let mut game = seating.game().expect("there is a target");
                    while let Some(deal) = game.deal() {
                        game.score(round(&mut game.next(first), &deal)?);
                    }
                    game.winner()
                }
            };
            tally.add_contest(&seating, rotation, winner, totals);
        }
        tally.close(&seating, totals);
        Ok(())
    }

    #[inline]
    fn play_round(
        &mut self,
        seating: &Seating<'_>,
        setup: &mut Setup<'_>,
        deal: &Deal,
        totals: &mut Totals,
    ) -> Result<Outcome, duo::Error> {
        let (schedule, rotation) = (self.schedule, setup.rotation);
        let contest = seating.contest(rotation);
        // Only with --forfeit can anybody be retired.
        let watched = 0..setup.players.len() * usize::from(setup.may_forfeit);
        let entrant = |seat| seating.circle.entrant(rotation, seat);
        for seat in watched.clone() {
            setup.retired[seat] = schedule.strikes[entrant(seat)].is_retired();
        }
        let (outcome, forfeits) = match self.sink {
            None => setup.play(deal)?,
            Some(sink) => {
                let transcript = setup.transcribe(deal);
                sink.encode(&transcript, schedule.offset + contest, &mut self.text);
                (transcript.outcome?, transcript.forfeits)
            }
        };
        for seat in watched {
            let forfeit = forfeits.iter().find(|forfeit| forfeit.seat == seat);
            schedule.strikes[entrant(seat)].note(forfeit.map(|forfeit| &forfeit.offence));
        }
        for Forfeit { seat, offence, .. } in forfeits {
            totals.forfeits[entrant(seat)] += 1;
            if offence.cause() != duo::Cause::Retired {
                let name = setup.players[seat].name();
                let error = duo::Error::misplay(name, seat, offence, deal.seed, setup.round);
                totals.examples.add_forfeit(contest, entrant(seat), &error);
            }
        }
        Ok(outcome)
    }
}
