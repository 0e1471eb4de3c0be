//! The cards as they lie before the first turn.

use super::{Layout, PerSeat, Streams, Talon, Top};
use crate::duo::cards::Cards;

pub(crate) const HAND_SIZE: usize = 7;
/// How far down the talon is shuffled in advance. Most rounds draw fewer cards than this.
const USUAL_DRAWS: usize = 32;

/// One deal. A tournament replays it once for each rotation of the seats.
pub(crate) struct Deal {
    pub(crate) seed: u64,
    pub(crate) number: u64,
    pub(crate) streams: Streams,
    pub(crate) layout: Layout,
    pub(crate) top: Top,
}

impl Deal {
    /// Deal `number` of `seed`, from 0. These hands are promised never to change.
    #[inline(always)]
    pub(crate) fn new(seed: u64, number: u64, players: usize) -> Self {
        let streams = Streams::new(seed, number);
        let mut talon = Talon::full(streams.talon());
        talon.prepare(players * HAND_SIZE + USUAL_DRAWS);
        let mut hands = PerSeat::default();
        for seat in 0..players {
            hands[seat] = Cards::gather(talon.take(HAND_SIZE).iter().copied());
        }
        let card = talon.take(1)[0];
        Self {
            seed,
            number,
            streams,
            layout: Layout {
                players,
                hands,
                pauses: PerSeat::default(),
                scores: PerSeat::default(),
                talon,
                discards: Cards::gather([card]),
            },
            top: Top::turned_up(card),
        }
    }
}
