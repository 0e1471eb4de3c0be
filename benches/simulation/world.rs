//! Runs simulated CPUs one at a time, each on a real thread, in the order of their clocks.
//!
//! A cache line has one writer or many readers. A miss joins the line's queue, from which the next is
//! drawn at random, since hardware promises no order. It costs the distance to the nearest copy for a
//! read, and to the farthest for a write.

use crate::machine::{HIT, HOLD, MICROSECOND, READ_INTERVAL, Random, costs};
use std::cell::{Cell, OnceCell};
use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Condvar, Mutex};
use std::thread;

/// A spinner is not run again until one of its lines changes, or for this long.
const LONGEST_PAUSE: u64 = MICROSECOND;

/// The lines that a thread has accessed since its last pause, the latest first. No spin polls more.
type Polled = [Option<usize>; 4];

#[derive(Clone, Copy)]
pub(crate) enum Access {
    Read,
    /// With its cost on a hit.
    Write(u64),
}

/// What a thread asks for. Addresses stand for their lines or futexes.
#[derive(Clone, Copy)]
enum Request {
    Access(usize, Access),
    /// Until one of them is taken away.
    Watch(Polled),
    Sleep(usize),
    /// So many of the sleepers, from the first.
    Wake(usize, usize),
    Exit,
}

enum Event {
    Request(usize, Request),
    /// The line is free for the next in its queue.
    Serve(usize),
    /// The thread runs on, and its access takes this much longer.
    Resume(usize, u64),
}

/// When an event is due, and a number that keeps those of one moment in order.
type Key = (u64, u64);

#[derive(Default)]
struct Line {
    /// The threads that have a copy, each with the time from which it does.
    copies: Vec<(usize, u64)>,
    is_exclusive: bool,
    queue: Vec<(usize, Access)>,
    free_at: u64,
    /// Each with the event that ends its pause if nothing else does.
    watchers: Vec<(usize, Key)>,
}

impl Line {
    fn is_held_by(&self, thread: usize) -> bool {
        self.copies.iter().any(|&(holder, _)| holder == thread)
    }
}

struct World {
    cpus: Vec<usize>,
    /// How long a sleeper usually takes to run.
    wake: u64,
    events: BTreeMap<Key, Event>,
    numbered: u64,
    lines: HashMap<usize, Line>,
    sleepers: HashMap<usize, Vec<usize>>,
    random: Random,
    /// The thread whose turn it is, and its clock.
    running: Option<(usize, u64)>,
}

impl World {
    fn schedule(&mut self, time: u64, event: Event) -> Key {
        self.numbered += 1;
        self.events.insert((time, self.numbered), event);
        (time, self.numbered)
    }

    /// Plays events until a thread can run. None when all have ended, or all are asleep.
    fn advance(&mut self) -> Option<(usize, u64)> {
        loop {
            match self.events.pop_first()? {
                ((time, _), Event::Resume(thread, delay)) => return Some((thread, time + delay)),
                ((time, _), Event::Request(thread, request)) => self.request(time, thread, request),
                ((time, _), Event::Serve(line)) => {
                    return Some(self.serve(time, line));
                }
            }
        }
    }

    fn request(&mut self, time: u64, thread: usize, request: Request) {
        let resume = |delay| Event::Resume(thread, delay);
        match request {
            Request::Access(address, access) => {
                let line = self.lines.entry(address).or_default();
                let has_copy = line.is_held_by(thread);
                let hit = match access {
                    Access::Read => has_copy.then_some(HIT),
                    Access::Write(cost) => (has_copy && line.is_exclusive).then_some(cost),
                };
                if let Some(cost) = hit {
                    // Before any other event of this moment, which could take the line away.
                    self.events.insert((time, 0), resume(cost));
                } else {
                    line.queue.push((thread, access));
                    if line.queue.len() == 1 {
                        let free_at = line.free_at;
                        self.schedule(time.max(free_at), Event::Serve(address));
                    }
                }
            }
            Request::Watch(polled) => {
                let has_copy = |address| self.lines[address].is_held_by(thread);
                if polled.iter().flatten().all(has_copy) {
                    let limit = self.schedule(time + LONGEST_PAUSE, resume(0));
                    for address in polled.into_iter().flatten() {
                        let line = self.lines.entry(address).or_default();
                        line.watchers.push((thread, limit));
                    }
                } else {
                    self.schedule(time, resume(0));
                }
            }
            Request::Sleep(futex) => self.sleepers.entry(futex).or_default().push(thread),
            Request::Wake(futex, most) => {
                let (mut time, mut sleepers) =
                    (time, self.sleepers.remove(&futex).unwrap_or_default());
                if sleepers.len() > most {
                    self.sleepers.insert(futex, sleepers.split_off(most));
                }
                for sleeper in sleepers {
                    time += costs().waking;
                    let running = time + self.random.wake(self.wake);
                    self.schedule(running, Event::Resume(sleeper, 0));
                }
                self.schedule(time + costs().system_call, resume(0));
            }
            Request::Exit => {}
        }
    }

    /// Gives the line to one of its queue, and returns that thread with the time when it has it.
    fn serve(&mut self, time: u64, address: usize) -> (usize, u64) {
        let line = self.lines.get_mut(&address).expect("it has a queue");
        let drawn = self.random.below(line.queue.len() as u64);
        let (thread, access) = line.queue.swap_remove(drawn as usize);
        let hop = |holder: usize| costs().distances[self.cpus[holder]][self.cpus[thread]];
        let copies = || line.copies.iter();
        let data = copies().map(|&(holder, from)| time.max(from) + hop(holder));
        let data = data.min().unwrap_or(time);
        let mut disturbed = Vec::new();
        let done = match access {
            Access::Read => {
                let done = data + HIT;
                line.copies.push((thread, done));
                (line.is_exclusive, line.free_at) = (false, time + READ_INTERVAL);
                done
            }
            Access::Write(cost) => {
                let invalidations = copies().map(|&(holder, _)| time + hop(holder));
                let done = invalidations.fold(data, u64::max) + cost;
                (line.copies, line.is_exclusive, line.free_at) =
                    (vec![(thread, done)], true, done + HOLD);
                disturbed = std::mem::take(&mut line.watchers);
                done
            }
        };
        if !line.queue.is_empty() {
            let free_at = line.free_at;
            self.schedule(free_at, Event::Serve(address));
        }
        for (watcher, limit) in disturbed {
            if self.events.remove(&limit).is_some() {
                self.schedule(time, Event::Resume(watcher, 0));
            }
        }
        (thread, done)
    }
}

/// The world, and for each thread a place to wait for its turn.
type Shared = Arc<(Mutex<World>, Vec<Condvar>)>;

thread_local! {
    static OWN: OnceCell<(Shared, usize)> = const { OnceCell::new() };
    static CPU: Cell<usize> = const { Cell::new(0) };
    static CLOCK: Cell<u64> = const { Cell::new(0) };
    static LAST_LINE: Cell<usize> = const { Cell::new(0) };
    static POLLED: Cell<Polled> = const { Cell::new([None; _]) };
    /// Until then no other thread runs, so the last line stays in this one's cache and can be read without asking.
    static QUIET_UNTIL: Cell<u64> = const { Cell::new(0) };
    static SLEEPS: Cell<u64> = const { Cell::new(0) };
    static OFF_CORE: Cell<u64> = const { Cell::new(0) };
}

/// Runs `work` on one simulated thread for each of `cpus`, and returns the results in order.
pub(crate) fn run<T: Send>(
    cpus: Vec<usize>,
    wake: u64,
    work: impl Fn(usize) -> T + Sync,
) -> Vec<T> {
    let threads = cpus.len();
    let mut world = World {
        cpus,
        wake,
        events: BTreeMap::new(),
        numbered: 0,
        lines: HashMap::new(),
        sleepers: HashMap::new(),
        random: Random::new(1),
        running: Some((0, 0)),
    };
    (1..threads).for_each(|thread| _ = world.schedule(0, Event::Resume(thread, 0)));
    let shared = Arc::new((
        Mutex::new(world),
        (0..threads).map(|_| Condvar::new()).collect(),
    ));
    let live = |thread| {
        OWN.with(|own| _ = own.set((Arc::clone(&shared), thread)));
        CPU.set(shared.0.lock().unwrap().cpus[thread]);
        await_turn(&shared, thread);
        QUIET_UNTIL.set(0);
        let result = work(thread);
        ask(Request::Exit);
        result
    };
    thread::scope(|scope| {
        let threads: Vec<_> = (0..threads)
            .map(|thread| scope.spawn(move || live(thread)))
            .collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap())
            .collect()
    })
}

fn with_own<T>(act: impl FnOnce(&Shared, usize) -> T) -> T {
    OWN.with(|own| {
        let (shared, thread) = own.get().expect("a simulated thread");
        act(shared, *thread)
    })
}

fn await_turn(shared: &Shared, thread: usize) {
    let is_another_s = |world: &mut World| world.running.is_none_or(|(next, _)| next != thread);
    let world = shared.1[thread].wait_while(shared.0.lock().unwrap(), is_another_s);
    let world = world.unwrap();
    CLOCK.set(world.running.expect("it is ours").1);
    QUIET_UNTIL.set(world.events.keys().next().map_or(u64::MAX, |key| key.0));
}

/// Returns at the moment when the request takes effect, with the clock at the moment when it is done.
fn ask(request: Request) {
    with_own(|shared, thread| {
        let mut world = shared.0.lock().unwrap();
        match request {
            // At once, since the caller has only just checked the futex's word.
            Request::Sleep(_) => world.request(now(), thread, request),
            _ => _ = world.schedule(now(), Event::Request(thread, request)),
        }
        world.running = world.advance();
        let next = world.running;
        assert!(next.is_some() || world.sleepers.is_empty(), "deadlock");
        drop(world);
        if let Some((next, _)) = next.filter(|&(next, _)| next != thread) {
            shared.1[next].notify_one();
        }
        if !matches!(request, Request::Exit) {
            await_turn(shared, thread);
        }
    });
    if !matches!(request, Request::Access(..)) {
        QUIET_UNTIL.set(0);
    }
}

pub(crate) fn access<T>(word: &T, access: Access) {
    let line = std::ptr::from_ref(word).addr() / 64;
    // Setting up and tearing down are no part of a run.
    if OWN.with(|own| own.get().is_none()) {
        return;
    }
    let polled @ [a, b, c, _] = POLLED.get();
    if !polled.contains(&Some(line)) {
        POLLED.set([Some(line), a, b, c]);
    }
    match (LAST_LINE.replace(line) == line, access) {
        (true, Access::Read) if now() < QUIET_UNTIL.get() => elapse(HIT),
        _ => ask(Request::Access(line, access)),
    }
}

/// A pause in a spin.
pub(crate) fn pause() {
    let polled = POLLED.take();
    elapse(costs().pause);
    if now() >= QUIET_UNTIL.get() {
        ask(Request::Watch(polled));
    }
}

pub(crate) fn sleep_on<T>(word: &T) {
    let start = now();
    ask(Request::Sleep(std::ptr::from_ref(word).addr()));
    SLEEPS.set(SLEEPS.get() + 1);
    // Switching out and in again costs the sleeper as much as the wake costs the waker.
    OFF_CORE.set(OFF_CORE.get() + (now() - start).saturating_sub(costs().waking));
}

/// The thread loses its core for this long.
pub(crate) fn stall(time: u64) {
    elapse(time);
    OFF_CORE.set(OFF_CORE.get() + time);
}

pub(crate) fn sleeps() -> u64 {
    SLEEPS.get()
}

pub(crate) fn cpu_time() -> u64 {
    now() - OFF_CORE.get()
}

pub(crate) fn wake_on<T>(word: &T, most: usize) {
    ask(Request::Wake(std::ptr::from_ref(word).addr(), most));
}

pub(crate) fn elapse(time: u64) {
    CLOCK.set(now() + time);
}

pub(crate) fn now() -> u64 {
    CLOCK.get()
}

pub(crate) fn cpu() -> usize {
    CPU.get()
}
