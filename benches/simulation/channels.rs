//! The channel with many ends on up to 64 cores, beside a plain array queue that only spins.

use crate::machine::{Placement, Random, costs};
use crate::sync::mpmc;
use crate::sync::shim::atomic::AtomicU64;
use crate::sync::wait::Padded;
use crate::world;
use std::sync::atomic::Ordering::SeqCst;

const CAPACITY: u64 = 1024;
const MESSAGES: u64 = 4 * CAPACITY;

trait Channel: Sync {
    fn new() -> Self;
    fn send(&self, message: u64);
    fn recv(&self) -> u64;
}

impl Channel for (mpmc::Sender<u64>, mpmc::Receiver<u64>) {
    fn new() -> Self {
        mpmc::bounded(CAPACITY as usize)
    }

    fn send(&self, message: u64) {
        self.0.send(message).unwrap();
    }

    fn recv(&self) -> u64 {
        self.1.recv().unwrap()
    }
}

/// Vyukov's bounded queue, in which each slot has a turn. The simulation is sequentially consistent, so all is SeqCst.
struct Array {
    head: Padded<AtomicU64>,
    tail: Padded<AtomicU64>,
    slots: Vec<[AtomicU64; 2]>,
}

impl Array {
    /// The next position of `cursor`, once its slot's turn is `ahead` of it by so much.
    fn claim(&self, cursor: &AtomicU64, ahead: u64) -> (u64, &[AtomicU64; 2]) {
        loop {
            let position = cursor.load(SeqCst);
            let slot = &self.slots[(position % CAPACITY) as usize];
            let turn = slot[0].load(SeqCst);
            if turn < position + ahead {
                world::pause();
            } else if turn == position + ahead
                && (cursor.compare_exchange(position, position + 1, SeqCst, SeqCst)).is_ok()
            {
                return (position, slot);
            }
        }
    }
}

impl Channel for Array {
    fn new() -> Self {
        Self {
            head: Padded(AtomicU64::new(0)),
            tail: Padded(AtomicU64::new(0)),
            slots: Vec::from_iter((0..CAPACITY).map(|turn| [turn, 0].map(AtomicU64::new))),
        }
    }

    fn send(&self, message: u64) {
        let (position, [turn, place]) = self.claim(&self.tail, 0);
        place.store(message, SeqCst);
        turn.store(position + 1, SeqCst);
    }

    fn recv(&self) -> u64 {
        let (position, [turn, place]) = self.claim(&self.head, 1);
        let message = place.load(SeqCst);
        turn.store(position + CAPACITY, SeqCst);
        message
    }
}

pub(crate) fn report() -> Vec<String> {
    println!(
        "\nSimulated ns a message, with room for {CAPACITY} and the threads spread over the machine:\n"
    );
    println!("| senders | receivers | `mpmc` | array queue | `mpmc` over it |");
    println!("{}|", "| ---: ".repeat(5));
    let mut misses = Vec::new();
    for (senders, receivers) in [(1, 1), (7, 1), (4, 4), (63, 1), (1, 63), (32, 32)] {
        let ours = time::<(mpmc::Sender<_>, mpmc::Receiver<_>)>(senders, receivers);
        let plain = time::<Array>(senders, receivers);
        println!(
            "| {senders} | {receivers} | {ours:.0} | {plain:.0} | {:.2}x |",
            ours / plain
        );
        misses.extend((ours > 1.5 * plain).then(|| {
            format!(
                "the channel is not within 1.5x of the array queue, from {senders} to {receivers}"
            )
        }));
    }
    misses
}

/// The sum of the messages is checked.
fn time<C: Channel>(senders: u64, receivers: u64) -> f64 {
    let (channel, cpus) = (
        C::new(),
        Placement::Spread.cpus((senders + receivers) as usize),
    );
    let ends = world::run(cpus, costs().wake, |thread| {
        let (mut random, mut sum, thread) = (Random::new(thread as u64), 0, thread as u64);
        let (index, side) = thread
            .checked_sub(senders)
            .map_or((thread, senders), |it| (it, receivers));
        for message in (index..MESSAGES).step_by(side as usize) {
            world::elapse(random.below(10));
            match thread < senders {
                true => channel.send(message),
                false => sum += channel.recv(),
            }
        }
        (sum, world::now())
    });
    assert_eq!(
        ends.iter().map(|it| it.0).sum::<u64>(),
        (0..MESSAGES).sum::<u64>()
    );
    ends.iter().map(|it| it.1).max().unwrap_or(0) as f64 / MESSAGES as f64
}
