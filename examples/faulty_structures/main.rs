//! Queues, maps and counters with faults planted, and sound twins of some. No fault's window is widened.
//!
//! `cargo run --release --example faulty_structures -- stress --backends aba`

mod counters;
mod maps;
mod queues;

use counters::Counter;
use croupier::Harness;
use maps::{CachedReads, CheckThenInsert, GetThenRemove, Growing, LingeringKey, Moving, Slots};
use queues::{Aba, Lanes, OneConsumer, PeekThenPop, PublishesEarly, TryLock, Vyukov};

fn main() -> std::process::ExitCode {
    Harness::new()
        .queue::<Aba>("aba")
        .queue::<PeekThenPop>("peek-then-pop")
        .queue::<PublishesEarly>("publishes-early")
        .queue::<OneConsumer<false>>("two-consumers")
        .queue::<Lanes<false>>("overtakes")
        .queue::<Vyukov<false>>("false-empty")
        .queue::<TryLock>("false-full")
        .map::<CheckThenInsert>("check-then-insert")
        .map::<GetThenRemove>("get-then-remove")
        .map::<Growing>("lost-in-resize")
        .map::<CachedReads>("stale-read")
        .map::<Moving>("false-absent")
        .map::<LingeringKey>("false-present")
        .workload::<Counter<false>>("counter", "racy")
        // These promise only what they keep.
        .queue::<OneConsumer<true>>("one-consumer")
        .queue::<Lanes<true>>("lanes")
        .queue::<Vyukov<true>>("vyukov")
        .map::<Slots>("slots")
        .workload::<Counter<true>>("counter", "atomic")
        .run()
}
