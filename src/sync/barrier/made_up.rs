//! For tests: barriers as they would be, from their first round, on a machine other than this one.

use super::{Barrier, Flag, History, Posts, Tree};
use crate::sync::shim::Machine;

#[derive(Clone, Copy)]
pub(crate) struct MadeUp {
    cores: usize,
    relays: bool,
    fan_in: Option<usize>,
    has_posts: bool,
}

impl MadeUp {
    pub(crate) const fn cores(cores: usize) -> Self {
        Self {
            cores,
            relays: false,
            fan_in: None,
            has_posts: false,
        }
    }

    /// It also never yields, so that those who make room are sure to sleep.
    pub(crate) const fn relaying(mut self) -> Self {
        self.relays = true;
        self
    }

    pub(crate) const fn tree(mut self, fan_in: usize) -> Self {
        self.fan_in = Some(fan_in);
        self
    }

    /// For a tree.
    pub(crate) const fn with_posts(mut self) -> Self {
        self.has_posts = true;
        self
    }

    pub(crate) fn barrier(self, n: usize) -> Barrier {
        let machine = Machine {
            cpus: self.cores,
            cores: self.cores,
            is_rationed: false,
        };
        let barrier = Barrier::new(n);
        let mut history = History::new(0, barrier.threads as usize, machine);
        history.policy.relays = self.relays;
        history.policy.may_yield &= !self.relays;
        let posts = self.has_posts.then(|| Posts::new(self.cores));
        let tree = (self.fan_in).map(|fan_in| Tree::new(barrier.threads, fan_in, posts));
        barrier.history.get_or_init(|| Box::new(history));
        barrier.tree.get_or_init(|| Box::new(tree));
        barrier
    }
}

impl Barrier {
    /// Whether anybody has gone to sleep on a core's word, and on the shared one.
    pub(crate) fn core_and_shared_sleepers(&self) -> [bool; 2] {
        let state = self.shared.state.load();
        [Flag::CoreSleepers, Flag::SharedSleepers].map(|flag| state.has(flag))
    }
}
