//! croupier with the system's and other crates' primitives registered as backends. `compare_peers.sh` builds and runs it.

mod channels;
mod driver;
mod openmp;
mod spin;
mod std_barrier;
mod structures;

use croupier::{Backend, Harness};
use openmp::{GNU, LLVM};
use std::process::ExitCode;

struct Hurdles(hurdles::Barrier);

impl Backend for Hurdles {
    const NAME_IN_CODE: Option<&'static str> = Some("hurdles::Barrier");

    fn team(threads: usize) -> Vec<Self> {
        let barrier = hurdles::Barrier::new(threads);
        (0..threads).map(|_| Self(barrier.clone())).collect()
    }

    fn wait(&mut self) -> bool {
        self.0.wait().is_leader()
    }
}

fn main() -> ExitCode {
    let mut harness = Harness::new()
        .backend::<Hurdles>("hurdles")
        .backend::<spin::Spin>("spin")
        .channel::<channels::Flume>("flume")
        .channel::<channels::Kanal>("kanal")
        .mpmc::<channels::Flume>("flume")
        .mpmc::<channels::Kanal>("kanal")
        .mpmc::<channels::Crossfire>("crossfire")
        .queue::<structures::Concurrent>("concurrent-queue")
        .queue::<structures::SccQueue>("scc")
        .map::<structures::SccMap>("scc")
        .map::<structures::Skiplist<true>>("skiplist-entry")
        .map::<structures::Skiplist<false>>("crossbeam-skiplist");
    if driver::is_built(std_barrier::NAME) {
        harness = harness.backend::<std_barrier::StdBarrier>(std_barrier::NAME);
    }
    harness = openmp::register::<GNU>(harness);
    harness = openmp::register::<LLVM>(harness);
    harness.run()
}
