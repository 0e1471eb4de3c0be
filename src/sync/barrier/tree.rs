//! A combining tree for threads that have no index, so that many cores need not queue for one line.
//!
//! Each leaf has a few places in every round, and the places add up to the barrier's threads. A thread
//! takes one where it did last time, or else at the next leaf that has room, so a steady team soon
//! settles into a partition. Whoever fills a node goes on to its parent, and from the top to the
//! barrier's own count. No counter is ever reset.
//!
//! A surplus caller that finds every leaf full joins the next round, and may then pass a slower thread
//! on the way up and be counted in its stead. That releases nobody early: it has seen for itself that
//! the round is whole. But it is why the leader is the holder of one fixed place.

use super::lookout::Posts;
use crate::sync::shim::atomic::AtomicU64;
use crate::sync::shim::{current_cpu, thread_local};
use crate::sync::wait::Padded;
use std::cell::Cell;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

/// How many share a node. In the simulation, 2 makes the tree too deep and 4 makes leaves too busy.
pub(super) const FAN_IN: usize = 3;

/// Bounds the memory. Beyond it, leaves have more places.
const MOST_LEAVES: u64 = 256;

thread_local! {
    /// The address of each tree that this thread has used lately, the latest first, and its home leaf there.
    /// A new tree takes over the latest's. Neighbouring CPUs start on the same one, since they share caches.
    static HOMES: Cell<[(usize, usize); 4]> = Cell::new([(0, current_cpu().unwrap_or(0) / FAN_IN); _]);
}

struct Node {
    count: AtomicU64,
    per_round: u64,
    parent: Option<usize>,
}

pub(super) struct Tree {
    /// The leaves, and then each level above them.
    nodes: Vec<Padded<Node>>,
    leaves: usize,
    pub(super) posts: Option<Posts>,
}

/// A thread's place in the tree.
pub(super) struct Place {
    pub(super) is_leader: bool,
    /// Whether it filled the top node, and so must tell the barrier.
    pub(super) reached_top: bool,
}

impl Tree {
    pub(super) fn new(threads: u64, fan_in: usize, posts: Option<Posts>) -> Self {
        let leaves = threads.div_ceil(fan_in as u64).min(MOST_LEAVES);
        let node = |per_round| {
            Padded(Node {
                count: AtomicU64::new(0),
                per_round,
                parent: None,
            })
        };
        let mut nodes: Vec<_> = (0..leaves)
            .map(|leaf| node((threads + leaf) / leaves))
            .collect();
        let mut level = 0..nodes.len();
        while level.len() > 1 {
            for first in level.clone().step_by(fan_in) {
                let (children, parent) = (first..level.end.min(first + fan_in), nodes.len());
                nodes.push(node(children.len() as u64));
                for child in &mut nodes[children] {
                    child.0.parent = Some(parent);
                }
            }
            level = level.end..nodes.len();
        }
        Self {
            nodes,
            leaves: leaves as usize,
            posts,
        }
    }

    /// None if `round` is full. All earlier rounds must be whole.
    pub(super) fn arrive(&self, round: u64) -> Option<Place> {
        let home = self.home(None);
        let arrive = |leaf| Some((leaf, self.arrive_at(leaf, round)?));
        let (leaf, place) = (home..self.leaves).chain(0..home).find_map(arrive)?;
        self.home(Some(leaf));
        Some(place)
    }

    /// The same, but also None if only this thread's home is full.
    pub(super) fn arrive_at_home(&self, round: u64) -> Option<Place> {
        self.arrive_at(self.home(None), round)
    }

    fn arrive_at(&self, leaf: usize, round: u64) -> Option<Place> {
        let is_last = self.nodes[leaf].take_place(round)?;
        Some(Place {
            is_leader: is_last && leaf == 0,
            reached_top: is_last && self.climb(leaf),
        })
    }

    /// The leaf that this thread tries first, which becomes `moved` if that is given.
    fn home(&self, moved: Option<usize>) -> usize {
        HOMES.with(|cell| {
            let (mut homes, tree) = (cell.get(), std::ptr::from_ref(self).addr());
            let known = homes.iter().position(|home| home.0 == tree);
            let leaf = moved.unwrap_or(homes[known.unwrap_or(0)].1 % self.leaves);
            let last = known.unwrap_or(homes.len() - 1);
            homes.copy_within(..last, 1);
            homes[0] = (tree, leaf);
            cell.set(homes);
            leaf
        })
    }

    /// Reports a full node to those above it, and tells whether that filled the top one.
    fn climb(&self, mut full: usize) -> bool {
        while let Some(parent) = self.nodes[full].parent {
            let node = &self.nodes[parent];
            // AcqRel: whoever fills a node carries up what all below it did before arriving.
            if !(node.count.fetch_add(1, AcqRel) + 1).is_multiple_of(node.per_round) {
                return false;
            }
            full = parent;
        }
        true
    }

    /// The arrivals of all rounds so far.
    pub(super) fn arrivals(&self) -> u64 {
        // Relaxed: the figure is only shown.
        let count = |leaf: &Padded<Node>| leaf.count.load(Relaxed);
        self.nodes[..self.leaves].iter().map(count).sum()
    }
}

impl Node {
    /// None if the leaf is full in `round`, and otherwise whether this was its last place.
    fn take_place(&self, round: u64) -> Option<bool> {
        let full = (round + 1) * self.per_round;
        // A guess, because a load would fetch the line once to read it and again to write it.
        let mut count = full - self.per_round;
        while count < full {
            // AcqRel: as in `climb`. Acquire: a surplus caller must see all of the round that it skips.
            match self
                .count
                .compare_exchange(count, count + 1, AcqRel, Acquire)
            {
                Ok(_) => return Some(count + 1 == full),
                Err(found) => count = found,
            }
        }
        None
    }
}
