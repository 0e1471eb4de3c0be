//! The live table: seating by signal, and stopping in every state.

use crate::common::{CROUPIER, Running, await_that, command, croupier};
use crate::{BACKENDS, process_status};
use libc::{SIGCONT, SIGINT, SIGSTOP, SIGTERM, SIGUSR1};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use serde_json::Value;
use std::time::Duration;
use std::{env, fs, thread};

struct Table(Running);

impl Table {
    fn open(args: &str) -> Self {
        Self::ready(Running::start(&mut croupier(&format!(
            "ship {args} --format jsonl"
        ))))
    }

    fn ready(running: Running) -> Self {
        let mut table = Self(running);
        assert_eq!(table.next()["pid"], table.0.pid());
        table
    }

    fn next(&mut self) -> Value {
        serde_json::from_str(&self.0.line()).unwrap()
    }

    fn until(&mut self, event: &str) {
        while self.next()["event"] != event {}
    }

    fn seat(&mut self, players: usize) {
        for _ in 0..players {
            self.0.signal(SIGUSR1);
            self.until("seated");
        }
    }

    fn suspend(&self) {
        self.0.signal(SIGSTOP);
        await_that("every thread is stopped", || {
            self.thread_fields("State:")
                .iter()
                .all(|s| s.contains("stopped"))
        });
    }

    fn thread_fields(&self, field: &str) -> Vec<String> {
        let tasks = fs::read_dir(format!("/proc/{}/task", self.0.pid()))
            .unwrap()
            .flatten();
        let statuses = tasks.flat_map(|task| fs::read_to_string(task.path().join("status")));
        statuses
            .flat_map(|status| {
                status
                    .lines()
                    .find(|line| line.starts_with(field))
                    .map(String::from)
            })
            .collect()
    }

    /// Returns arrivals, seated, turned away and games, once it has checked that they balance.
    fn stop(self, signal: i32) -> [u64; 4] {
        self.0.signal(signal);
        self.accounts()
    }

    fn accounts(self) -> [u64; 4] {
        let stopped = self.0.finish().exits(0).json_lines().pop().unwrap();
        let accounts = ["arrivals", "seated", "turned_away", "games"]
            .map(|name| stopped[name].as_u64().unwrap());
        assert_eq!(accounts[0], accounts[1] + accounts[2]);
        accounts
    }
}

#[test]
fn it_stops_in_every_state_on_every_backend() {
    for (backend, signal) in BACKENDS
        .into_iter()
        .zip([SIGINT, SIGTERM].into_iter().cycle())
    {
        let open = |args| Table::open(&format!("4 --seed 7 --backend {backend} {args}"));
        assert_eq!(open("").stop(signal), [0, 0, 0, 0], "empty");

        let mut table = open("");
        table.seat(2);
        assert_eq!(table.stop(signal), [2, 2, 0, 0], "half seated");

        let mut table = open("--pace 1h --trace");
        table.seat(4);
        table.until("passed");
        table.0.signal(SIGUSR1);
        table.until("table_full");
        assert_eq!(table.stop(signal), [5, 4, 1, 0], "in a long pace");

        let mut table = open("");
        table.seat(4);
        table.until("finished");
        assert_eq!(table.stop(signal), [4, 4, 0, 1], "between games");
    }
}

/// `CROUPIER_STOPS=1000` makes it a long run.
#[test]
fn it_stops_at_random_moments() {
    let stops = env::var("CROUPIER_STOPS").map_or(20, |stops| stops.parse().unwrap());
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for (backend, seed) in BACKENDS
        .into_iter()
        .flat_map(|backend| (0..stops).map(move |seed| (backend, seed)))
    {
        let players = 4 + seed % 4;
        let table = Table::open(&format!(
            "{players} --auto --backend {backend} --seed {seed}"
        ));
        let scale = 1 << (random.next_u64() % 16);
        thread::sleep(Duration::from_micros(random.next_u64() % scale));
        let [_, seated, _, games] = table.stop(SIGINT);
        assert!((games * players..=(games + 1) * players).contains(&seated));
    }
}

#[test]
fn pending_sigusr1_merge_and_the_table_carries_on_after_sigcont() {
    let mut table = Table::open("7");
    table.suspend();
    (0..7).for_each(|_| table.0.signal(SIGUSR1));
    table.0.signal(SIGCONT);
    table.until("seated");
    assert_eq!(table.stop(SIGINT), [1, 1, 0, 0]);
}

#[test]
fn queued_arrivals_that_the_stop_overtakes_are_counted() {
    let table = Table::open("7");
    table.suspend();
    (0..500).for_each(|_| table.0.signal(libc::SIGRTMIN()));
    table.0.signal(SIGINT);
    table.0.signal(SIGCONT);
    assert_eq!(table.accounts()[0], 500);
}

#[test]
fn an_inherited_ignored_sigint_still_stops_it() {
    let mut ignoring = command(
        "sh",
        "-c 'trap \"\" INT; exec \"$0\" ship 4 --format jsonl'",
    );
    assert_eq!(
        Table::ready(Running::start(ignoring.arg(CROUPIER))).stop(SIGINT),
        [0; 4]
    );
}

#[test]
fn an_idle_table_never_wakes() {
    let mut table = Table::open("4");
    table.seat(2);
    let switches = || table.thread_fields("voluntary_ctxt_switches:");
    await_that("it stays asleep for a second", || {
        let before = switches();
        thread::sleep(Duration::from_secs(1));
        before == switches()
            && table
                .thread_fields("State:")
                .iter()
                .all(|state| state.contains("sleeping"))
    });
    // Of the signals that it takes, none has a handler.
    let caught =
        u64::from_str_radix(&process_status(table.0.pid(), "SigCgt").unwrap(), 16).unwrap();
    assert!(
        [SIGINT, SIGTERM, SIGUSR1, libc::SIGRTMIN()]
            .iter()
            .all(|signal| caught >> (signal - 1) & 1 == 0)
    );
}

#[test]
fn a_stalled_reader_cannot_hold_up_the_stop() {
    for backend in ["pthread", "ring"] {
        let mut table = Table::open(&format!("4 --auto --trace --seed 7 --backend {backend}"));
        table.until("passed");
        await_that("the pipe is full", || {
            table
                .thread_fields("State:")
                .iter()
                .all(|state| state.contains("sleeping"))
        });
        table.0.signal(SIGINT);
        table.0.await_exit();
        // What did get out is whole lines.
        assert_ne!(
            table.0.finish().exits(0).json_lines().pop().unwrap()["event"],
            "stopped"
        );
    }
}

#[test]
fn a_closed_pipe_ends_an_idle_table_quietly() {
    let mut table = Running::start(&mut croupier("ship 4"));
    assert!(
        table
            .line()
            .contains(&format!("kill -USR1 {}", table.pid()))
    );
    table.close_stdout();
    assert_eq!(table.finish().exits(0).stderr, "");
}
