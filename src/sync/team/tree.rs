//! Where a team's members meet: a combining tree, which on few or crowded cores is a single node.
//!
//! A member comes to the leaf of its index. The last to come to a node goes on to its parent, and the
//! others wait there. On its way back it releases each node that it passed, so no cache line has more
//! than four threads on it. `round.rs` does that for a wait, and `run.rs` for a fork and a join.

use super::state::{AtomicState, State};
use crate::sync::shim::atomic::AtomicU64;
use crate::sync::shim::{Hint, Machine};
use crate::sync::wait::{EventCount, History, Padded};

/// The best in the simulation.
const FAN_IN: usize = 4;

pub(super) struct Node {
    pub(super) state: AtomicState,
    pub(super) round_sleepers: EventCount,
    pub(super) idle_sleepers: EventCount,
    pub(super) children: u32,
    /// Its place among the lower nodes, or beyond them for the root. The root's own is not used.
    parent: u32,
}

/// All that a fork or a join of a small team touches, on one cache line.
pub(super) struct Top<T> {
    pub(super) node: Node,
    /// The rounds of all earlier runs, and of those who have left this one.
    pub(super) rounds: AtomicU64,
    pub(super) caller: EventCount,
    pub(super) job: T,
}

pub(crate) struct Tree<T> {
    pub(super) top: Padded<Top<T>>,
    /// The leaves, and then each level above them, but for the root.
    lower: Box<[Padded<Node>]>,
    fan_in: usize,
    pub(super) members: usize,
    /// The threads' habits differ from wait to wait and from run to run, so each has a history.
    pub(super) round_history: History,
    pub(super) run_history: History,
    /// Where the caller last ran. Relaxed: it only steers a guess.
    pub(super) caller_cpu: Hint,
}

/// One member's place in the tree.
pub(crate) struct Seat {
    pub(super) index: usize,
    /// The runs that it has begun.
    pub(super) runs: u64,
    /// The round that it comes to next. It is read from the tree at the first wait of a run.
    pub(super) round: Option<u64>,
    /// How many nodes it left empty at the end of its last run, and so has to refill.
    pub(super) emptied: usize,
}

impl Seat {
    /// A new tree is in the middle of a run, which all of its seats must leave.
    pub(crate) fn new(index: usize) -> Self {
        Self {
            index,
            runs: 0,
            round: None,
            emptied: 0,
        }
    }
}

impl<T> Tree<T> {
    pub(crate) fn new(members: usize, machine: Machine, job: T) -> Self {
        // Each level on the way down has to be scheduled, which takes too long on a shared core.
        let fits = members <= machine.cores;
        Self::with_fan_in(if fits { FAN_IN } else { members }, members, machine, job)
    }

    pub(crate) fn with_fan_in(fan_in: usize, members: usize, machine: Machine, job: T) -> Self {
        let node = |children: usize, parent: usize| Node {
            state: AtomicState::new(State::EMPTY.with_present(children as u64)),
            round_sleepers: EventCount::new(),
            idle_sleepers: EventCount::new(),
            children: children as u32,
            parent: parent as u32,
        };
        let (mut lower, mut below) = (Vec::new(), members);
        while below > fan_in {
            let width = below.div_ceil(fan_in);
            let next_level = lower.len() + width;
            let children = |place| fan_in.min(below - place * fan_in);
            let place = |place| Padded(node(children(place), next_level + place / fan_in));
            lower.extend((0..width).map(place));
            below = width;
        }
        Self {
            top: Padded(Top {
                node: node(below, 0),
                rounds: AtomicU64::new(0),
                caller: EventCount::new(),
                job,
            }),
            lower: lower.into(),
            fan_in,
            members,
            round_history: History::new(0, members, machine),
            run_history: History::new(0, members, machine),
            caller_cpu: Hint::new(u64::MAX),
        }
    }

    #[inline]
    pub(super) fn is_flat(&self) -> bool {
        self.lower.is_empty()
    }

    #[inline]
    pub(super) fn leaf(&self, seat: &Seat) -> &Node {
        match self.is_flat() {
            true => &self.top.node,
            false => &self.lower[seat.index / self.fan_in],
        }
    }

    #[inline]
    pub(super) fn parent(&self, node: &Node) -> Option<&Node> {
        let lower = || self.lower.get(node.parent as usize);
        let root = &self.top.node;
        (!std::ptr::eq(node, root)).then(|| lower().map_or(root, |parent| parent))
    }

    /// The root first.
    pub(super) fn nodes(&self) -> impl Iterator<Item = &Node> {
        let lower = self.lower.iter().map(|node| &node.0);
        [&self.top.node].into_iter().chain(lower)
    }
}
