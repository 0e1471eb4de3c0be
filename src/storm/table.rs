//! Storming one of our own tables, whose every answer can be checked.

use super::sender::Sender;
use super::{Failure, Plan, child, recorded};
use crate::ship::{Accounts, Event};
use crate::signals::Clock;
use crate::stats::Latencies;
use crate::storm::record::{Table, Target};
use crate::sys::limits::spawn_named;
use crossbeam::channel::{self, Receiver};
use std::env;
use std::io::{self, BufRead, BufReader, PipeReader};
use std::process::Command;
use std::time::{Duration, Instant};

pub(super) const PLAYERS: u64 = 7;
const PACED_GAMES: u64 = 20;

/// How long a game may take, which beside busy neighbours is long on a poor barrier.
const GAME_TIMEOUT: Duration = Duration::from_secs(60);

/// What a table has printed so far.
#[derive(Clone, Copy, Default)]
struct Heard {
    seated: u64,
    table_full: u64,
    finished: u64,
    garbled: u64,
    stopped: Option<Accounts>,
}

impl Heard {
    fn agrees_with(self, accounts: Accounts) -> bool {
        self.garbled == 0
            && self.seated == accounts.seated
            && self.finished == accounts.games
            && self.table_full <= accounts.turned_away
    }
}

/// Starts this same program as a table, sends it signals one by one and then in bursts, and stops it
/// in the thick of them.
pub(crate) fn storm_table(backend: &str, seed: u64, plan: &Plan) -> Target {
    recorded(backend.to_owned(), plan, |target| {
        let (command, output) = table_command(backend, seed).map_err(Failure::Start)?;
        let (news, updates) = channel::unbounded();
        let reader = spawn_named("reader", move || read(output, &news)).map_err(Failure::Start)?;
        let mut latencies = Latencies::default();
        child::run(command, None, plan, target, |sender, target| {
            play_paced(sender, target, updates, &mut latencies)?;
            sender.send_bursts(target)
        })?;
        let heard = reader.join().expect("the reader does not panic");
        let accounts = heard.stopped.ok_or(Failure::NoAccounts)?;
        target.table = Some(Table {
            received: accounts.arrivals,
            merged: target.sent.saturating_sub(accounts.arrivals),
            seated: accounts.seated,
            turned_away: accounts.turned_away,
            games: accounts.games,
            latency_ns: latencies.percentiles(),
            latency_histogram: latencies,
        });
        let agrees = heard.agrees_with(accounts);
        agrees.then_some(()).ok_or(Failure::Misreported)
    })
}

fn table_command(backend: &str, seed: u64) -> io::Result<(Command, PipeReader)> {
    let (output, stdout) = io::pipe()?;
    let mut command = Command::new(env::current_exe()?);
    command.args(["ship", &PLAYERS.to_string(), "--format=jsonl"]);
    command.args([format!("--backend={backend}"), format!("--seed={seed}")]);
    command.stdout(stdout);
    Ok((command, output))
}

/// Reads to the end, and reports after each line for as long as anybody listens.
fn read(output: PipeReader, news: &channel::Sender<(Instant, Heard)>) -> Heard {
    let mut heard = Heard::default();
    let mut listened_to = true;
    for line in BufReader::new(output).lines().map_while(Result::ok) {
        match serde_json::from_str(&line) {
            Ok(Event::Seated { .. }) => heard.seated += 1,
            Ok(Event::TableFull) => heard.table_full += 1,
            Ok(Event::Finished { .. }) => heard.finished += 1,
            Ok(Event::Stopped(accounts)) => heard.stopped = Some(accounts),
            Ok(Event::Ready { .. } | Event::Passed { .. } | Event::Sails { .. }) => {}
            Err(_) => heard.garbled += 1,
        }
        listened_to = listened_to && news.send((Instant::now(), heard)).is_ok();
    }
    heard
}

/// Sends each signal only once the last is answered, so that none merges and each can be timed.
fn play_paced(
    sender: &Sender,
    target: &mut Target,
    updates: Receiver<(Instant, Heard)>,
    latencies: &mut Latencies,
) -> Result<(), Failure> {
    let (waiter, timeout) = (&sender.waiter, sender.plan.timeout);
    let (mut at, mut heard) = waiter.receive(&updates, "say that it was ready", timeout)?;
    while heard.finished < PACED_GAMES {
        if heard.seated == PLAYERS * (heard.finished + 1) {
            (at, heard) = waiter.receive(&updates, "finish a game", GAME_TIMEOUT.max(timeout))?;
            continue;
        }
        let (mut clock, sent) = (Clock::start(), Instant::now());
        sender.send_one(target)?;
        while heard.seated + heard.table_full < target.sent {
            (at, heard) = waiter.receive(&updates, "answer a signal", timeout)?;
        }
        // After a suspension, the answer may have been seen late.
        if clock.is_unbroken() {
            latencies.record(at - sent);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn accounts_must_agree_with_the_lines() {
        let accounts = Accounts {
            arrivals: 10,
            seated: 7,
            turned_away: 3,
            games: 1,
        };
        let heard = Heard {
            seated: 7,
            table_full: 2,
            finished: 1,
            ..Heard::default()
        };
        assert!(heard.agrees_with(accounts));
        for wrong in [
            Heard { seated: 6, ..heard },
            Heard {
                finished: 2,
                ..heard
            },
            Heard {
                table_full: 4,
                ..heard
            },
            Heard {
                garbled: 1,
                ..heard
            },
        ] {
            assert!(!wrong.agrees_with(accounts));
        }
    }
}
