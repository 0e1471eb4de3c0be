//! Where a team's members meet: a combining tree, which on few or crowded cores is a single node.
//!
//! A member comes to the leaf of its index. The last to come to a node goes on to its parent, and the
//! others wait there. On its way back it releases each node that it passed, so no cache line has more
//! than four threads on it. `round.rs` does that for a wait, and `run.rs` for a fork and a join.

use super::board::Board;
use super::state::{AtomicState, State};
use crate::sync::shim::atomic::AtomicU64;
use crate::sync::shim::{Hint, Machine};
use crate::sync::wait::{EventCount, History, Padded};
use std::ops::Range;

/// The best in the simulation.
const FAN_IN: usize = 4;

#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub(super) members: usize,
    /// Members to a leaf, or None if all meet at the root.
    pub(super) per_leaf: Option<usize>,
    /// Nodes to a parent.
    pub(super) fan_in: usize,
}

impl Shape {
    /// A line is wanted by the cores of a node, however many threads each has. So where cores are shared
    /// the nodes are wider, and fewer levels have to be scheduled on the way down.
    pub(super) fn best(members: usize, machine: Machine) -> Self {
        let fan_in = FAN_IN * members.div_ceil(machine.cores);
        Self {
            members,
            per_leaf: (members > fan_in).then_some(fan_in),
            fan_in,
        }
    }
}

/// In this order, all that a fork or a join touches is on one cache line unless somebody sleeps.
#[repr(C)]
pub(super) struct Node<T> {
    pub(super) state: AtomicState,
    /// The rounds of all earlier runs, and of those below who have left this one.
    pub(super) rounds: AtomicU64,
    /// Written by whoever refills the node.
    pub(super) job: Board<T>,
    /// Members and nodes are numbered as places: the members, the leaves, and each level above them.
    pub(super) place: u32,
    /// The root's is not used.
    parent: u32,
    pub(super) children: Range<u32>,
    pub(super) round_sleepers: EventCount,
    pub(super) idle_sleepers: EventCount,
    pub(super) nappers: EventCount,
}

pub(super) struct Tree<T> {
    pub(super) root: Padded<Node<T>>,
    /// The other nodes, by their places.
    lower: Box<[Padded<Node<T>>]>,
    per_leaf: usize,
    pub(super) members: usize,
    pub(super) cores: usize,
    /// The threads' habits differ from wait to wait and from run to run, so each has a history.
    pub(super) round_history: History,
    pub(super) run_history: History,
    pub(super) sleeping_caller: Padded<EventCount>,
    /// Where the caller last ran. Relaxed: it only steers a guess.
    pub(super) caller_cpu: Hint,
}

/// One member's place in the tree.
pub(super) struct Seat {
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
    pub(super) fn new(index: usize) -> Self {
        Self {
            index,
            runs: 0,
            round: None,
            emptied: 0,
        }
    }

    #[inline]
    pub(super) fn begin_run(&mut self) {
        (self.runs, self.round) = (self.runs + 1, None);
    }
}

impl<T: Copy + PartialEq> Tree<T> {
    pub(super) fn new(shape: Shape, machine: Machine) -> Self {
        let node = |place: usize, children: Range<usize>| Node {
            state: AtomicState::new(State::EMPTY.with_present(children.len() as u64)),
            rounds: AtomicU64::new(0),
            job: Board::new(),
            place: place as u32,
            parent: 0,
            children: children.start as u32..children.end as u32,
            round_sleepers: EventCount::new(),
            idle_sleepers: EventCount::new(),
            nappers: EventCount::new(),
        };
        let Shape {
            members, fan_in, ..
        } = shape;
        let (mut nodes, mut level, mut width) = (Vec::new(), 0..members, shape.per_leaf);
        while let Some(each) = width {
            for first in level.clone().step_by(each) {
                nodes.push(node(
                    members + nodes.len(),
                    first..level.end.min(first + each),
                ));
            }
            level = level.end..members + nodes.len();
            width = (level.len() > fan_in).then_some(fan_in);
        }
        nodes.push(node(level.end, level));
        for parent in 0..nodes.len() {
            let Node {
                place, children, ..
            } = &nodes[parent];
            let (place, children) = (*place, children.clone());
            for child in children.filter_map(|it| (it as usize).checked_sub(members)) {
                nodes[child].parent = place;
            }
        }
        Self {
            root: Padded(nodes.pop().expect("it was pushed")),
            lower: nodes.into_iter().map(Padded).collect(),
            per_leaf: shape.per_leaf.unwrap_or(members),
            members,
            cores: machine.cores,
            round_history: History::new(0, members, machine),
            run_history: History::new(0, members, machine),
            sleeping_caller: Padded(EventCount::new()),
            caller_cpu: Hint::new(u64::MAX),
        }
    }
}

impl<T> Tree<T> {
    #[inline]
    pub(super) fn is_flat(&self) -> bool {
        self.lower.is_empty()
    }

    #[inline]
    pub(super) fn leaf(&self, seat: &Seat) -> &Node<T> {
        match self.is_flat() {
            true => &self.root,
            false => &self.lower[seat.index / self.per_leaf],
        }
    }

    #[inline]
    pub(super) fn parent(&self, node: &Node<T>) -> Option<&Node<T>> {
        let lower = || self.lower.get(node.parent as usize - self.members);
        (!std::ptr::eq(node, &*self.root)).then(|| &**lower().unwrap_or(&self.root))
    }

    /// The root first.
    pub(super) fn nodes(&self) -> impl Iterator<Item = &Node<T>> {
        [&self.root]
            .into_iter()
            .chain(&self.lower)
            .map(|node| &node.0)
    }

    /// The children of each place, in order.
    pub(super) fn families(&self) -> impl Iterator<Item = Range<usize>> {
        let nodes = self.lower.iter().chain([&self.root]);
        let children = nodes.map(|it| it.children.start as usize..it.children.end as usize);
        std::iter::repeat_n(0..0, self.members).chain(children)
    }
}
