//! Agreeing on the last wait.
//!
//! A barrier cannot be cancelled: if one thread leaves while another has entered the next wait, that
//! one hangs. So nobody leaves alone. A thread that wants to end *proposes* wait `w` before it
//! enters that wait, and all leave after the earliest wait proposed. A fast thread may already have
//! proposed `w + 1` when a slow one looks after wait `w`, which is why this is a number and no flag.

use crate::sync::shim::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

const WAIT_BITS: u32 = 40;
const LAST_WAIT: u64 = (1 << WAIT_BITS) - 1;

/// The wait, counted from 0, after which a game is over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct End {
    pub(crate) wait: u64,
    /// Somebody asked at this wait to play no further game.
    pub(crate) stop: bool,
}

/// The earliest end proposed, for a run of games of up to 2^40 waits each. The run may start at any
/// game number, but must not cross a multiple of 2^22.
///
/// All accesses are Relaxed: the wait itself orders a proposal before every look that follows it.
#[derive(Default)]
pub(crate) struct Ending {
    /// From the top bit down: the game's tag, `LAST_WAIT` less the wait, and `stop`. So the
    /// greatest value is the earliest end of the latest game, and nothing need ever be reset. Games
    /// alternate between the words, since one thread may start a game before another left the last.
    words: [AtomicU64; 2],
}

impl Ending {
    pub(crate) fn propose(&self, game: u64, end: End) {
        let word = (tag(game) << WAIT_BITS | (LAST_WAIT - end.wait)) << 1 | u64::from(end.stop);
        self.words[game as usize % 2].fetch_max(word, Relaxed);
    }

    /// For a run of one game: proposes to stop after `wait`.
    pub(crate) fn propose_stop(&self, wait: u64) {
        self.propose(0, End { wait, stop: true });
    }

    /// The game's end, if it is at `wait` or before. Final once everyone has entered that wait.
    #[inline]
    pub(crate) fn by(&self, game: u64, wait: u64) -> Option<End> {
        let word = self.words[game as usize % 2].load(Relaxed);
        let end = End {
            wait: LAST_WAIT - (word >> 1 & LAST_WAIT),
            stop: word & 1 == 1,
        };
        (word >> (WAIT_BITS + 1) == tag(game) && end.wait <= wait).then_some(end)
    }
}

/// Never 0, which stands for no proposal.
fn tag(game: u64) -> u64 {
    game % (1 << 22) + 1
}
